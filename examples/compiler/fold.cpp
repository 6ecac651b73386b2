#include "lexer.hpp"
#include "tree.hpp"

// Rewrites the tree: works out operations on constants, puts constants in place of their names, and
// drops the branches that cannot be taken.

namespace compiler {
namespace {

void simplify(Ref<Expression>& expression) {
    if (auto simpler = expression->fold()) {
        expression = std::move(simpler);
    }
}

} // namespace

const Value* Variable::constant() const { return initial ? initial->constant() : nullptr; }

Ptr<Expression> Name::fold() {
    const Value* known = symbol->constant();
    return known != nullptr ? mem::make<Literal>(*known) : nullptr;
}

Ptr<Expression> Binary::fold() {
    simplify(left);
    simplify(right);
    if (left->constant() == nullptr || right->constant() == nullptr) {
        return nullptr;
    }
    try {
        return mem::make<Literal>(operate(operation, *left->constant(), *right->constant(), line));
    } catch (const Error&) {
        return nullptr; // It is an error only if the program gets here.
    }
}

Ptr<Expression> If::fold() {
    simplify(condition);
    simplify(then);
    simplify(otherwise);
    if (const bool* truth = mem::get_if<bool>(condition->constant())) {
        return std::move(*truth ? then : otherwise);
    }
    return nullptr;
}

Ptr<Expression> Let::fold() {
    simplify(variable->initial);
    simplify(body);
    if (variable->constant() != nullptr) {
        return std::move(body);
    }
    return nullptr;
}

Ptr<Expression> Call::fold() {
    simplify(callee);
    for (auto& argument : arguments) {
        simplify(argument);
    }
    return nullptr;
}

Ptr<Expression> Lambda::fold() {
    simplify(body);
    return nullptr;
}

void fold(const Program& program) {
    for (const auto& definition : program) {
        definition->function->fold();
    }
}

} // namespace compiler
