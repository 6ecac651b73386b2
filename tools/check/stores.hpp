#pragma once

#include "unit.hpp"

#include <map>
#include <vector>

namespace tenure::check {

/// Every value that the unit gives to each variable, parameter and member, or puts in a container
/// that it names, and that each function returns. The order of statements plays no part.
class Stores {
public:
    explicit Stores(const Unit& unit);

    [[nodiscard]] ArrayRef<const Expr*> into(const Decl* place) const;

private:
    void add(const Decl* place, const Expr* value);
    void add_through(const Expr* target, const Expr* value);
    void add_arguments(const FunctionDecl* callee, ArrayRef<const Expr*> arguments);
    void add_members(Record aggregate, ArrayRef<const Expr*> values);
    void add_construction(Record record, ArrayRef<const Expr*> arguments);
    void add_call(const CallExpr* expr);
    void pass_outputs_back();

    std::map<const Decl*, std::vector<const Expr*>> values_;
    std::map<const Decl*, std::vector<const Expr*>> arguments_; ///< for each parameter
    std::vector<std::pair<const Decl*, const Expr*>> outputs_;  ///< stores through parameters
};

} // namespace tenure::check
