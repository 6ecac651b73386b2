// A Ref must point to the start of its object.

#include "rules.hpp"

namespace tenure::check {
namespace {

bool is_at_other_offset(const ASTContext& context, Record derived, Record wanted) {
    return llvm::any_of(bases_of(derived), [&](Record base) {
        if (base != wanted && !base->isDerivedFrom(wanted)) {
            return false;
        }
        return derived->isVirtuallyDerivedFrom(base) ||
               !context.getASTRecordLayout(derived).getBaseClassOffset(base).isZero() ||
               is_at_other_offset(context, base, wanted);
    });
}

/// The class that `value` pointed to before it was converted, if `base` is not at its start.
Record displaced_in(const Analysis& analysis, const Expr* value, Record base,
                    std::set<const Decl*>& visited) {
    value = stripped(value);
    const Record handle = record_of(value->getType());
    const Record derived = record_of(is_handle(handle) ? type_arguments(handle).at(0)
                                                       : value->getType()->getPointeeType());
    if (derived != nullptr && is_at_other_offset(analysis.context, derived, base)) {
        return derived;
    }
    const auto* name = dyn_cast<DeclRefExpr>(value);
    if (name != nullptr && value->getType()->isPointerType() &&
        visited.insert(name->getDecl()).second) {
        for (const Expr* earlier : analysis.stores.into(name->getDecl())) {
            if (const Record found = displaced_in(analysis, earlier, base, visited)) {
                return found;
            }
        }
    }
    return nullptr;
}

void check_conversion(Analysis& analysis, Record ref, const Expr* value, const Decl* owner) {
    const Record base =
        is_tenure(ref, "Ref AtomicRef") ? record_of(type_arguments(ref).at(0)) : nullptr;
    if (base == nullptr || !base->hasDefinition()) {
        return;
    }
    std::set<const Decl*> visited;
    if (const Record derived = displaced_in(analysis, value, base, visited)) {
        analysis.reporter.report(value->getBeginLoc(), owner, "base-offset",
                                 Reporter::quoted(base) + " is not at the start of " +
                                     Reporter::quoted(derived) +
                                     ", so a Ref cannot point to it; use a tenure::InteriorRef<" +
                                     name_of(base).str() + ">");
    }
}

void check_converting_call(Analysis& analysis, const CallExpr* expr, const Decl* owner) {
    const Call call{expr};
    if (call.callee == nullptr || call.arguments.empty()) {
        return;
    }
    const StringRef name = name_of(call.callee);
    if (call.callee->getOverloadedOperator() == OO_Equal || is_among(name, "store exchange") ||
        name.startswith("compare_exchange")) {
        const std::size_t index = name.startswith("compare") ? call.arguments.size() - 1 : 0;
        check_conversion(analysis, call.owner, call.arguments[index], owner);
    } else if (name.contains("emplace") && is_managed_container(call.owner)) {
        check_conversion(analysis, record_of(managed_elements_of(call.owner).back()),
                         call.arguments.back(), owner);
    } else if (is_tenure(call.callee, "make make_pinned make_immortal")) {
        const Record made = record_of(expr->getType()->getPointeeType());
        if (made != nullptr && made->isAggregate() && made->getNumBases() == 0) {
            for (const auto [field, value] : llvm::zip(made->fields(), call.arguments)) {
                check_conversion(analysis, record_of(field->getType()), value, owner);
            }
        }
    }
}

} // namespace

void check_bases(Analysis& analysis) {
    for (const auto& [statement, owner] : analysis.unit.statements) {
        if (const auto* call = dyn_cast<CallExpr>(statement)) {
            check_converting_call(analysis, call, owner);
        } else if (const auto* made = dyn_cast<CXXConstructExpr>(statement)) {
            if (made->getNumArgs() == 1) {
                check_conversion(analysis, record_of(made->getType()), made->getArg(0), owner);
            }
        }
    }
}

} // namespace tenure::check
