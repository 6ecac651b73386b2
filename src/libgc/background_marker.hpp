#pragma once

#include "libgc/dirty_pages.hpp"
#include "libgc/marker.hpp"
#include "threads/worker_pool.hpp"

#include <deque>

namespace tenure::detail::libgc {

/// The threads that mark while the program runs. They never stop the program, and call none of its
/// code. The caller of each member has the heap's lock.
class BackgroundMarker {
public:
    /// Throws std::system_error.
    BackgroundMarker(const ArenaView& arena, GreyPool& pool, ProcedureCalls& procedures,
                     DirtyPages& dirty, unsigned threads);

    /// Has them mark what is grey, and then what has been written meanwhile, in rounds. They come
    /// to rest when another round would not make the next pause much shorter.
    void mark();
    void unprotect();
    /// Interrupts them, and waits. What they have not done is back in the pool.
    void bring_to_rest();

    [[nodiscard]] bool is_resting() const { return job_ == rest; }
    /// Whether the pool has been drained once since mark().
    [[nodiscard]] bool is_precleaning() const { return is_precleaning_; }

    // While they rest.
    std::deque<Marker>& markers() { return markers_; }
    Duration take_busy_time() { return std::exchange(busy_, {}); }

private:
    enum Job : std::uint32_t { rest, marking, unprotecting };

    void begin(Job job);
    [[noreturn]] void serve();
    void mark_in_rounds();
    bool mark_round();

    GreyPool& pool_;
    DirtyPages& dirty_;
    std::deque<Marker> markers_;
    WorkerPool workers_;
    os::FutexWord job_{rest};
    std::atomic<bool> must_rest_{false};
    std::atomic<bool> is_precleaning_{false};
    Duration busy_{};
    os::Placement placement_;
    os::Thread thread_{"tenure-mark", [this] { serve(); }};
};

} // namespace tenure::detail::libgc
