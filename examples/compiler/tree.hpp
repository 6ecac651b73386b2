#pragma once

#include "value.hpp"

// The syntax tree. Each pass has a file of its own: resolve.cpp, fold.cpp and generate.cpp.

namespace compiler {

class Scope;

struct Node {
    virtual ~Node() = default;

    int line = 0;

    using Fields = mem::Fields<Node>;
};

/// Whatever a name can stand for.
class Symbol {
public:
    virtual ~Symbol() = default;

    [[nodiscard]] virtual const std::string& name() const = 0;

    /// Null unless the value is known while compiling.
    [[nodiscard]] virtual const Value* constant() const = 0;

    /// Code that reads it, in a place where `depth` variables are in scope.
    [[nodiscard]] virtual Code reader(int depth) const = 0;
};

struct Expression : Node {
    /// Ties each name to its symbol.
    virtual void resolve(Scope& scope) = 0;

    /// Works out what is constant. Returns a simpler replacement, or null.
    virtual Ptr<Expression> fold() = 0;

    /// `depth` variables are in scope.
    virtual Code generate(int depth) = 0;

    [[nodiscard]] virtual const Value* constant() const { return nullptr; }

    using Fields = Node::Fields::extend<Expression>;
};

/// A parameter, or what a `let` declares.
struct Variable final : Node, Symbol {
    [[nodiscard]] const std::string& name() const override { return spelling; }
    [[nodiscard]] const Value* constant() const override;
    [[nodiscard]] Code reader(int depth) const override;

    std::string spelling;
    Ref<Expression> initial; ///< null for a parameter
    int position = 0;        ///< how many variables are in scope before it

    using Fields = Node::Fields::extend<Variable, &Variable::initial>;
};

struct Literal final : Expression {
    explicit Literal(Value known) : value{std::move(known)} {}

    void resolve(Scope&) override {}
    Ptr<Expression> fold() override { return nullptr; }
    Code generate(int depth) override;
    [[nodiscard]] const Value* constant() const override { return &value; }

    Value value;

    using Fields = Expression::Fields::extend<Literal, &Literal::value>;
};

struct Name final : Expression {
    void resolve(Scope& scope) override;
    Ptr<Expression> fold() override;
    Code generate(int depth) override;

    std::string spelling;
    mem::InteriorLink<Symbol> symbol = nullptr;

    using Fields = Expression::Fields::extend<Name, &Name::symbol>;
};

struct Binary final : Expression {
    void resolve(Scope& scope) override;
    Ptr<Expression> fold() override;
    Code generate(int depth) override;

    char operation = 0;
    Ref<Expression> left, right;

    using Fields = Expression::Fields::extend<Binary, &Binary::left, &Binary::right>;
};

struct If final : Expression {
    void resolve(Scope& scope) override;
    Ptr<Expression> fold() override;
    Code generate(int depth) override;

    Ref<Expression> condition, then, otherwise;

    using Fields = Expression::Fields::extend<If, &If::condition, &If::then, &If::otherwise>;
};

struct Let final : Expression {
    void resolve(Scope& scope) override;
    Ptr<Expression> fold() override;
    Code generate(int depth) override;

    Ref<Variable> variable;
    Ref<Expression> body;

    using Fields = Expression::Fields::extend<Let, &Let::variable, &Let::body>;
};

struct Call final : Expression {
    void resolve(Scope& scope) override;
    Ptr<Expression> fold() override;
    Code generate(int depth) override;

    Ref<Expression> callee;
    mem::Vector<Ref<Expression>> arguments;

    using Fields = Expression::Fields::extend<Call, &Call::callee, &Call::arguments>;
};

struct Lambda final : Expression {
    void resolve(Scope& scope) override;
    Ptr<Expression> fold() override;
    Code generate(int depth) override;

    mem::Vector<Ref<Variable>> parameters;
    Ref<Expression> body;

    using Fields = Expression::Fields::extend<Lambda, &Lambda::parameters, &Lambda::body>;
};

/// A function at the top level. Any may call any other, so the tree and its code have cycles.
struct Definition final : Node, Symbol {
    [[nodiscard]] const std::string& name() const override { return spelling; }
    [[nodiscard]] const Value* constant() const override { return nullptr; }
    [[nodiscard]] Code reader(int depth) const override;

    std::string spelling;
    Ref<Lambda> function;
    Value compiled;

    using Fields = Node::Fields::extend<Definition, &Definition::function, &Definition::compiled>;
};

using Program = mem::Vector<Ref<Definition>>;

// The passes, in order. Each throws Error.

Program parse(std::string_view source);

/// Returns a call of `main`.
Ptr<Expression> resolve(const Program& program);

void fold(const Program& program);
void generate(const Program& program);

} // namespace compiler
