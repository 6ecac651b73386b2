#pragma once

#include <tenure/detail/pointer_like.hpp>
#include <tenure/detail/stack_pin.hpp>

namespace tenure {
namespace detail {

/// Names an entry of the table of pins.
enum class PinTicket : std::size_t { none };

/// Enters `pointer` in the table of pins, unless it is null or `place` is on a scanned stack.
TENURE_API PinTicket add_pin(std::uintptr_t place, const void* pointer) noexcept;
TENURE_API void remove_pin(PinTicket ticket) noexcept;

} // namespace detail

/// While it lives, the object that it points into neither moves nor dies, whatever the optimiser
/// does with other pointers. It ignores null, and an address in no heap.
///
/// Hold one while using memory that the object owns, or while code that you do not control walks
/// over two objects at once.
///
/// On the stack of an attached thread it costs a few instructions, and holds an object of that
/// thread's heap while the thread stays attached. Anywhere else, such as a coroutine's frame, a
/// global or a member, it takes an entry in a table, and any thread may destroy it at any time. A
/// `thread_local` Pin may count as one on the stack.
///
///     tenure::Pin pin{file};
///     std::fputs("hello", file->stream);
class Pin {
public:
    [[nodiscard]] TENURE_INLINE explicit Pin(const void* pointer) noexcept
        : ticket_{ticket_for(this, pointer)}, local_{ticket_ == detail::PinTicket::none ? pointer
                                                                                        : nullptr} {
    }

    TENURE_INLINE ~Pin() {
        if (ticket_ != detail::PinTicket::none) [[unlikely]] {
            detail::remove_pin(ticket_);
        }
    }

    Pin(const Pin&) = delete;
    Pin& operator=(const Pin&) = delete;

private:
    TENURE_INLINE static detail::PinTicket ticket_for(Pin* place, const void* pointer) noexcept {
        const auto address = reinterpret_cast<std::uintptr_t>(place);
        const detail::ThreadBlock& block = detail::own_block();
        if (address - block.scanned_start < block.scanned_bytes) [[likely]] {
            return detail::PinTicket::none;
        }
        return detail::add_pin(address, pointer);
    }

    detail::PinTicket ticket_;
    detail::StackPin local_;
};

} // namespace tenure
