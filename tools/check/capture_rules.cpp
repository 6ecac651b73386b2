// What may be handed to code that keeps it off the stack.

#include "rules.hpp"

namespace tenure::check {
namespace {

/// The variable or parameter that `expr` initialises, or null.
const VarDecl* receiver_of(const Unit& unit, const Expr* expr) {
    const Stmt* parent = unit.parents.lookup(expr);
    while (isa_and_nonnull<CastExpr, FullExpr, MaterializeTemporaryExpr, CXXBindTemporaryExpr>(
        parent)) {
        expr = cast<Expr>(parent);
        parent = unit.parents.lookup(expr);
    }
    if (const auto* declarations = dyn_cast_or_null<DeclStmt>(parent)) {
        return declarations->isSingleDecl() ? dyn_cast<VarDecl>(declarations->getSingleDecl())
                                            : nullptr;
    }
    if (const auto* outer = dyn_cast_or_null<CallExpr>(parent)) {
        const Call call{outer};
        if (const auto* callee = call.callee != nullptr ? call.callee->getDefinition() : nullptr) {
            for (const auto [parameter, argument] :
                 llvm::zip(callee->parameters(), call.arguments)) {
                if (argument == expr && !is_library(callee)) {
                    return parameter;
                }
            }
        }
    }
    return nullptr;
}

/// Whether a std::function is only called, or passed to functions that only call it.
bool is_only_called(const Unit& unit, const VarDecl* variable, std::set<const Decl*>& visited) {
    if (variable == nullptr || !variable->hasLocalStorage()) {
        return false;
    }
    if (!visited.insert(variable).second) {
        return true;
    }
    return llvm::all_of(unit.statements, [&](const Unit::Owned<Stmt>& statement) {
        const auto* use = dyn_cast<DeclRefExpr>(statement.node);
        if (use == nullptr || use->getDecl() != variable) {
            return true;
        }
        const Stmt* parent = unit.parents.lookup(use);
        while (isa_and_nonnull<ImplicitCastExpr>(parent)) {
            parent = unit.parents.lookup(parent);
        }
        const auto* call = dyn_cast_or_null<CXXOperatorCallExpr>(parent);
        // A capture by copy would have a constructor between the name and the lambda.
        return isa_and_nonnull<MemberExpr, LambdaExpr>(parent) ||
               (call != nullptr && stripped(call->getArg(0)) == use) ||
               is_only_called(unit, receiver_of(unit, use), visited);
    });
}

/// The standard libraries keep a callable of up to two words inside the std::function.
bool stays_on_stack(Analysis& analysis, const CXXConstructExpr* function) {
    const QualType callable = function->getArg(0)->getType();
    std::set<const Decl*> visited;
    return callable.isTriviallyCopyableType(analysis.context) &&
           analysis.context.getTypeSize(callable) <=
               2 * analysis.context.getTypeSize(analysis.context.VoidPtrTy) &&
           is_only_called(analysis.unit, receiver_of(analysis.unit, function), visited);
}

/// `keeper` copies `value` to memory of its own. A thread can be joined before a Pin ends.
void check_handed_over(Analysis& analysis, const Expr* value, const Decl* owner,
                       const NamedDecl* keeper) {
    const bool is_thread = is_std(keeper, "thread jthread async");
    Origins origins = analysis.origins(is_thread ? analysis.pinned_at(value->getBeginLoc())
                                                 : std::set<const Decl*>{});
    SourceLocation location = value->getBeginLoc();
    std::string what = analysis.reporter.quoted(value->getType());
    if (const LambdaExpr* lambda = analysis.unit.lambdas.lookup(record_of(value->getType()))) {
        const LambdaCapture* capture = origins.capture_of(lambda);
        if (capture == nullptr) {
            return;
        }
        location = capture->isExplicit() ? capture->getLocation() : lambda->getBeginLoc();
        what =
            "the capture of " +
            (capture->capturesVariable() ? Reporter::quoted(capture->getCapturedVar()) : "'this'");
    } else if (!analysis.types.contents(value->getType()).ref && !origins.points_into_heap(value)) {
        return;
    }
    analysis.reporter.report(location, owner, "escaping-capture",
                             what + " refers to a managed object, and '" +
                                 keeper->getQualifiedNameAsString() +
                                 "' keeps it where no collector sees it; use a tenure::Root" +
                                 (is_std(keeper, "function") ? ", or a tenure::Function" : ""),
                             {value->getBeginLoc(), "it leaves the stack here"});
}

bool is_erasing(Record record) {
    return is_std(record, "function move_only_function packaged_task any thread jthread");
}

/// Executors' templates hide where a task goes, so they are known by their customary names.
bool runs_later(const FunctionDecl* function) {
    return function != nullptr && is_library(function) &&
           (name_of(function).startswith("async_") ||
            is_among(name_of(function), "post dispatch defer spawn co_spawn enqueue submit"));
}

void check_keeping_call(Analysis& analysis, const CallExpr* expr, const Decl* owner) {
    const Call call{expr};
    if (call.callee == nullptr) {
        return;
    }
    const StringRef name = name_of(call.callee);
    const NamedDecl* keeper = nullptr;
    ArrayRef<const Expr*> values = call.arguments;
    const Record element = record_of(native_block_of(call.owner).element);
    if (is_std(call.callee, "async make_any") || runs_later(call.callee)) {
        keeper = call.callee;
    } else if (is_tenure(call.callee, "register_finalizer")) {
        keeper = call.callee;
        values = values.drop_front();
    } else if (is_erasing(call.owner) &&
               (call.callee->getOverloadedOperator() == OO_Equal || name == "emplace")) {
        keeper = call.owner;
    } else if (name.contains("emplace") || name == "insert_or_assign" ||
               (is_std(call.owner, "optional") &&
                call.callee->getOverloadedOperator() == OO_Equal)) {
        // A map's element is a pair, and an adaptor's first argument is its element.
        for (const Record holder : {call.owner, element}) {
            for (const QualType type : type_arguments(holder)) {
                keeper = is_erasing(record_of(type)) ? record_of(type) : keeper;
            }
        }
    } else if (is_tenure(call.callee, "make make_pinned make_immortal") ||
               is_std(call.callee, "make_unique make_shared")) {
        const Record made = record_of(type_arguments(call.callee).at(0));
        keeper = is_erasing(made) ? made : nullptr;
    }
    for (const Expr* value : keeper != nullptr ? values : ArrayRef<const Expr*>{}) {
        if (!runs_later(call.callee) || value->getType()->isRecordType()) {
            check_handed_over(analysis, value, owner, keeper);
        }
    }
}

} // namespace

void check_captures(Analysis& analysis) {
    if (analysis.has_net) {
        return;
    }
    for (const auto& [statement, owner] : analysis.unit.statements) {
        if (const auto* call = dyn_cast<CallExpr>(statement)) {
            check_keeping_call(analysis, call, owner);
        } else if (const auto* made = dyn_cast<CXXConstructExpr>(statement)) {
            const Record keeper = record_of(made->getType());
            if (!is_erasing(keeper) || made->getNumArgs() == 0 ||
                (is_std(keeper, "function") && stays_on_stack(analysis, made))) {
                continue;
            }
            for (const Expr* value : made->arguments()) {
                check_handed_over(analysis, value, owner, keeper);
            }
        }
    }
}

} // namespace tenure::check
