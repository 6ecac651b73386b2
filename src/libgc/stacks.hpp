#pragma once

#include "libgc/marker.hpp"
#include "libgc/static_roots.hpp"

namespace tenure::detail::libgc {

/// Where a thread was running when it stopped or blocked. Only the thread itself can make one.
struct StackView {
    /// `top` is the lowest address in use. Safe in a signal handler.
    static StackView of_caller(Address top, bool may_be_in_handler);

    Address top = 0;
    Span own;       ///< the stack that the thread began on; all of it is readable
    Span alternate; ///< its signal stack, if it is running there
};

/// Shades a thread's stack. `bottom` is the cold end that the program has given for it, which may
/// be that of a fiber. Returns the bytes read.
std::size_t shade_stack(const StackView& view, Address bottom, const ArenaView& arena,
                        const StaticRoots& roots, Marker& marker);

/// Calls `body(top)`. All that the caller's registers held is then on the stack, above `top`.
template <class Body>
__attribute__((noinline)) void with_registers_saved(const Body& body) {
    __builtin_unwind_init();
    const auto below = [&body]() __attribute__((noinline)) {
        body(address_of(__builtin_frame_address(0)));
    };
    below();
    asm volatile("" ::: "memory"); // no tail call, which would restore them first
}

} // namespace tenure::detail::libgc
