#pragma once

#include <tenure/heap.hpp>

namespace tenure {
namespace detail {
class Mutator;
} // namespace detail

/// A scope in which this thread may use a heap. Scopes nest. A thread uses one heap at a time:
/// attaching to another suspends the first, as Blocking does, until the scope ends.
///
///     std::jthread worker{[&heap, shared = tenure::Root{node}] {
///         tenure::Attach attach{heap};
///         shared->value = 1;
///     }};
class TENURE_API Attach {
public:
    [[nodiscard]] explicit Attach(Heap& heap);
    ~Attach();
    Attach(const Attach&) = delete;
    Attach& operator=(const Attach&) = delete;

private:
    detail::Mutator* mutator_;
};

/// A scope in which this thread touches no Ref or Root and makes nothing, so it is never signalled.
/// Its plain pointers stay valid, and it may read and write plain data through them.
///
/// It is optional, but outside it `poll` and sleeps may return EINTR. Entering it reads the stack.
///
///     tenure::Blocking blocking;
///     poll(descriptors, count, timeout);
class TENURE_API Blocking {
public:
    [[nodiscard]] Blocking() noexcept;
    ~Blocking();
    Blocking(const Blocking&) = delete;
    Blocking& operator=(const Blocking&) = delete;

private:
    detail::Mutator* suspended_ = nullptr;
};

/// Lets a collection that is waiting for this thread go ahead, as any use of the heap does. A long
/// loop over plain data needs it only under -XX:-UseStopSignal. It does nothing if not attached.
TENURE_API void safepoint() noexcept;

} // namespace tenure
