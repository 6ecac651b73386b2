#include "lexer.hpp"
#include "tree.hpp"

// Turns each expression into a closure that holds those of its parts.

namespace compiler {
namespace {

/// Ends a recursion with an error before it overflows the stack.
void check_stack(int line) {
    constexpr std::intptr_t most_bytes = 2 << 20;
    const auto here = reinterpret_cast<std::intptr_t>(__builtin_frame_address(0));
    static const std::intptr_t at_first_call = here;
    if (at_first_call - here > most_bytes) {
        throw Error{line, "the calls are nested too deeply"};
    }
}

const Closure& closure_in(const Value& callee, std::size_t argument_count, int line) {
    const auto* closure = mem::get_if<Ref<Closure>>(&callee);
    if (closure == nullptr) {
        throw Error{line, text_of(callee) + " is not a function"};
    }
    if (const std::size_t arity = (*closure)->routine->arity; arity != argument_count) {
        throw Error{line, "the function takes " + std::to_string(arity) + " arguments, not " +
                              std::to_string(argument_count)};
    }
    return **closure;
}

} // namespace

Code Variable::reader(int depth) const {
    return [steps = depth - 1 - position](const Ptr<Binding>& variables) {
        const Binding* binding = &*variables;
        for (int step = 0; step < steps; ++step) {
            binding = binding->outer.get();
        }
        return binding->value;
    };
}

Code Definition::reader(int) const {
    return [this](const Ptr<Binding>&) { return compiled; };
}

Code Literal::generate(int) {
    return [known = value](const Ptr<Binding>&) { return known; };
}

Code Name::generate(int depth) { return symbol->reader(depth); }

Code Binary::generate(int depth) {
    return [first = left->generate(depth), second = right->generate(depth), sign = operation,
            at = line](const Ptr<Binding>& variables) {
        const Value first_value = first(variables);
        return operate(sign, first_value, second(variables), at);
    };
}

Code If::generate(int depth) {
    return [test = condition->generate(depth), yes = then->generate(depth),
            no = otherwise->generate(depth), at = line](const Ptr<Binding>& variables) {
        const Value outcome = test(variables);
        const bool* truth = mem::get_if<bool>(&outcome);
        if (truth == nullptr) {
            throw Error{at, "'if' needs true or false, not " + text_of(outcome)};
        }
        return *truth ? yes(variables) : no(variables);
    };
}

Code Let::generate(int depth) {
    variable->position = depth;
    return [initial = variable->initial->generate(depth),
            rest = body->generate(depth + 1)](const Ptr<Binding>& variables) {
        return rest(mem::make<Binding>(initial(variables), variables));
    };
}

Code Call::generate(int depth) {
    mem::Vector<Code> inputs;
    inputs.reserve(arguments.size());
    for (const auto& argument : arguments) {
        inputs.push_back(argument->generate(depth));
    }
    return [target = callee->generate(depth), inputs = std::move(inputs),
            at = line](const Ptr<Binding>& variables) {
        check_stack(at);
        const Value function = target(variables);
        const Closure& closure = closure_in(function, inputs.size(), at);
        Ptr<Binding> inner = closure.variables;
        for (const Code& input : inputs) {
            inner = mem::make<Binding>(input(variables), std::move(inner));
        }
        return closure.routine->body(inner);
    };
}

Code Lambda::generate(int depth) {
    for (const auto& parameter : parameters) {
        parameter->position = depth++;
    }
    auto routine = mem::make<Routine>();
    routine->arity = parameters.size();
    routine->body = body->generate(depth);
    return [routine = std::move(routine)](const Ptr<Binding>& variables) -> Value {
        auto closure = mem::make<Closure>();
        closure->routine = routine;
        closure->variables = variables;
        return closure;
    };
}

void generate(const Program& program) {
    for (const auto& definition : program) {
        definition->compiled = definition->function->generate(0)(nullptr);
    }
}

} // namespace compiler
