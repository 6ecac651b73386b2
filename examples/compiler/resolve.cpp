#include "lexer.hpp"
#include "tree.hpp"

namespace compiler {

/// The names that one program, function or `let` declares.
class Scope {
public:
    explicit Scope(const Scope* outer) : outer_{outer} {}

    void declare(Symbol& symbol, int line) {
        if (!symbols_.try_emplace(symbol.name(), &symbol).second) {
            throw Error{line, "'" + symbol.name() + "' is declared twice"};
        }
    }

    [[nodiscard]] mem::InteriorLink<Symbol> find(const std::string& name, int line) const {
        for (const Scope* scope = this; scope != nullptr; scope = scope->outer_) {
            if (const auto found = scope->symbols_.find(name); found != scope->symbols_.end()) {
                return found->second;
            }
        }
        throw Error{line, "'" + name + "' is not declared"};
    }

private:
    const Scope* outer_;
    mem::Map<std::string, mem::InteriorLink<Symbol>> symbols_;
};

void Name::resolve(Scope& scope) { symbol = scope.find(spelling, line); }

void Binary::resolve(Scope& scope) {
    left->resolve(scope);
    right->resolve(scope);
}

void If::resolve(Scope& scope) {
    condition->resolve(scope);
    then->resolve(scope);
    otherwise->resolve(scope);
}

void Let::resolve(Scope& scope) {
    variable->initial->resolve(scope);
    Scope inner{&scope};
    inner.declare(*variable, variable->line);
    body->resolve(inner);
}

void Call::resolve(Scope& scope) {
    callee->resolve(scope);
    for (const auto& argument : arguments) {
        argument->resolve(scope);
    }
}

void Lambda::resolve(Scope& scope) {
    Scope inner{&scope};
    for (const auto& parameter : parameters) {
        inner.declare(*parameter, parameter->line);
    }
    body->resolve(inner);
}

Ptr<Expression> resolve(const Program& program) {
    Scope globals{nullptr};
    for (const auto& definition : program) {
        globals.declare(*definition, definition->line);
    }
    for (const auto& definition : program) {
        definition->function->resolve(globals);
    }

    auto name = mem::make<Name>();
    auto start = mem::make<Call>();
    name->spelling = "main";
    name->line = start->line = 1;
    start->callee = std::move(name);
    start->resolve(globals);
    return start;
}

} // namespace compiler
