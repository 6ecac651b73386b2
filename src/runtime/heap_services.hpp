#pragma once

#include "barriers/slow_path.hpp"
#include "leaks/inner_root_watch.hpp"
#include "runtime/admission.hpp"
#include "runtime/heap_profiler.hpp"
#include "runtime/idle_collector.hpp"
#include "runtime/immortal_roots.hpp"
#include "runtime/native_memory.hpp"
#include "runtime/reference_queues.hpp"
#include "runtime/sample_points.hpp"
#include "strings/text_table.hpp"

namespace tenure::detail {

/// The parts of a heap that run as mutators, with barriers, and so cannot be in HeapCore: the
/// intern table, the reference queues, string deduplication, the profiler, and the watches on
/// idleness and native memory. One background thread delivers references and deduplicates. Unless
/// noted, the caller is a running mutator.
class HeapServices {
public:
    explicit HeapServices(HeapCore& core);

    /// The caller is not a running mutator.
    ~HeapServices();
    HeapServices(const HeapServices&) = delete;
    HeapServices& operator=(const HeapServices&) = delete;

    static HeapServices& current(const char* action) { return of(running_thread(action)); }
    static HeapServices& of(HeapThread& thread);

    /// Before `thread` makes an object of `bytes` with a destructor, or registers a finalizer. It
    /// may collect, or wait briefly for the finalizer thread. Throws std::system_error.
    static void admit_finalizable(HeapThread& thread, std::size_t bytes);

    /// How many more the thread may make without that call.
    static std::uint32_t take_admissions(HeapThread& thread);

    /// Throws std::system_error.
    void start_thread();

    /// The caller is not a running mutator.
    void stop_thread();

    // For a fork. The caller is not a running mutator.
    void hold_tables(ForkPlan& plan);
    void prepare_fork(ForkPlan& plan);

    /// Has every thread that waits on a queue, and the background thread, look again.
    void wake_waiters();

    static constexpr std::size_t least_metaspace_threshold = 16 * mib;

    /// When the types that were defined at run time take this much, the heap is collected.
    std::atomic<std::size_t> metaspace_threshold{least_metaspace_threshold};
    TextTable interned;
    IdleCollector idle;
    std::once_flag out_of_memory_dump;
    NativeMemory native_memory;
    ReferenceQueues queues;
    InnerRootWatch inner_roots;
    ImmortalRoots immortals;
    const std::unique_ptr<HeapProfiler> profiler; ///< null without -XX:HeapProfilePath

private:
    void serve();
    void deduplicate_strings();
    void deduplicate(Cell* cell);

    HeapCore& core_;
    TextTable shared_bytes_;
    std::atomic<bool> ending_{false};
    os::Thread thread_{"tenure-refs", [this] { serve(); }};
};

/// Every attachment to a Heap is one of these, so that the API finds the services from the thread.
class ServedThread final : public HeapThread {
public:
    ServedThread(HeapCore& heap, HeapServices& own)
        : HeapThread{heap.threads, heap}, services{own} {}

    HeapServices& services;
    Admission admission;
    std::uint32_t unreported_owners = 0; ///< see NativeMemory::notice_owners()
    SamplePoints sample_points{buffers, core.config};
};

inline HeapServices& HeapServices::of(HeapThread& thread) {
    return static_cast<ServedThread&>(thread).services;
}

inline void HeapServices::admit_finalizable(HeapThread& thread, std::size_t bytes) {
    auto& served = static_cast<ServedThread&>(thread);
    if (!served.admission.try_take_one()) {
        NativeMemory& native_memory = served.services.native_memory;
        thread.core.finalizers.start();
        const std::uint32_t count = served.admission.renew(bytes, native_memory.report_interval());
        if (const Duration waited = thread.core.finalizers.admit(count); waited != Duration{}) {
            thread.core.recorder.count_delay(Activity::finalizer_wait, waited);
        }
        native_memory.notice_owners(count, served.unreported_owners);
    }
}

inline std::uint32_t HeapServices::take_admissions(HeapThread& thread) {
    return static_cast<ServedThread&>(thread).admission.take_all();
}

} // namespace tenure::detail
