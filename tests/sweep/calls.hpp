#pragma once

#include <tenure/tenure.hpp>

#include <cstdint>
#include <vector>

namespace sweep {

/// What `a` and `b` hold. Their values are from 1 to 127, and 0 occurs only as text's last.
enum class Input {
    shuffled,
    sorted,
    same, ///< sorted, and equal to each other, so that a comparison goes to the end
    text, ///< the same, and ended by a zero
};

/// `a` and `b` have `n` elements, and `out` twice as many. They are the only pointers to their
/// arrays, and the call may drop them whenever its compiler sees fit.
template <class T>
struct Call {
    const char* name;
    Input input;
    long (*run)(T* a, T* b, T* out, long n);
};

template <class T>
using Calls = std::vector<Call<T>>;

/// Behaves as the number that it refers to.
struct Boxed {
    tenure::Ref<std::uint32_t> number;
    using Fields = tenure::Fields<Boxed, &Boxed::number>;

    friend bool operator==(const Boxed& a, const Boxed& b) { return *a.number == *b.number; }
    friend auto operator<=>(const Boxed& a, const Boxed& b) { return *a.number <=> *b.number; }
};

/// Those for Boxed have namesakes among those for std::uint32_t.
template <class T>
Calls<T> algorithms();

Calls<char> c_string_functions();

} // namespace sweep

#define SWEEP_CALL(input, ...)                                                                     \
    Call<T> {                                                                                      \
#__VA_ARGS__, Input::input,                                                                \
            []([[maybe_unused]] T * a, [[maybe_unused]] T * b, [[maybe_unused]] T * out,           \
               [[maybe_unused]] long n) { return static_cast<long>((__VA_ARGS__)); }               \
    }
