#include "rules.hpp"

namespace tenure::check {
namespace {

/// The variable in `Pin{variable}` or `Pin{variable.get()}`.
const Decl* pinned_by(const Expr* expr) {
    expr = stripped(expr);
    if (const auto* made = dyn_cast<CXXConstructExpr>(expr)) {
        return made->getNumArgs() > 0 ? pinned_by(made->getArg(0)) : nullptr;
    }
    if (const auto* access = dyn_cast<CallExpr>(expr)) {
        const Call call{access};
        return is_handle(call.owner) ? pinned_by(call.object) : nullptr;
    }
    const auto* name = dyn_cast<DeclRefExpr>(expr);
    return name != nullptr ? name->getDecl() : nullptr;
}

} // namespace

Note note_on(const Part& part) {
    return {part.member != nullptr ? part.member->getLocation() : SourceLocation{},
            "it is held here"};
}

std::set<const Decl*> Analysis::pinned_at(SourceLocation location) const {
    std::set<const Decl*> pinned;
    for (const auto& [variable, owner] : unit.variables) {
        const Expr* value = variable->getInit();
        if (value == nullptr || !is_tenure(record_of(variable->getType()), "Pin")) {
            continue;
        }
        const Stmt* scope = unit.parents.lookup(unit.parents.lookup(value));
        const Decl* held = pinned_by(value);
        if (scope != nullptr && held != nullptr && location.isValid() &&
            context.getSourceManager().isPointWithin(location, variable->getEndLoc(),
                                                     scope->getEndLoc())) {
            pinned.insert(held);
        }
    }
    return pinned;
}

Analysis::Evidence Analysis::pointer_in(QualType type, const ValueDecl* place,
                                        std::set<const Decl*> held) {
    const Contents contents = types.contents(type);
    if (contents.pointer) {
        return {contents.pointer.type, note_on(contents.pointer)};
    }
    if (contents.has_address && place != nullptr) {
        if (const Expr* value = origins(std::move(held)).store_into(place)) {
            return {type, {value->getBeginLoc(), "it gets an address in the managed heap here"}};
        }
    }
    return {};
}

} // namespace tenure::check
