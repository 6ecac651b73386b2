#pragma once

#include <tenure/detail/thread_block.hpp>

namespace tenure::detail {

/// A Pin for the library's own local variables, which are never in a coroutine's frame. It is one
/// word that the stack scan is sure to find.
class StackPin {
public:
    [[nodiscard]] TENURE_INLINE explicit StackPin(const void* pointer) noexcept
        : pointer_{pointer} {
        hold();
    }

    TENURE_INLINE ~StackPin() { hold(); }

    StackPin(const StackPin&) = delete;
    StackPin& operator=(const StackPin&) = delete;

private:
    // The compiler must believe that the slot is read and changed here, so it cannot drop it or
    // work its value out again later.
    TENURE_INLINE void hold() noexcept { asm volatile("" : "+m"(pointer_) : : "memory"); }

    const void* pointer_;
};

} // namespace tenure::detail
