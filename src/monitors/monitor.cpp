#include "monitors/monitor.hpp"

#include "monitors/wait_queue.hpp"
#include "os/clean_stack.hpp"
#include "os/machine.hpp"
#include "threads/attachments.hpp"

#include <tenure/detail/hashing.hpp>

#include <algorithm>
#include <array>
#include <mutex>

namespace tenure::detail {
namespace {

// The bounds of adaptive spinning, in spin hints. The upper one is about what parking and waking
// would cost.
constexpr unsigned least_spin = 16;
constexpr unsigned most_spin = 512;

/// The queues of the inflated monitors whose objects' addresses hash to this bucket.
struct alignas(cache_line_bytes) MonitorBucket {
    std::mutex mutex;
    WaitQueue entering;
    WaitQueue waiting;
    std::atomic<std::size_t> waiting_count{0};
    std::atomic<unsigned> extra_spin{0};
};

constinit std::array<MonitorBucket, 256> monitor_buckets;

/// Read at the first contention. A guarded static would stay locked in a child forked just then.
constinit std::atomic<unsigned> processors_for_spinning{0};

MonitorBucket& bucket_of(Object object) {
    return monitor_buckets[mix(object.address()) % monitor_buckets.size()];
}

/// All heaps share the buckets, so no thread is stopped while it holds one.
class BucketLock {
public:
    explicit BucketLock(MonitorBucket& bucket) : lock_{bucket.mutex} {}

private:
    Uninterrupted uninterrupted_;
    std::lock_guard<std::mutex> lock_;
};

/// Says whether the thread was woken before `deadline`.
bool park(const Waiter& waiter, Instant deadline = Instant::max()) {
    const Suspension suspension;
    while (waiter.woken == 0) {
        if (deadline == Instant::max()) {
            os::wait_while_equal(waiter.woken, 0);
        } else if (const Instant now = Clock::now(); now < deadline) {
            os::wait_while_equal(waiter.woken, 0, deadline - now);
        } else {
            return false;
        }
    }
    return true;
}

void park_until_woken(const Waiter* waiter) { park(*waiter); }

/// What a thread that was woken must set when it gets the lock, so that the next is woken too.
std::uint64_t flags_owed_by(const Waiter& waiter) {
    return waiter.others_remain ? Header::inflated_bit : 0;
}

} // namespace

void Monitor::forget_waiters() { std::construct_at(&monitor_buckets); }

void Monitor::contend(std::uint64_t flags) const {
    while (!spin(flags)) {
        Waiter waiter{object_};
        if (inflate(waiter)) {
            os::call_on_clean_stack<park_until_woken>(&waiter);
            flags = flags_owed_by(waiter);
        }
    }
}

// Spins longer where spinning has paid off, and less where it has not.
bool Monitor::spin(std::uint64_t flags) const {
    if (try_enter(flags)) {
        return true;
    }
    std::atomic<unsigned>& extra_spin = bucket_of(object_).extra_spin;
    const unsigned extra = extra_spin;
    if (processors_for_spinning == 0) {
        processors_for_spinning = os::available_processors();
    }
    const unsigned limit = processors_for_spinning > 1 ? least_spin + extra : 0;
    bool entered = false;
    // Each look takes the header's cache line from the owner, so the looks get rarer.
    for (unsigned spent = 0, gap = least_spin; spent < limit && !entered; spent += gap, gap *= 2) {
        for (unsigned i = 0; i < gap; ++i) {
            os::spin_hint();
        }
        entered = try_enter(flags);
    }
    const unsigned next = entered ? std::min(extra + 2 * least_spin, most_spin) : extra / 2;
    if (next != extra) {
        extra_spin = next;
    }
    return entered;
}

// Fails if the lock is free. Whoever clears the bit takes the bucket next, and finds the waiter.
bool Monitor::inflate(Waiter& waiter) const {
    MonitorBucket& bucket = bucket_of(object_);
    const BucketLock lock{bucket};
    for (Header header = object_.header(); header.is_locked();) {
        if (object_.replace_header(header, Header{header.bits | Header::inflated_bit})) {
            bucket.entering.push(waiter);
            return true;
        }
    }
    return false;
}

void Monitor::wake_one() const {
    MonitorBucket& bucket = bucket_of(object_);
    os::FutexWord* woken = nullptr;
    {
        const BucketLock lock{bucket};
        Waiter* const waiter = bucket.entering.pop(object_);
        if (waiter == nullptr) {
            return;
        }
        waiter->others_remain = bucket.entering.has(object_);
        woken = &waiter->woken;
    }
    *woken = 1;
    // The waiter may be gone by now. At worst, another wait at the same address ends early.
    os::wake_all(*woken);
}

bool Monitor::wait(Instant deadline) const {
    MonitorBucket& bucket = bucket_of(object_);
    Waiter waiter{object_};
    {
        const BucketLock lock{bucket};
        bucket.waiting.push(waiter);
        ++bucket.waiting_count;
    }
    exit();

    bool notified = park(waiter, deadline);
    if (!notified) {
        {
            const BucketLock lock{bucket};
            notified = !bucket.waiting.remove(waiter);
            bucket.waiting_count -= notified ? 0 : 1;
        }
        if (notified) {
            park(waiter); // it is in the queue for the lock
        }
    }
    contend(flags_owed_by(waiter));
    return notified;
}

void Monitor::notify(std::size_t count) const {
    MonitorBucket& bucket = bucket_of(object_);
    // A waiter counts itself before it gives up the lock that the caller now holds.
    if (bucket.waiting_count == 0) {
        return;
    }
    const BucketLock lock{bucket};
    for (; count > 0; --count) {
        Waiter* const waiter = bucket.waiting.pop(object_);
        if (waiter == nullptr) {
            return;
        }
        --bucket.waiting_count;
        bucket.entering.push(*waiter);
        object_.set_flag(Header::inflated_bit);
    }
}

} // namespace tenure::detail
