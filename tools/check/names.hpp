#pragma once

// Recognises the names of Tenure and of the standard library.

#include "clang.hpp"

#include <string>
#include <vector>

namespace tenure::check {

/// Whether `name` is one of the words in `list`, which spaces separate.
bool is_among(StringRef name, StringRef list);

StringRef name_of(const NamedDecl* decl);

/// In a system header or in one of Tenure's, where the user can change nothing.
bool is_library(SourceLocation location, const SourceManager& sources);
bool is_library(const Decl* decl);

/// These take null.
bool in_std(const Decl* decl);
bool in_tenure(const Decl* decl);
bool is_std(const NamedDecl* decl, StringRef names);
bool is_tenure(const NamedDecl* decl, StringRef names);

/// Ref, Root and the like, which act as a pointer to their first template argument.
bool is_handle(Record record);
/// One whose elements are in the managed heap, wherever it is itself.
bool is_managed_container(Record record);
bool is_factory(const FunctionDecl* function);

/// The class of an object or of an array's elements, or null. One class gives one address.
Record record_of(QualType type);
Record canonical(Record record);
std::vector<Record> bases_of(Record record);

/// The template arguments that are types, with packs spread out.
std::vector<QualType> type_arguments(Record record);
std::vector<QualType> type_arguments(const FunctionDecl* function);

/// What a library class such as std::optional holds, if its members do not show that plainly.
std::vector<QualType> alternatives_of(Record record);
/// What one of Tenure's containers holds.
std::vector<QualType> managed_elements_of(Record record);

/// The memory that a library's container allocates.
struct NativeBlock {
    QualType element; ///< null if the class is no container
    bool is_scanned = false;
    bool is_from_new = true; ///< so that the net scans it
};
NativeBlock native_block_of(Record record);

/// Without the parentheses, conversions and temporaries that only pass a value on.
const Expr* stripped(const Expr* expr);

/// A call, in one shape for functions, member functions and operators.
struct Call {
    explicit Call(const CallExpr* call);

    const FunctionDecl* callee;   ///< null for an indirect call
    const Expr* object = nullptr; ///< a pointer, if the call is written with an arrow
    Record owner = nullptr; ///< the object's class as written, not the base that has the member
    std::vector<const Expr*> arguments;
};

} // namespace tenure::check
