// Functions that write or move Refs behind the collector's back.

#include "rules.hpp"

namespace tenure::check {
namespace {

/// The element type of a pointer, an array, an iterator or a range.
QualType element_of(QualType type) {
    if (type->isPointerType() || type->isArrayType()) {
        return QualType{type->getPointeeOrArrayElementType(), 0};
    }
    const Record record = record_of(type);
    if (record == nullptr || !record->hasDefinition()) {
        return {};
    }
    for (const Decl* member : record->decls()) {
        const auto* alias = dyn_cast<TypedefNameDecl>(member);
        if (name_of(alias) == "value_type") {
            return alias->getUnderlyingType();
        }
    }
    // A view has no such name, but is a template over the range or the iterator that does.
    const std::vector<QualType> arguments = type_arguments(record);
    if (is_managed_container(record) && !arguments.empty()) {
        return arguments[0];
    }
    return in_std(record) && !arguments.empty() ? element_of(arguments[0]) : QualType{};
}

/// A function of C or of the standard library. Those of std::ranges are objects.
StringRef library_name(const Call& call) {
    const auto* object =
        call.object != nullptr ? dyn_cast<DeclRefExpr>(stripped(call.object)) : nullptr;
    if (object != nullptr && in_std(object->getDecl())) {
        return name_of(object->getDecl());
    }
    const bool is_standard = call.callee != nullptr && call.object == nullptr &&
                             (in_std(call.callee) || call.callee->isExternC());
    return is_standard ? name_of(call.callee) : "";
}

bool is_local_storage(const Expr* address) {
    const Expr* place = stripped(address);
    if (const auto* unary = dyn_cast<UnaryOperator>(place)) {
        place = unary->getOpcode() == UO_AddrOf ? stripped(unary->getSubExpr()) : nullptr;
    } else if (!place->getType()->isArrayType()) {
        return false;
    }
    while (const auto* member = dyn_cast_or_null<MemberExpr>(place)) {
        place = member->isArrow() ? nullptr : stripped(member->getBase());
    }
    const auto* name = dyn_cast_or_null<DeclRefExpr>(place);
    return name != nullptr && !name->getDecl()->getType()->isReferenceType();
}

/// `written` is the type that is constructed there, or null for bytes.
void check_overwrite(Analysis& analysis, const Expr* expr, const Decl* owner, StringRef how,
                     const Expr* address, QualType written = {}) {
    const bool is_over_ref =
        !!analysis.types.contents(element_of(stripped(address)->getType())).ref;
    const bool is_into_bytes =
        analysis.types.contents(written).ref && analysis.origins().points_into_heap(address);
    if ((is_over_ref && !is_local_storage(address)) || is_into_bytes) {
        analysis.reporter.report(expr->getBeginLoc(), owner, "overwritten-ref",
                                 how.str() + " writes a Ref without the collector's barrier; "
                                             "assign it, or use a tenure::Optional or Variant");
    }
}

void check_parking(Analysis& analysis, const CallExpr* expr, const Decl* owner, StringRef name,
                   const Expr* range) {
    const Contents contents = analysis.types.contents(element_of(range->getType()));
    if (const Part& part = contents.ref ? contents.ref : contents.pointer) {
        analysis.reporter.report(
            expr->getBeginLoc(), owner, "parking-algorithm",
            "std::" + name.str() + " parks " + analysis.reporter.quoted(part.type) +
                " in a buffer that no collector sees; use tenure::stable_sort" +
                (name == "stable_partition" ? " on the predicate, or std::partition" : ""));
    }
}

void check_copying_call(Analysis& analysis, const CallExpr* expr, const Decl* owner) {
    const Call call{expr};
    StringRef name = library_name(call);
    name.consume_front("__builtin_");
    if (call.arguments.empty()) {
        return;
    }
    if (is_among(name, "stable_sort stable_partition inplace_merge")) {
        const bool has_policy =
            name_of(record_of(call.arguments[0]->getType())).endswith("_policy");
        if (!analysis.has_net) {
            check_parking(analysis, expr, owner, name, call.arguments[has_policy ? 1 : 0]);
        }
    } else if (name.startswith("uninitialized_copy") || name.startswith("uninitialized_move")) {
        check_overwrite(analysis, expr, owner, name, call.arguments.back());
    } else if (name.startswith("uninitialized_") ||
               is_among(name, "memcpy memmove memset mempcpy bzero")) {
        check_overwrite(analysis, expr, owner, name, call.arguments[0]);
    } else if (name == "construct_at") {
        check_overwrite(analysis, expr, owner, name, call.arguments[0],
                        expr->getType()->getPointeeType());
    }
}

} // namespace

void check_raw_copies(Analysis& analysis) {
    for (const auto& [statement, owner] : analysis.unit.statements) {
        if (const auto* call = dyn_cast<CallExpr>(statement)) {
            check_copying_call(analysis, call, owner);
        } else if (const auto* made = dyn_cast<CXXNewExpr>(statement)) {
            const FunctionDecl* allocator = made->getOperatorNew();
            if (allocator != nullptr && allocator->isReservedGlobalPlacementOperator()) {
                check_overwrite(analysis, made, owner, "placement new", made->getPlacementArg(0),
                                made->getAllocatedType());
            }
        }
    }
}

} // namespace tenure::check
