#pragma once

#include "../twins/memory.hpp"

#include <cstdint>
#include <string>

namespace compiler {

using mem::Ptr;
using mem::Ref;

struct Closure;

using Integer = std::int64_t;
using Value = mem::Variant<Integer, bool, std::string, Ref<Closure>>;

/// A variable at run time, and through `outer` all the others in scope.
struct Binding {
    Binding(Value initial, Ptr<Binding> rest) : value{std::move(initial)}, outer{std::move(rest)} {}

    Value value;
    Ref<Binding> outer;

    using Fields = mem::Fields<Binding, &Binding::value, &Binding::outer>;
};

/// What an expression is compiled to.
using Code = mem::Function<Value(const Ptr<Binding>& variables)>;

struct Routine {
    std::size_t arity = 0;
    Code body;
};

struct Closure {
    Ref<Routine> routine;
    Ref<Binding> variables;
};

/// `operation` is the operator's first character. Throws Error.
Value operate(char operation, const Value& left, const Value& right, int line);

std::string text_of(const Value& value);

} // namespace compiler
