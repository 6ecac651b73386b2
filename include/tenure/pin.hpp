#pragma once

#include <tenure/detail/pointer_like.hpp>

namespace tenure {

/// While it lives, the object that it points into neither moves nor dies, whatever the optimiser
/// does with other pointers. It must be a local variable, and costs one stack slot.
///
/// Hold one while using memory that the object owns, or while code that you do not control walks
/// over two objects at once.
///
///     tenure::Pin pin{file};
///     std::fputs("hello", file->stream);
class Pin {
public:
    [[nodiscard]] TENURE_INLINE explicit Pin(const void* pointer) noexcept : pointer_{pointer} {
        hold();
    }

    TENURE_INLINE ~Pin() { hold(); }

    Pin(const Pin&) = delete;
    Pin& operator=(const Pin&) = delete;

private:
    // The compiler must believe that the slot is read and changed here, so it cannot drop it or
    // work its value out again later.
    TENURE_INLINE void hold() noexcept { asm volatile("" : "+m"(pointer_) : : "memory"); }

    const void* pointer_;
};

} // namespace tenure
