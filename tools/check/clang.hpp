#pragma once

// The part of Clang that the rules use. Its visitors and matchers would triple the time to compile.

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/RecordLayout.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>

namespace tenure::check {

using namespace clang;

using Record = const CXXRecordDecl*;

} // namespace tenure::check
