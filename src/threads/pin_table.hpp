#pragma once

#include "os/futex.hpp"
#include "os/mapped_vector.hpp"
#include "os/work_probe.hpp"
#include "threads/fork_plan.hpp"

#include <tenure/pin.hpp>

#include <array>
#include <atomic>
#include <mutex>

namespace tenure::detail {

/// The addresses in the Pins that no stack scan would find. Collectors treat them as stack words.
///
/// There is one table for all heaps, because such a Pin may be made by a thread that is attached to
/// none, and may outlive its heap. It is sharded, so that threads seldom meet at a lock.
///
/// A thread may copy a pinned address to its stack just after that was scanned, and then end the
/// Pin before the collector has read the table. So an entry that is removed during a *gathering*
/// stays visible until every gathering has ended.
class PinTable {
public:
    static PinTable& of_process();

    /// The caller of these two is not Uninterrupted.
    PinTicket add(Address address);
    void remove(PinTicket ticket);

    /// Before the threads are asked for their stacks. Gatherings may nest and overlap.
    void begin_gathering() { ++gatherings_; }
    void end_gathering();

    /// Calls `add(words)` for each shard. Some words are no addresses, or are of another heap.
    template <class Add>
    void gather(Add&& add) {
        begin_gathering();
        for (Shard& shard : shards_) {
            if (shard.is_used) {
                const std::lock_guard lock{shard.lock};
                add(std::span<const Address>{shard.words});
            }
        }
        end_gathering();
    }

    void prepare_fork(ForkPlan& plan);

private:
    static constexpr std::size_t shard_count = 32;

    /// Not a std::mutex: a fork holds them all, and ThreadSanitizer allows a thread only 64 of
    /// those.
    class ShardLock {
    public:
        void lock() {
            for (os::Backoff backoff; held_.exchange(true);) {
                backoff.wait();
            }
            probe<&WorkProbe::count_lock>(this);
        }
        // Release pairs with the exchange in lock().
        void unlock() { held_.store(false, std::memory_order_release); }

    private:
        std::atomic<bool> held_{false};
    };

    /// A thread of the program holds the lock only while Uninterrupted, so a pause can take it.
    struct alignas(cache_line_bytes) Shard {
        void free(std::size_t index);

        ShardLock lock;
        std::atomic<bool> is_used{false};
        MappedVector<Address> words; ///< a free entry holds the free list's next link
        std::size_t first_free = 0;  ///< an index plus one, or 0
        MappedVector<std::size_t> removed_while_gathering;
    };

    std::array<Shard, shard_count> shards_;
    std::atomic<unsigned> gatherings_{0};
    std::atomic<unsigned> threads_seen_{0};
};

} // namespace tenure::detail
