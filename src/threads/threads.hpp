#pragma once

#include "config/config.hpp"
#include "os/malloc_rule.hpp"
#include "os/signals.hpp"
#include "threads/mutator.hpp"
#include "threads/signal_turn.hpp"

#include <functional>
#include <memory>
#include <mutex>
#include <optional>

namespace tenure {
class Heap;
} // namespace tenure

namespace tenure::detail {

/// Work that is done once for each mutator, by its owner. It may run in a signal handler.
class Checkpoint {
public:
    virtual void run(Mutator& mutator) noexcept = 0;

    /// Whether run() reads the snapshot.
    [[nodiscard]] virtual bool needs_stacks() const { return false; }

    virtual ~Checkpoint() = default;
};

/// The threads that use one heap, and the two ways to get their attention.
///
/// Both advance an epoch and trip each running thread's masks, so that it checks in at its next
/// barrier or allocation; one that does not is signalled. The caller is not a running mutator of
/// this heap, and only one call is in progress at a time.
class Threads {
public:
    using Factory = std::function<std::unique_ptr<Mutator>(Threads&)>;

    /// The heap's reference to its Threads. Each lasting attachment has one too.
    struct DropReference {
        void operator()(Threads* threads) const { threads->drop_reference(); }
    };
    using Owner = std::unique_ptr<Threads, DropReference>;

    Threads(Span heap, const Config& config, Factory factory);
    Threads(const Threads&) = delete;
    Threads& operator=(const Threads&) = delete;

    /// Returns once the caller owns every mutator, each with a current snapshot. Until resume_all()
    /// it must not call malloc, stdio or anything else whose lock a stopped thread may hold.
    void stop_all();
    void resume_all();

    /// Just after a handshake, which has checked that the dozing threads still sleep: the next
    /// pause does not check again, which takes two system calls for each. It may then go by a
    /// snapshot from before a thread woke, as any handshake may: see "System calls" in
    /// docs/hosting.md.
    void trust_dozers_in_next_pause() { trusts_dozers_ = true; }

    /// Has each mutator run `checkpoint`, adopt `masks` and go on, without waiting for the others.
    void handshake(Checkpoint& checkpoint, Masks masks);

    /// The same for work that needs no stack, with the masks as they are.
    void handshake(void (*work)(Mutator&));

    /// For a fork: has each mutator run `work`, and then wait at its next poll until the fork ends.
    void freeze(ForkPlan& plan, void (*work)(Mutator&));
    void prepare_fork(ForkPlan& plan);

    /// For a running mutator: waits until the current handshake, if any, has tripped the masks of
    /// every thread. That depends on the collector alone, not on any thread's answer.
    void wait_until_all_tripped() const;

    /// Whether a handshake would not have to wait for a thread to poll. Only a hint.
    [[nodiscard]] bool can_stop_promptly() const;

    /// The longest that one mutator has spent in a handshake since the last call.
    Duration take_longest_checkpoint() { return longest_checkpoint_.exchange({}); }

    /// The caller has stopped all threads, or none has attached yet.
    void set_masks(Masks masks);
    [[nodiscard]] Masks masks() const { return masks_; }

    /// Visits every record, also those that no thread is using.
    template <class Visit>
    void for_each(Visit visit) const {
        for (Mutator* mutator = head_.load(); mutator != nullptr; mutator = mutator->next_) {
            visit(*mutator);
        }
    }

    [[nodiscard]] unsigned attached_count() const { return scoped_count() + lasting_count(); }
    [[nodiscard]] unsigned scoped_count() const { return scoped_; }
    [[nodiscard]] unsigned lasting_count() const { return references_ - 1; }

    /// In the heap's last pause. The threads that are still attached are idle, and cannot be made
    /// to detach. Their masks stay tripped from now on, and each lets go of its record by itself
    /// later.
    void outlive_heap() { calls_.heap_has_ended = true; }

    /// The heap lasts while its Heap object does, or a thread of the program is in an Attach. Each
    /// of them is a holder, and the last to let go calls `end_heap`.
    [[nodiscard]] unsigned holder_count() const { return holders_.load(); }
    void let_go();
    std::function<void()> end_heap;

    /// Null once it is being destroyed.
    std::atomic<Heap*> heap_object{nullptr};

    SideStacks side_stacks;

    [[nodiscard]] bool uses_signal() const { return signal_.has_value(); }

    /// From the start of stop_all() to resume_all().
    [[nodiscard]] bool is_stopping() const { return stopping_.load() != 0; }

private:
    friend class Mutator;
    friend class Attachments;

    /// What is done about a running thread that has not answered. Each includes those before it.
    enum class Urgency { trip, signal, insist, complain };

    ~Threads();
    void drop_reference();

    Mutator& acquire_record(bool holds_heap);
    void take_record(Mutator& mutator, bool holds_heap);
    void take_hold(Mutator& mutator);
    void make_lasting(Mutator& mutator);
    /// These return whether the thread was the heap's last holder. If so, the caller must call
    /// end().
    [[nodiscard]] bool release_hold(Mutator& mutator);
    [[nodiscard]] bool release_record(Mutator& mutator);
    void end() { std::exchange(end_heap, {})(); }

    void await_answers();
    /// With every record claimed: hands back the records of dozing threads that have woken, so that
    /// they must answer again. Returns whether there were any.
    bool recall_woken_dozers();
    [[nodiscard]] bool must_wake(Mutator& dozer) const;
    [[nodiscard]] Urgency urgency_between(Duration before, Duration after) const;
    /// Contacts a running thread, or claims a suspended one's record and answers for it.
    void pursue(Mutator& mutator, Urgency urgency);
    /// Trips a running thread's masks and may signal it. Returns false if it is not running.
    bool contact(Mutator& mutator, Urgency urgency);
    /// Signals threads of `unsignalled_` until none is left. `caller` is its own record, or null.
    void pass_on_signals(const Mutator* caller);
    void begin_request(Checkpoint* checkpoint, Masks masks);
    void complain_of(const Mutator& mutator) const;
    void answer(Mutator& mutator, Instant start);
    void note_progress();
    void wait_while_stopped() const;

    const Span heap_;
    const bool barriers_always_slow_;
    const Duration patience_;
    const Factory factory_;
    std::optional<os::StopSignal> signal_;
    /// Held from the start of a pause or a handshake to its end, if the heap uses a signal.
    std::optional<SignalTurn> turn_;
    std::optional<os::MallocBan> malloc_ban_; ///< on the thread that runs the pause

    /// Orders a new record against the start of a handshake: it is asked, or it starts up to date.
    /// A thread that reuses a record does not take it.
    std::mutex membership_;
    /// Records are reused and never unlinked, so the list is read without the lock.
    std::atomic<Mutator*> head_{nullptr};
    Mutator* asked_ = nullptr;        ///< the head when the current handshake began
    std::atomic<unsigned> scoped_{0}; ///< the attachments that are not lasting
    std::atomic<unsigned> references_{1};
    std::atomic<unsigned> holders_{1};
    std::atomic<bool> heap_object_holds_{true};
    /// The rest of the list, in a pause's first round of signals. Each thread that the signal stops
    /// helps to send them, so that they spread as through a tree.
    std::atomic<Mutator*> unsignalled_{nullptr};

    Masks masks_;
    bool trusts_dozers_ = false;
    Checkpoint* checkpoint_ = nullptr;
    std::atomic<Duration> longest_checkpoint_{};
    std::atomic<std::uint32_t> tripped_epoch_{0};
    os::FutexWord stopping_{0};
    os::FutexWord progress_{0}; ///< bumped by each answer, to wake the thread that awaits them
    std::atomic<bool> awaits_progress_{false};
    ThreadCalls calls_;
};

} // namespace tenure::detail
