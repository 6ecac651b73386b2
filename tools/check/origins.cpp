#include "origins.hpp"

namespace tenure::check {

bool Origins::ask(Asked asked, const Expr* expr) {
    return asked == Asked::value ? points_into_heap(expr) : is_in_heap(expr);
}

bool Origins::by_type(Asked asked, QualType type) {
    type = type.getNonReferenceType();
    return asked == Asked::value ? !!types_.contents(type).pointer : types_.is_managed(type);
}

bool Origins::is_held(const Expr* expr) const {
    const auto* name = dyn_cast<DeclRefExpr>(stripped(expr));
    return name != nullptr && held_.contains(name->getDecl());
}

bool Origins::points_into_heap(const Expr* expr) {
    if (expr == nullptr || !types_.contents(expr->getType()).has_address) {
        return false;
    }
    expr = expr->IgnoreParens();
    if (const LambdaExpr* lambda = unit_.lambdas.lookup(record_of(expr->getType()))) {
        const bool is_new = visited_.emplace(Asked::value, lambda->getLambdaClass()).second;
        return is_new && capture_of(lambda) != nullptr;
    }
    if (const auto* conversion = dyn_cast<CastExpr>(expr)) {
        return conversion->getCastKind() == CK_ArrayToPointerDecay
                   ? is_in_heap(conversion->getSubExpr())
                   : points_into_heap(conversion->getSubExpr());
    }
    if (isa<CXXThisExpr>(expr)) {
        return !held_.contains(nullptr) && types_.is_managed(expr->getType()->getPointeeType());
    }
    if (const auto* name = dyn_cast<DeclRefExpr>(expr)) {
        return of_variable(Asked::value, name->getDecl());
    }
    if (const auto* member = dyn_cast<MemberExpr>(expr)) {
        return is_library(member->getMemberDecl())
                   ? points_into_heap(member->getBase())
                   : of_variable(Asked::value, member->getMemberDecl());
    }
    if (const auto* call = dyn_cast<CallExpr>(expr)) {
        return of_call(Asked::value, call);
    }
    if (const auto* made = dyn_cast<CXXConstructExpr>(expr)) {
        if (made->getConstructor()->isCopyOrMoveConstructor()) {
            return points_into_heap(made->getArg(0));
        }
        return llvm::any_of(made->arguments(), [this](const Expr* e) { return lends_address(e); });
    }
    if (const auto* list = dyn_cast<InitListExpr>(expr)) {
        return llvm::any_of(list->inits(), [this](const Expr* e) {
            return e != nullptr && (points_into_heap(e) || (e->isGLValue() && is_in_heap(e)));
        });
    }
    if (const auto* choice = dyn_cast<ConditionalOperator>(expr)) {
        return points_into_heap(choice->getTrueExpr()) || points_into_heap(choice->getFalseExpr());
    }
    if (const auto* unary = dyn_cast<UnaryOperator>(expr)) {
        if (unary->getOpcode() == UO_AddrOf) {
            return is_in_heap(unary->getSubExpr());
        }
        if (unary->getOpcode() == UO_Deref) {
            return by_type(Asked::value, expr->getType());
        }
    }
    if (isa<ArraySubscriptExpr, CoroutineSuspendExpr>(expr)) {
        return by_type(Asked::value, expr->getType());
    }
    return !isa<CXXNewExpr>(expr) && llvm::any_of(expr->children(), [this](const Stmt* child) {
        return points_into_heap(dyn_cast_or_null<Expr>(child));
    });
}

bool Origins::is_in_heap(const Expr* expr) {
    expr = expr->IgnoreParens();
    if (const auto* full = dyn_cast<FullExpr>(expr)) {
        return is_in_heap(full->getSubExpr());
    }
    if (!expr->isGLValue()) {
        return false;
    }
    if (const auto* conversion = dyn_cast<CastExpr>(expr)) {
        return is_in_heap(conversion->getSubExpr());
    }
    if (const auto* name = dyn_cast<DeclRefExpr>(expr)) {
        return name->getDecl()->getType()->isReferenceType() &&
               of_variable(Asked::place, name->getDecl());
    }
    if (const auto* member = dyn_cast<MemberExpr>(expr)) {
        const ValueDecl* field = member->getMemberDecl();
        if (field->getType()->isReferenceType()) {
            return of_variable(Asked::place, field);
        }
        return isa<FieldDecl>(field) &&
               ask(member->isArrow() ? Asked::value : Asked::place, member->getBase());
    }
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(expr)) {
        return points_into_heap(element->getBase());
    }
    if (const auto* unary = dyn_cast<UnaryOperator>(expr)) {
        return unary->getOpcode() == UO_Deref && points_into_heap(unary->getSubExpr());
    }
    if (const auto* choice = dyn_cast<ConditionalOperator>(expr)) {
        return is_in_heap(choice->getTrueExpr()) || is_in_heap(choice->getFalseExpr());
    }
    const auto* call = dyn_cast<CallExpr>(expr);
    return call != nullptr && of_call(Asked::place, call);
}

const Expr* Origins::store_into(const ValueDecl* place) {
    const bool binds = place->getType()->isReferenceType();
    for (const Expr* value : stores_.into(place)) {
        if (binds ? is_in_heap(value) : gives_address(value)) {
            return value;
        }
    }
    return nullptr;
}

/// Also as a container's list of elements, or as what emplace makes a view of.
bool Origins::gives_address(const Expr* value) {
    const auto* made = dyn_cast<CXXConstructExpr>(stripped(value));
    if (made != nullptr && made->isStdInitListInitialization()) {
        return points_into_heap(made->getArg(0));
    }
    const QualType type = value->getType();
    const bool is_range = type->isArrayType() || is_managed_container(record_of(type));
    return is_range && value->isLValue() ? lends_address(value) : points_into_heap(value);
}

const LambdaCapture* Origins::capture_of(const LambdaExpr* lambda) {
    for (const auto [capture, value] : llvm::zip(lambda->captures(), lambda->capture_inits())) {
        if (value != nullptr &&
            (capture.getCaptureKind() == LCK_ByRef
                 ? is_in_heap(value)
                 : types_.contents(value->getType()).ref || points_into_heap(value))) {
            return &capture;
        }
    }
    return nullptr;
}

bool Origins::of_variable(Asked asked, const ValueDecl* variable) {
    if (held_.contains(variable)) {
        return false;
    }
    if (const auto* binding = dyn_cast<BindingDecl>(variable)) {
        return by_type(asked, binding->getType());
    }
    if (auto argument = arguments_.extract(variable)) {
        const bool answer = ask(asked, argument.mapped());
        arguments_.insert(std::move(argument));
        return answer;
    }
    // Code that the unit does not have may set anything but a local.
    const auto* local = dyn_cast<VarDecl>(variable);
    const ArrayRef<const Expr*> values = stores_.into(variable);
    const bool is_known =
        local != nullptr && local->isLocalVarDecl() && llvm::any_of(values, [](const Expr* value) {
            return !isa<CXXNullPtrLiteralExpr>(stripped(value));
        });
    if (!is_known && by_type(asked, variable->getType())) {
        return true;
    }
    return visited_.emplace(asked, variable).second &&
           llvm::any_of(values, [&](const Expr* value) { return ask(asked, value); });
}

/// Whether a view or an iterator that is made from the argument points into the heap.
bool Origins::lends_address(const Expr* argument) {
    const QualType type = argument->getType();
    const Record record = record_of(type);
    if (is_managed_container(record) && !is_tenure(record, "Array")) {
        return true;
    }
    const bool is_inline = is_tenure(record, "Array") || is_std(record, "array") ||
                           type->isArrayType() || types_.is_managed(type);
    return points_into_heap(argument) || (is_inline && is_in_heap(argument));
}

bool Origins::of_object(const Call& call) {
    return ask(call.object->getType()->isPointerType() ? Asked::value : Asked::place, call.object);
}

bool Origins::of_call(Asked asked, const CallExpr* expr) {
    const Call call{expr};
    if (call.callee == nullptr || !is_library(call.callee)) {
        return by_type(asked, expr->getType()) || of_users_call(asked, call);
    }
    if (is_handle(call.owner)) {
        return !is_held(call.object) && call.callee->getOverloadedOperator() != OO_Equal;
    }
    if (asked == Asked::value && expr->isGLValue() && call.object != nullptr) {
        // An element that is read: what it points to has nothing to do with where it is.
        return by_type(asked, expr->getType()) ||
               (in_std(call.owner) && points_into_heap(call.object));
    }
    if (is_tenure(call.owner, "Array Optional") || is_std(call.owner, "array optional")) {
        return of_object(call);
    }
    if (is_managed_container(call.owner)) {
        return true;
    }
    if (call.object != nullptr && call.callee->getOverloadedOperator() != OO_Call) {
        const bool is_view = types_.contents(call.object->getType()).has_address;
        return is_view && !call.object->getType()->isPointerType() && points_into_heap(call.object);
    }
    if (is_tenure(call.callee, "make_pinned make_immortal make_immortal_array")) {
        return false;
    }
    if (is_std(call.callee, "addressof ref cref")) {
        return is_in_heap(call.arguments.at(0));
    }
    if (is_std(call.callee, "move forward as_const") && call.arguments.size() == 1) {
        return ask(asked, call.arguments[0]);
    }
    // Of other libraries' functions, nothing says that the result is made from the arguments.
    const bool passes_on = in_std(call.callee) || in_tenure(call.callee) ||
                           is_among(name_of(call.callee), "strchr strrchr strstr memchr");
    return by_type(asked, expr->getType()) || (is_factory(call.callee) && asked == Asked::value) ||
           (passes_on &&
            llvm::any_of(call.arguments, [this](const Expr* e) { return lends_address(e); }));
}

bool Origins::of_users_call(Asked asked, const Call& call) {
    const FunctionDecl* definition =
        call.callee != nullptr ? call.callee->getDefinition() : nullptr;
    if (definition == nullptr || !visited_.emplace(asked, definition).second) {
        return false;
    }
    // With this call's arguments alone: a trim() may serve both managed text and literals.
    const auto outer = arguments_;
    for (const auto [parameter, argument] : llvm::zip(definition->parameters(), call.arguments)) {
        arguments_[parameter] = argument;
    }
    const bool answer = llvm::any_of(stores_.into(definition),
                                     [&](const Expr* result) { return ask(asked, result); });
    arguments_ = outer;
    return answer;
}

} // namespace tenure::check
