#pragma once

#include "threads/threads.hpp"
#include "tracing/marker.hpp"

#include <condition_variable>

namespace tenure::detail {

/// Runs the destructors of dead objects on a thread of its own.
///
/// A dead object with a destructor is queued and marked again, with all that it refers to, so the
/// destructor finds its Refs whole. It is a root until the destructor returns; the next collection
/// frees it. Such objects never move. The lock is taken only by threads that cannot be stopped.
class Finalizers {
public:
    Finalizers(HeapMemory& memory, Threads& threads) : memory_{memory}, threads_{threads} {}
    ~Finalizers() { shut_down(); }
    Finalizers(const Finalizers&) = delete;
    Finalizers& operator=(const Finalizers&) = delete;

    /// Call it before making an object with a destructor. Throws std::system_error.
    void ensure_started();
    [[nodiscard]] bool is_started() const { return started_; }

    /// Lets the queue run empty, and ends the thread.
    void shut_down();

    void add_roots_to(Marker& marker);

    /// Queues the unmarked objects that owe a destructor in the regions for which `wanted(index)`
    /// holds, and adds them to `marker` unless it is null. Returns their size.
    template <class Wanted>
    std::size_t discover(Marker* marker, Wanted&& wanted) {
        std::size_t bytes = 0;
        for (std::size_t index = 0; started_ && index < memory_.regions.high_water(); ++index) {
            bytes += wanted(index) ? discover_in(index, marker) : 0;
        }
        return bytes;
    }

    std::size_t discover_in(std::size_t region, Marker* marker);

    /// Lets the thread start on what discover() queued. Call it once that is marked.
    void release();

    /// Waits for what has been released so far. If `impatient`, it gives up once a destructor takes
    /// long, since that may need a lock which the caller holds. The caller is suspended.
    void wait(bool impatient);

    /// How many objects have ever been queued, and how many of those are done.
    [[nodiscard]] std::uint64_t queued_count() const { return released_; }
    [[nodiscard]] std::uint64_t finished_count() const { return finished_; }

private:
    void serve();

    HeapMemory& memory_;
    Threads& threads_;
    std::once_flag start_;
    std::atomic<bool> started_{false};

    MappedVector<Object> discovered_;

    std::mutex lock_;
    std::condition_variable changed_;
    MappedVector<Object> queue_; ///< those from `next_` on are still owed
    std::size_t next_ = 0;
    std::atomic<std::uint64_t> released_{0};
    std::atomic<std::uint64_t> finished_{0};
    bool ending_ = false;
    std::thread::id own_id_;
    std::jthread thread_;
};

} // namespace tenure::detail
