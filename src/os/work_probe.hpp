// Reports of what the collector's threads are doing, from which bench_scaling finds the work that
// cannot be shared. Unless the build defines TENURE_PROBE_WORK, they compile to nothing.
#pragma once

#include "os/clock.hpp"

#include <atomic>
#include <string_view>

namespace tenure::detail {

#ifdef TENURE_PROBE_WORK
inline constexpr bool probes_work = true;
#else
inline constexpr bool probes_work = false;
#endif

/// Each call comes from the thread that it is about, perhaps in a pause or a signal handler.
class WorkProbe {
public:
    /// The thread does the collector's work in between, even if it is one of the program's.
    virtual void begin_collecting() = 0;
    virtual void end_collecting() = 0;

    /// The thread only waits for others in between. Such stretches may nest.
    virtual void begin_waiting() = 0;
    virtual void end_waiting() = 0;

    /// The thread has offered a task to a pool of several workers, from the function named.
    virtual void begin_task(const void* pool, const char* function) = 0;
    virtual void end_task(const void* pool) = 0;

    /// The thread is one of the workers inside the pool's task.
    virtual void join_task(const void* pool) = 0;
    virtual void leave_task() = 0;

    /// What the worker does next, another worker could have taken instead.
    virtual void end_piece() = 0;

    /// A phase may begin or end here.
    virtual void mark_boundary() = 0;

    /// Each names what the thread did between two boundaries. The text is never freed.
    virtual void name_phase(std::string_view name, Instant start, Instant end) = 0;
    virtual void name_step(std::string_view name, Duration length) = 0;

    /// For a lock that is not a pthread's: the benchmark sees those by itself.
    virtual void count_lock(const void* lock) = 0;

    static inline std::atomic<WorkProbe*> installed{nullptr};

protected:
    ~WorkProbe() = default;
};

/// Calls a function of the installed probe, as in `probe<&WorkProbe::end_piece>()`.
template <auto Function, class... Arguments>
__attribute__((always_inline)) inline void probe([[maybe_unused]] Arguments... arguments) {
    if constexpr (probes_work) {
        if (WorkProbe* const installed = WorkProbe::installed) {
            (installed->*Function)(arguments...);
        }
    }
}

template <auto Begin, auto End>
class ProbedScope {
public:
    ProbedScope() { probe<Begin>(); }
    ~ProbedScope() { probe<End>(); }
    ProbedScope(const ProbedScope&) = delete;
    ProbedScope& operator=(const ProbedScope&) = delete;
};

using ProbedCollecting = ProbedScope<&WorkProbe::begin_collecting, &WorkProbe::end_collecting>;
using ProbedWaiting = ProbedScope<&WorkProbe::begin_waiting, &WorkProbe::end_waiting>;

} // namespace tenure::detail
