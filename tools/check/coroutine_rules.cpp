// What a coroutine's frame may hold. g++ puts every local there, whether or not it spans a
// suspension.

#include "rules.hpp"

namespace tenure::check {
namespace {

bool has_scanned_frame(Record promise) {
    return promise != nullptr && (is_tenure(promise, "ScannedFrame") ||
                                  llvm::any_of(bases_of(promise), has_scanned_frame));
}

bool suspends(const Stmt* statement) {
    return statement != nullptr && !isa<LambdaExpr>(statement) &&
           (isa<CoroutineSuspendExpr>(statement) || llvm::any_of(statement->children(), suspends));
}

void report_in_frame(Analysis& analysis, SourceLocation location, const Decl* coroutine,
                     const std::string& what, const Note& note = {}) {
    analysis.reporter.report(location, coroutine, "coroutine-frame",
                             what + " refers to a managed object from a coroutine's frame, which "
                                    "no collector scans; use a tenure::Root, or derive the promise "
                                    "type from tenure::ScannedFrame",
                             note);
}

void check_frame_variable(Analysis& analysis, const VarDecl* variable, const Decl* coroutine) {
    const QualType type = variable->getType();
    const Contents contents = analysis.types.contents(type);
    const Expr* value = variable->getInit();
    // A temporary that a reference binds is in the frame too.
    const bool binds_ref = type->isReferenceType() && !isa<ParmVarDecl>(variable) &&
                           value != nullptr && stripped(value)->isPRValue() &&
                           analysis.types.contents(stripped(value)->getType()).ref;
    bool is_unsafe = contents.ref || binds_ref;
    if (!is_unsafe && isa<ParmVarDecl>(variable)) {
        is_unsafe = !!analysis.pointer_in(type, variable);
    } else if (!is_unsafe && contents.has_address) {
        is_unsafe =
            analysis.origins(analysis.pinned_at(variable->getLocation())).store_into(variable) !=
            nullptr;
    }
    if (is_unsafe) {
        report_in_frame(analysis, variable->getLocation(), coroutine,
                        variable->isImplicit() ? "this loop" : Reporter::quoted(variable));
    }
}

void check_temporaries(Analysis& analysis, const Stmt* statement, const Decl* coroutine) {
    std::vector<const Expr*> waiting;
    if (const auto* suspension = dyn_cast<CoroutineSuspendExpr>(statement)) {
        if (const Expr* awaiter = suspension->getCommonExpr(); !stripped(awaiter)->isLValue()) {
            waiting.push_back(awaiter);
        }
    } else if (const auto* expr = dyn_cast<CallExpr>(statement)) {
        const Call call{expr};
        // The right side of an assignment is finished before the left is begun.
        const auto* operation = dyn_cast<CXXOperatorCallExpr>(expr);
        if (llvm::any_of(call.arguments, suspends) &&
            (operation == nullptr || !operation->isAssignmentOp())) {
            waiting = call.arguments;
            waiting.push_back(call.object);
        }
    }
    for (const Expr* value : waiting) {
        if (value == nullptr || suspends(value)) {
            continue;
        }
        Origins origins = analysis.origins(analysis.pinned_at(value->getBeginLoc()));
        if (origins.points_into_heap(value) || origins.is_in_heap(value) ||
            analysis.types.contents(value->getType()).ref) {
            report_in_frame(analysis, statement->getBeginLoc(), coroutine,
                            "a temporary that waits for this suspension");
        }
    }
}

} // namespace

void check_coroutines(Analysis& analysis) {
    if (analysis.has_net) {
        return;
    }
    std::set<const Decl*> unscanned;
    for (const FunctionDecl* function : analysis.unit.functions) {
        const auto* body = dyn_cast_or_null<CoroutineBodyStmt>(function->getBody());
        const QualType promise = body != nullptr ? body->getPromiseDecl()->getType() : QualType{};
        if (body == nullptr || has_scanned_frame(record_of(promise))) {
            continue;
        }
        unscanned.insert(function);
        const auto* method = dyn_cast<CXXMethodDecl>(function);
        if (method != nullptr && method->isInstance() &&
            analysis.types.is_managed(method->getThisObjectType())) {
            report_in_frame(analysis, function->getLocation(), function, "'this'");
        }
        const Contents contents = analysis.types.contents(promise);
        if (const Part& part = contents.ref ? contents.ref : contents.pointer) {
            report_in_frame(analysis, function->getLocation(), function,
                            "the promise's " + analysis.reporter.quoted(part.type), note_on(part));
        }
    }
    for (const auto& [variable, owner] : analysis.unit.variables) {
        if (unscanned.contains(owner) && variable->hasLocalStorage()) {
            check_frame_variable(analysis, variable, owner);
        }
    }
    for (const auto& [statement, owner] : analysis.unit.statements) {
        if (unscanned.contains(owner)) {
            check_temporaries(analysis, statement, owner);
        }
    }
}

} // namespace tenure::check
