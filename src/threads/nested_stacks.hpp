#pragma once

#include "os/address.hpp"

#include <atomic>

namespace tenure::detail {

/// Signs that a thread may be running on a stack that is a local array of its own stack, as in the
/// example of makecontext(3). Its stack pointer is then not below all live frames: those of the
/// function that switched lie beneath the array.
///
/// The signs outlast the switch back, so they cannot prove it, and the thread cannot be made to
/// wait. A scan that meets one reads the whole stack instead.
class NestedStacks {
public:
    /// Call it before the first scan.
    static void learn_signs();

    /// Whether `word` is the address that makecontext() has a context's function return to.
    [[nodiscard]] bool ends_a_context(Address word) const {
        Address difference = word + negated_context_end_;
        asm("" : "+r"(difference));
#if defined(__aarch64__)
        difference <<= 25; // pointer authentication signs a saved return address, from bit 39 up
#endif
        return difference == 0;
    }

    /// Two's complement of the low half of that address.
    [[nodiscard]] std::uint32_t negated_low_half() const {
        return static_cast<std::uint32_t>(negated_context_end_);
    }

    /// The saved registers of the context that follows the one ending at `at`, or nothing. That is
    /// where the function that switched usually has its own, and it need not be on the stack.
    static Span registers_of_successor(Address at, Span stack);

    /// Whether `word`, found at `at`, is the flags of a signal frame that lies on an SS_AUTODISARM
    /// stack together with the start of `scanned`. The kernel disowns such a stack while it is
    /// used.
    static bool marks_a_disarmed_stack(Address word, Address at, Span scanned) {
        constexpr std::uint32_t autodisarm = 1U << 31;
        constexpr std::uint32_t on_stack = 1;
        return (static_cast<std::uint32_t>(word) & ~on_stack) == autodisarm &&
               describes_stack_around(at, scanned);
    }

private:
    static bool describes_stack_around(Address flags_at, Span scanned);

    /// Negated, so that the library itself never leaves the sign on a stack. Without makecontext()
    /// it stands for an address that no code has.
    static constinit inline std::atomic<Address> learned{0x5ca1'ab1e'0dd5'eed5};

    const Address negated_context_end_ = learned;
};

} // namespace tenure::detail
