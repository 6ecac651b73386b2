#pragma once

#include "object/slot.hpp"
#include "os/futex.hpp"
#include "os/rules.hpp"
#include "os/sleep_watch.hpp"
#include "threads/side_stacks.hpp"
#include "threads/stack_snapshot.hpp"

#include <sys/types.h>

namespace tenure::detail {

class Threads;

/// What every slow path reads, to see whether its thread is wanted.
struct alignas(cache_line_bytes) ThreadCalls {
    os::FutexWord epoch{0};
    os::FutexWord frozen{0}; ///< during a fork: threads that poll wait until it ends
    std::atomic<bool> heap_has_ended{false};
};

/// What a thread's open scopes ask of its barriers.
struct ScopeWatch {
    // Each is 0 or all ones, and is added to a mask.
    Word stores = 0;
    Word initialisers = 0;

    /// From here to the top of the TLAB, all objects belong to the innermost scope. So a store into
    /// one of them lets nothing escape.
    Address private_start = ~Address{0};
};

/// Where the frames of the calling thread's own stack end, or 0 until it has opened a scope. Scopes
/// search no further.
constinit inline thread_local Address own_frames_end __attribute__((tls_model("initial-exec"))) = 0;

class RealTimeMemory;

/// Null unless the calling thread is inside a RealTime. Its Mutator is suspended meanwhile.
constinit inline thread_local RealTimeMemory* own_real_time_memory
    __attribute__((tls_model("initial-exec"))) = nullptr;

/// One thread's attachment to one heap.
///
/// Its state has one owner at a time. While the thread runs, that is the thread itself, which
/// answers handshakes in a slow path or in the stop signal's handler. While it is suspended, a
/// collector may claim the record and answer for it. Unless noted, the member functions are for the
/// thread itself, with `busy` set.
///
/// A thread that the signal finds in a system call is left *dozing*: it gives up its record as if
/// it were suspended, and returns from the handler with its masks tripped. A collector that finds
/// it still asleep in that call uses the last snapshot, and sends no signal. That is right for
/// every collector, even if the thread wakes in the middle of a pause or a handshake:
///
/// - No load, store or allocation was in flight, and each new one takes the slow path, where the
///   thread first takes its record back. So it gets no pointer from the heap, and stores none.
/// - It may move its plain pointers about and use them, as in a Blocking scope: the snapshot is a
///   copy, and pins all their objects.
///
/// A thread that has woken is signalled again, so its dead pointers keep nothing. One that is
/// straight back in the same call, as in a retry loop, cannot be told from one that slept on.
class Mutator {
public:
    explicit Mutator(Threads& threads);
    virtual ~Mutator() = default;
    Mutator(const Mutator&) = delete;
    Mutator& operator=(const Mutator&) = delete;

    /// The calling thread's innermost attachment, which may be suspended, or null.
    static Mutator* current() { return innermost; }

    [[nodiscard]] Threads& threads() const { return threads_; }
    /// Whether the thread may not use the heap through this record.
    [[nodiscard]] bool is_suspended() const { return suspended_ || has_outlived_heap(); }
    /// Whether the attachment lasts until the thread ends.
    [[nodiscard]] bool is_lasting() const { return lasting_; }
    /// Only a lasting attachment can. Then nothing but the record and its Threads is left.
    [[nodiscard]] bool has_outlived_heap() const { return calls_.heap_has_ended; }
    /// The stack that the thread should be on, down to the caller's frame at least.
    [[nodiscard]] Span stack() const;
    [[nodiscard]] bool is_on_fiber() const { return fiber_ != nullptr; }
    [[nodiscard]] pid_t thread_id() const { return id_; }
    /// Changes with each pause and handshake.
    [[nodiscard]] std::uint32_t answered_epoch() const { return answered_; }

    /// Answers the pending handshake, and says whether there was one. If it returns false, no word
    /// that the thread read before the call has a colour newer than `masks`.
    bool poll() {
        TENURE_RULE(read_field(thread_block.busy), "a thread polls only while Uninterrupted");
        if (!dozing_ && !is_asked() && calls_.frozen == 0) [[likely]] {
            return false;
        }
        check_in(nullptr);
        return true;
    }

    /// Makes sure that the thread owns its record, and so that no pause is in progress. `busy`
    /// alone does not: the thread may have been dozing.
    void stop_dozing() {
        if (dozing_) [[unlikely]] {
            wake();
        }
    }

    /// Zeroes `bytes` of the dead frames below the caller's, and the scratch registers.
    void scrub_dead_frames(std::size_t bytes) const;

    /// Lets the inline paths run again, with the current `masks` and `window`.
    void reopen_fast_paths() {
        if (read_field(thread_block.store_bad) != (masks.store_bad | watch.stores) ||
            read_field(thread_block.initialise_bad) != (masks.load_bad | watch.initialisers) ||
            read_field(thread_block.root_bad) != (masks.store_bad | colour::lent) ||
            read_field(thread_block.load_bad) != masks.load_bad ||
            read_field(thread_block.limit) != window.end) [[unlikely]] {
            open_fast_paths();
        }
    }

    // Two cheap ways to set `watch.stores` and its mask, while the masks are not tripped.

    /// Setting all bits undoes no collector's tripping.
    void begin_watching_stores() {
        watch.stores = tripped_mask;
        write_field(thread_block.store_bad, tripped_mask);
    }

    /// See open_fast_paths() for the check.
    void end_watching_stores() {
        watch.stores = 0;
        __atomic_exchange_n(&thread_block.store_bad, masks.store_bad, __ATOMIC_SEQ_CST);
        if (is_asked()) [[unlikely]] {
            trip(thread_block);
        }
    }

    /// Lets collections go on without this thread until resume().
    void suspend(bool scan_stack = true);
    void resume();

    /// Makes sure that no stop signal is still on its way to this suspended thread.
    void absorb_signal();

    // For a switch of stacks, in this order. The first two are called without `busy`, and may
    // throw.

    /// Copies the words of the stack that the thread is on into the record that it returns.
    SideStack& copy_running_stack();
    SideStack& own_side_stack();

    /// Puts the copied stack to sleep. The signal is declined until the thread is on `next`.
    void enter(SideStack& next);

    /// Leaves the objects of the thread's open scopes to the collector.
    virtual void abandon_scopes() {}

    /// For a thread that uses its objects where this record's barriers do not see it: through
    /// another attachment, or while it is suspended. It sets `were_scopes_bypassed` in all of its
    /// records, or only in those of one heap.
    static void bypass_scopes(const Threads* heap = nullptr) {
        for (Mutator* own = innermost; own != nullptr; own = own->outer_) {
            own->were_scopes_bypassed |=
                own->suspended_ && (heap == nullptr || heap == &own->threads_);
        }
    }

    /// The thread has put `pointer` in the table of pins.
    virtual void note_pin(Address /*pointer*/) {}

    Masks masks;
    ScopeWatch watch;
    bool were_scopes_bypassed = false; ///< used by the thread alone
    /// The part of the TLAB that is open to inline allocation. While the thread runs, the start is
    /// in its ThreadBlock.
    Span window;
    NurseryWindow nursery_window;
    StackSnapshot snapshot;

protected:
    /// In a forked child: drops what points into the stack of a thread that was left behind.
    virtual void forget_thread() {}

private:
    friend class Threads;
    friend class Attachments;

    enum class Status : std::uint32_t {
        running,   ///< the thread owns the record
        contacted, ///< the same, and it may not detach: another is using its ThreadBlock or its id
        suspended, ///< nobody owns the record
        claimed,   ///< a collector owns the record
    };

    static void on_stop_signal(const os::Interruption& interruption);
    /// Trips the masks in `block`, so that its thread's next barrier or allocation takes the slow
    /// path.
    static void trip(ThreadBlock& block);

    [[nodiscard]] bool is_asked() const { return calls_.epoch.load() != answered_.load(); }
    [[nodiscard]] bool is_only_lasting() const { return lasting_ && depth_ == 1; }
    [[nodiscard]] const Span* fiber_span() const {
        return fiber_ != nullptr ? &fiber_->span : nullptr;
    }
    [[nodiscard]] Span stack_around(Address address) const;
    [[nodiscard]] bool can_stop_at(const os::Interruption& interruption) const;
    void check_in(const os::Interruption* interruption);
    void take_snapshot(const os::Interruption* interruption);
    void doze(const os::SystemCall& call);
    void wake();
    void open_fast_paths();
    void close_fast_paths();
    void restore_block();
    void give_up_ownership();
    void take_ownership(bool waits_for_fork = true);
    void note_fork();

    static constinit inline thread_local Mutator* innermost
        __attribute__((tls_model("initial-exec"))) = nullptr;

    Threads& threads_;
    const ThreadCalls& calls_;
    std::atomic<Status> status_{Status::suspended};
    std::atomic<std::uint32_t> answered_{0};
    std::atomic<bool> signalled_{false};

    // Written by the thread before it takes ownership.
    ThreadBlock* block_ = nullptr;
    pid_t id_ = 0;

    // Written by the thread while it owns the record, and used by a collector that has claimed it.
    bool dozing_ = false;
    os::SleepWatch sleep_;

    // Used by the thread alone.
    bool suspended_ = true;
    SideStack* own_side_stack_ = nullptr;
    SideStack* fiber_ = nullptr; ///< null on the thread's own stack
    /// The words that the running stack had when it last went to sleep. A signal may come in the
    /// middle of the switch to it, before its registers are restored, so these stay in the
    /// snapshot.
    std::span<const Address> carried_;
    StackSnapshot leaving_;
    unsigned depth_ = 0;
    Mutator* outer_ = nullptr;
    bool resumes_outer_ = false;
    bool holds_heap_ = false;
    bool lasting_ = false; ///< which counts as one in `depth_`
    /// It is lasting, but a scope made it, at whose end the thread returns to `outer_`.
    bool interrupts_outer_ = false;

    Mutator* next_ = nullptr;         ///< constant once the record is listed
    std::atomic<bool> in_use_{false}; ///< whoever sets it has the record for its thread
};

/// An Uninterrupted scope for code that relies on no pause of the thread's heap being in progress.
class BetweenPauses {
public:
    BetweenPauses() {
        if (Mutator* const mutator = Mutator::current()) {
            mutator->stop_dozing();
        }
    }

private:
    Uninterrupted uninterrupted_;
};

} // namespace tenure::detail
