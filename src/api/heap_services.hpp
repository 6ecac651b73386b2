#pragma once

#include "api/slow_path.hpp"
#include "api/text_table.hpp"
#include "threads/turn_lock.hpp"

#include <thread>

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
    explicit HeapServices(GarbageCollector& collector);

    /// The caller is not a running mutator.
    ~HeapServices();
    HeapServices(const HeapServices&) = delete;
    HeapServices& operator=(const HeapServices&) = delete;

    static HeapServices& current(const char* action) {
        return *running_thread(action).collector.services;
    }

    /// Throws std::system_error.
    void start_thread();

    /// The caller is not a running mutator.
    void stop_thread();

    /// Adds the pending references to their queues, and returns the lock of all queues.
    [[nodiscard]] std::unique_lock<std::mutex> deliver_references();

    /// Has every thread that waits on a queue, and the background thread, look again.
    void wake_waiters();

    static constexpr std::size_t least_metaspace_threshold = 16 * mib;

    /// When the types that were defined at run time take this much, the heap is collected.
    std::atomic<std::size_t> metaspace_threshold{least_metaspace_threshold};
    TextTable interned;
    std::once_flag out_of_memory_dump;
    const std::shared_ptr<ExternalAccount> external = std::make_shared<ExternalAccount>();

private:
    static Cell* take_from(CellOutbox& outbox);

    void serve();
    void deduplicate_strings();

    GarbageCollector& collector_;
    TextTable shared_bytes_;
    std::mutex queues_lock_; ///< a stopped thread may hold it, so no collector takes it

    std::once_flag start_;
    std::atomic<bool> started_{false};
    std::atomic<bool> ending_{false};
    std::jthread thread_;
};

} // namespace tenure::detail
