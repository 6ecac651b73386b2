#pragma once

#include <tenure/heap.hpp>

#include <memory>

namespace tenure {
namespace detail {
struct RealTimeState;
} // namespace detail

/// While it lives, no collector stops, signals or waits for this thread, and the library takes no
/// lock, makes no system call and meets no page fault on it, unless the process forks.
///
/// The thread has `bytes` of the heap to itself, for what it makes inside scoped(). Its scopes
/// refuse escapes, and throw OutOfMemory when those bytes run out. It may use immortal objects too.
/// Reading or overwriting a reference to any other object ends the program with a message.
///
///     tenure::RealTime real_time{heap, 1 << 20};
///     while (wait_for_period()) {
///         tenure::scoped([&] { render(*mixer); });
///     }
class TENURE_API RealTime {
public:
    /// This may wait for a collection. Throws OutOfMemory or std::system_error.
    [[nodiscard]] RealTime(Heap& heap, std::size_t bytes);

    /// The thread returns to the heap that it was attached to before, if any.
    ~RealTime();
    RealTime(const RealTime&) = delete;
    RealTime& operator=(const RealTime&) = delete;

private:
    std::unique_ptr<detail::RealTimeState> state_;
};

} // namespace tenure
