// Keeps stale pointers out of the library's frames.
//
// A frame has words that its function never writes: padding, and the locals of branches not taken.
// They still hold what an earlier, deeper call left there, and a conservative scan cannot tell such
// a word from a live pointer. One of them can keep a whole linked queue's history alive. So a call
// that may be scanned starts on zeroed stack, and a collection zeroes what it leaves behind.
#pragma once

#include "os/address.hpp"

#include <type_traits>

namespace tenure::detail::os {

using WordFunction = Address (*)(Address, Address, Address, Address);

// Two names for one routine. A noexcept caller makes a tail call only to a noexcept function.
#pragma GCC visibility push(hidden)
extern "C" Address tenure_clean_and_jump(Address, Address, Address, Address, WordFunction);
extern "C" Address tenure_clean_and_jump_nothrow(Address, Address, Address, Address,
                                                 WordFunction) noexcept;
#pragma GCC visibility pop

/// Converts a pointer, an integer or an enumeration to or from a word.
template <class To, class From>
To word_cast(From value) {
    if constexpr (std::is_pointer_v<To> || std::is_pointer_v<From>) {
        return reinterpret_cast<To>(value);
    } else {
        return static_cast<To>(value);
    }
}

template <auto Body, class Result, class... Arguments, std::size_t... Index>
__attribute__((always_inline)) inline Address
jump_to_clean_stack(std::index_sequence<Index...> /*unused*/, Arguments... arguments) {
    static_assert(sizeof...(Arguments) <= 4);
    const WordFunction unpack = [](Address a, Address b, Address c, Address d) -> Address {
        [[maybe_unused]] const Address words[] = {a, b, c, d};
        if constexpr (std::is_void_v<Result>) {
            Body(word_cast<Arguments>(words[Index])...);
            return 0;
        } else {
            return word_cast<Address>(Body(word_cast<Arguments>(words[Index])...));
        }
    };
    const auto jump = [](WordFunction function, Address a = 0, Address b = 0, Address c = 0,
                         Address d = 0) __attribute__((always_inline)) {
        if constexpr (std::is_nothrow_invocable_v<decltype(Body), Arguments...>) {
            return tenure_clean_and_jump_nothrow(a, b, c, d, function);
        } else {
            return tenure_clean_and_jump(a, b, c, d, function);
        }
    };
    return jump(unpack, word_cast<Address>(arguments)...);
}

/// Zeroes 1 KB of stack and the scratch registers, and calls `Body(arguments...)` there. Make it
/// the last thing that an entry point does, so that the entry point leaves no frame of its own.
template <auto Body, class... Arguments>
__attribute__((always_inline)) inline auto call_on_clean_stack(Arguments... arguments) {
    using Result = decltype(Body(arguments...));
    const Address result =
        jump_to_clean_stack<Body, Result>(std::index_sequence_for<Arguments...>{}, arguments...);
    if constexpr (!std::is_void_v<Result>) {
        return word_cast<Result>(result);
    }
}

/// Zeroes up to `bytes` of `stack` below the caller's frame, and every register that a call need
/// not preserve. It leaves the stack alone if the caller runs on another.
void scrub_below(Span stack, std::size_t bytes);

} // namespace tenure::detail::os
