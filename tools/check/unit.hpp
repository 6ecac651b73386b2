#pragma once

#include "clang.hpp"

#include <vector>

namespace tenure::check {

/// The user's code in one translation unit, as lists. Templates are there as their instantiations.
struct Unit {
    explicit Unit(ASTContext& context);

    /// `owner` is the function that it is in, or else the variable or member that it initialises.
    template <class Node>
    struct Owned {
        const Node* node;
        const Decl* owner;
    };

    std::vector<Record> records;
    std::vector<const FunctionDecl*> functions;
    std::vector<Owned<VarDecl>> variables;
    std::vector<Owned<Stmt>> statements;

    llvm::DenseMap<const Stmt*, const Stmt*> parents;
    llvm::DenseMap<Record, const LambdaExpr*> lambdas;

private:
    void walk(const Decl* decl, const Decl* owner, const Stmt* parent = nullptr);
    void walk(const Stmt* statement, const Decl* owner, const Stmt* parent);
    void walk_function(const FunctionDecl* function);
    template <class Template>
    void walk_instances(const Template* pattern);

    llvm::DenseSet<const Decl*> seen_;
};

} // namespace tenure::check
