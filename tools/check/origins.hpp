#pragma once

#include "names.hpp"
#include "stores.hpp"
#include "types.hpp"

#include <map>
#include <set>

namespace tenure::check {

/// One question about where a value comes from. Only that tells a `string_view` of a managed string
/// from one of a literal, or a pointer to a pinned object from one to any other.
class Origins {
public:
    /// What is reached through the variables in `held` counts as safe, and so does `this` if they
    /// include null.
    Origins(const Unit& unit, Types& types, const Stores& stores, std::set<const Decl*> held = {})
        : unit_{unit}, types_{types}, stores_{stores}, held_{std::move(held)} {}

    /// The value is, or contains, an address in the managed heap.
    bool points_into_heap(const Expr* expr);
    /// The object that the expression names is in the managed heap.
    bool is_in_heap(const Expr* expr);
    /// The first value given to `place` that points into the heap, or null.
    const Expr* store_into(const ValueDecl* place);
    /// The first capture that points into the heap or holds a Ref, or null.
    const LambdaCapture* capture_of(const LambdaExpr* lambda);

private:
    enum class Asked { value, place };

    bool ask(Asked asked, const Expr* expr);
    bool by_type(Asked asked, QualType type);
    bool of_variable(Asked asked, const ValueDecl* variable);
    bool of_call(Asked asked, const CallExpr* expr);
    bool of_users_call(Asked asked, const Call& call);
    bool of_object(const Call& call);
    bool gives_address(const Expr* value);
    bool lends_address(const Expr* argument);
    [[nodiscard]] bool is_held(const Expr* expr) const;

    const Unit& unit_;
    Types& types_;
    const Stores& stores_;
    std::set<const Decl*> held_;
    std::set<std::pair<Asked, const Decl*>> visited_;
    std::map<const Decl*, const Expr*> arguments_; ///< of the calls that are being followed
};

} // namespace tenure::check
