#include "unit.hpp"

#include "names.hpp"

namespace tenure::check {

Unit::Unit(ASTContext& context) {
    // What has not been loaded is in the precompiled header, which has only libraries.
    for (const Decl* decl : context.getTranslationUnitDecl()->noload_decls()) {
        walk(decl, nullptr);
    }
}

template <class Template>
void Unit::walk_instances(const Template* pattern) {
    for (const Decl* instance : pattern->specializations()) {
        walk(instance, nullptr);
    }
}

void Unit::walk(const Decl* decl, const Decl* owner, const Stmt* parent) {
    if (decl == nullptr || is_library(decl) || !seen_.insert(decl).second) {
        return;
    }
    if (const auto* class_template = dyn_cast<ClassTemplateDecl>(decl)) {
        walk_instances(class_template);
    } else if (const auto* function_template = dyn_cast<FunctionTemplateDecl>(decl)) {
        walk_instances(function_template);
    } else if (const auto* variable_template = dyn_cast<VarTemplateDecl>(decl)) {
        walk_instances(variable_template);
    } else if (const auto* friendship = dyn_cast<FriendDecl>(decl)) {
        walk(friendship->getFriendDecl(), nullptr);
    } else if (decl->isTemplated() || isa<VarTemplatePartialSpecializationDecl>(decl)) {
        return;
    } else if (const auto* function = dyn_cast<FunctionDecl>(decl)) {
        walk_function(function);
    } else if (const auto* variable = dyn_cast<VarDecl>(decl)) {
        variables.push_back({variable, owner != nullptr ? owner : variable});
        if (!isa<ParmVarDecl>(variable)) {
            walk(variable->getInit(), variables.back().owner, parent);
        }
    } else if (const auto* field = dyn_cast<FieldDecl>(decl)) {
        walk(field->getInClassInitializer(), field, nullptr);
    } else if (const auto* scope = dyn_cast<DeclContext>(decl)) {
        if (const auto* record = dyn_cast<CXXRecordDecl>(decl)) {
            if (!record->isThisDeclarationADefinition() || record->isLambda()) {
                return;
            }
            records.push_back(record);
        }
        for (const Decl* member : scope->decls()) {
            walk(member, nullptr);
        }
    }
}

void Unit::walk_function(const FunctionDecl* function) {
    if (!function->doesThisDeclarationHaveABody() || function->isDefaulted()) {
        return;
    }
    functions.push_back(function);
    for (const ParmVarDecl* parameter : function->parameters()) {
        walk(parameter, function);
    }
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function)) {
        for (const CXXCtorInitializer* initialiser : constructor->inits()) {
            walk(initialiser->getInit(), function, nullptr);
        }
    }
    walk(function->getBody(), function, nullptr);
}

void Unit::walk(const Stmt* statement, const Decl* owner, const Stmt* parent) {
    if (statement == nullptr || !parents.try_emplace(statement, parent).second) {
        return;
    }
    statements.push_back({statement, owner});
    if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
        for (const Decl* decl : declarations->decls()) {
            walk(decl, owner, statement);
        }
    } else if (const auto* lambda = dyn_cast<LambdaExpr>(statement)) {
        lambdas[lambda->getLambdaClass()] = lambda;
        for (const Expr* capture : lambda->capture_inits()) {
            walk(capture, owner, statement);
        }
        walk(lambda->getDependentCallOperator(), nullptr);
        walk(lambda->getCallOperator(), nullptr);
    } else if (const auto* coroutine = dyn_cast<CoroutineBodyStmt>(statement)) {
        walk(coroutine->getBody(), owner, statement); // the rest is the compiler's
    } else if (!isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(statement)) {
        for (const Stmt* child : statement->children()) {
            walk(child, owner, statement);
        }
    }
}

} // namespace tenure::check
