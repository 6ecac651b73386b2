#pragma once

#include "barriers/slow_path.hpp"
#include "runtime/idle_collector.hpp"
#include "strings/text_table.hpp"
#include "threads/turn_lock.hpp"

namespace tenure::detail {

/// The memory that a heap's objects own outside it. An ExternalMemory may outlive the heap.
struct ExternalAccount {
    static constexpr std::size_t least_growth = 64 * mib;

    std::atomic<std::size_t> bytes{0};
    std::atomic<std::size_t> limit{least_growth};
    TurnLock collecting;
};

/// The work on references and strings that mutators do for a heap, and the thread that does it in
/// the background. Unless noted, the caller is a running mutator.
class HeapServices {
public:
    explicit HeapServices(HeapCore& core);

    /// The caller is not a running mutator.
    ~HeapServices();
    HeapServices(const HeapServices&) = delete;
    HeapServices& operator=(const HeapServices&) = delete;

    static HeapServices& current(const char* action) { return of(running_thread(action)); }
    static HeapServices& of(HeapThread& thread);

    /// Throws std::system_error.
    void start_thread();

    /// The caller is not a running mutator.
    void stop_thread();

    // For a fork. The caller is not a running mutator.
    void hold_tables(ForkPlan& plan);
    void prepare_fork(ForkPlan& plan);

    /// Adds the pending references to their queues, and returns the lock of all queues.
    [[nodiscard]] std::unique_lock<PatientMutex> deliver_references();

    /// Has every thread that waits on a queue, and the background thread, look again.
    void wake_waiters();

    static constexpr std::size_t least_metaspace_threshold = 16 * mib;

    /// When the types that were defined at run time take this much, the heap is collected.
    std::atomic<std::size_t> metaspace_threshold{least_metaspace_threshold};
    TextTable interned;
    IdleCollector idle;
    std::once_flag out_of_memory_dump;
    const std::shared_ptr<ExternalAccount> external = std::make_shared<ExternalAccount>();

private:
    static Cell* take_from(CellOutbox& outbox);

    void serve();
    void deduplicate_strings();

    HeapCore& core_;
    TextTable shared_bytes_;
    PatientMutex queues_lock_;
    std::atomic<bool> ending_{false};
    os::Thread thread_{"tenure-refs", [this] { serve(); }};
};

/// Every attachment to a Heap is one of these, so that the API finds the services from the thread.
class ServedThread final : public HeapThread {
public:
    ServedThread(HeapCore& heap, HeapServices& own)
        : HeapThread{heap.threads, heap}, services{own} {}

    HeapServices& services;
};

inline HeapServices& HeapServices::of(HeapThread& thread) {
    return static_cast<ServedThread&>(thread).services;
}

} // namespace tenure::detail
