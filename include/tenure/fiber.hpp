#pragma once

#include <tenure/detail/thread_block.hpp>

namespace tenure {
namespace detail {
class SideStack;
} // namespace detail

/// A stack that the host switches to and from, as with swapcontext(). Plain pointers on it, and in
/// its registers, stay valid while it sleeps. It may be resumed on any attached thread; code that
/// runs on such a fiber is compiled with -DTENURE_MIGRATING_FIBERS.
///
///     tenure::Fiber fiber{stack.data(), stack.size()};
///     tenure::Fiber::switch_to(&fiber);
///     swapcontext(&own_context, &fiber_context);
class TENURE_API Fiber {
public:
    /// For the heap that this thread is attached to. Throws std::invalid_argument.
    [[nodiscard]] Fiber(void* stack, std::size_t bytes);

    /// It is not running, and its heap has not ended.
    ~Fiber();
    Fiber(const Fiber&) = delete;
    Fiber& operator=(const Fiber&) = delete;

    /// Call it just before each switch, with nothing of Tenure's in between. `next` is null for the
    /// thread's own stack. It reads the stack that is being left, and throws std::bad_alloc, or
    /// std::invalid_argument for another heap's fiber.
    static void switch_to(Fiber* next);

private:
    detail::SideStack* stack_;
};

} // namespace tenure
