#include "threads/threads.hpp"

#include "native/scanned_memory.hpp"
#include "native/thread_cache.hpp"
#include "os/fatal.hpp"
#include "os/relaxed.hpp"
#include "os/signals.hpp"
#include "threads/nested_stacks.hpp"

#include <unistd.h>

namespace tenure::detail {

using namespace std::chrono_literals;

Threads::Threads(Span heap, const Config& config, Factory factory)
    : heap_{heap}, barriers_always_slow_{config.check_refs},
      patience_{config.safepoint_timeout_millis * 1ms}, factory_{std::move(factory)} {
    NestedStacks::learn_signs();
    if (config.use_stop_signal) {
        const SignalTurn turn;
        signal_.emplace(static_cast<int>(config.stop_signal), Mutator::on_stop_signal);
    }
}

Threads::~Threads() {
    if (signal_) {
        const SignalTurn turn;
        signal_.reset();
    }
    for (Mutator* mutator = head_; mutator != nullptr;) {
        delete std::exchange(mutator, mutator->next_);
    }
}

void Threads::drop_reference() {
    if (--references_ == 0) {
        delete this;
    }
}

void Threads::take_record(Mutator& mutator, bool holds_heap) {
    ++scoped_;
    if (holds_heap) {
        take_hold(mutator);
    }
}

// A destructor may attach a thread while the heap ends. That thread must not end it a second time,
// so it becomes a holder only if there still is one.
void Threads::take_hold(Mutator& mutator) {
    if (mutator.holds_heap_) {
        return;
    }
    unsigned holders = holders_;
    while (holders != 0 && !holders_.compare_exchange_weak(holders, holders + 1)) {
    }
    mutator.holds_heap_ = holders != 0;
}

bool Threads::release_hold(Mutator& mutator) {
    return std::exchange(mutator.holds_heap_, false) && --holders_ == 0;
}

void Threads::make_lasting(Mutator& mutator) {
    mutator.lasting_ = true;
    ++references_;
    --scoped_;
}

Mutator& Threads::acquire_record(bool holds_heap) {
    for (Mutator* mutator = head_; mutator != nullptr; mutator = mutator->next_) {
        if (!mutator->in_use_ && !mutator->in_use_.exchange(true)) {
            take_record(*mutator, holds_heap);
            return *mutator;
        }
    }
    // Outside the lock, which a pause takes while a stopped thread may be inside malloc.
    Mutator* const fresh = (UnscannedScope{}, factory_(*this).release());
    fresh->in_use_ = true;
    take_record(*fresh, holds_heap);
    const std::lock_guard lock{membership_};
    fresh->masks = masks_;
    fresh->answered_ = calls_.epoch.load();
    fresh->next_ = head_;
    head_ = fresh;
    return *fresh;
}

// Once this thread has been counted out, another may end the heap, so nothing is touched after
// that.
bool Threads::release_record(Mutator& mutator) {
    const bool held_heap = std::exchange(mutator.holds_heap_, false);
    const bool was_scoped = !std::exchange(mutator.lasting_, false);
    mutator.fiber_ = nullptr;
    mutator.in_use_ = false;
    scoped_ -= was_scoped ? 1 : 0;
    return held_heap && --holders_ == 0;
}

void Threads::let_go() {
    heap_object_holds_ = false;
    if (--holders_ == 0) {
        end();
    }
}

void Threads::set_masks(Masks masks) {
    TENURE_RULE(is_stopping() || attached_count() == 0, "masks are set only while no thread runs");
    const std::lock_guard lock{membership_};
    masks_ = masks;
    for_each([&](Mutator& mutator) { mutator.masks = masks; });
}

void Threads::stop_all() {
    begin_request(nullptr, masks_);
    malloc_ban_.emplace();
    // A dozing thread that wakes during the pause may copy a pointer from a Pin that then ends.
    PinTable::of_process().begin_gathering();
    do {
        await_answers();
    } while (recall_woken_dozers());
}

// One that woke while scanned native memory was being read could take a pointer from the part that
// was yet to be read.
bool Threads::must_wake(Mutator& dozer) const {
    return (is_stopping() && ScannedMemory::is_in_use()) ||
           (!trusts_dozers_ && !dozer.sleep_.is_unbroken(dozer.id_));
}

// A thread that woke after its record was claimed may have been handed a pointer by one that was
// still running. If none has, there was an instant at which every snapshot was current.
bool Threads::recall_woken_dozers() {
    bool recalled = false;
    for (Mutator* mutator = asked_; mutator != nullptr; mutator = mutator->next_) {
        if (mutator->dozing_ && must_wake(*mutator)) {
            --mutator->answered_;
            mutator->status_ = Mutator::Status::running;
            recalled = true;
        }
    }
    if (recalled) {
        os::wake_all(stopping_);
    }
    return recalled;
}

void Threads::resume_all() {
    TENURE_RULE(is_stopping(), "only stopped threads are resumed");
    for (Mutator* mutator = asked_; mutator != nullptr; mutator = mutator->next_) {
        mutator->status_ = Mutator::Status::suspended;
    }
    PinTable::of_process().end_gathering();
    malloc_ban_.reset();
    trusts_dozers_ = false;
    stopping_ = 0;
    os::wake_all(stopping_);
    turn_.reset();
}

void Threads::handshake(Checkpoint& checkpoint, Masks masks) {
    begin_request(&checkpoint, masks);
    await_answers();
    turn_.reset();
}

void Threads::handshake(void (*work)(Mutator&)) {
    struct Call final : Checkpoint {
        void run(Mutator& mutator) noexcept override { work(mutator); }
        void (*work)(Mutator&) = nullptr;
    } call;
    call.work = work;
    handshake(call, masks_);
}

void Threads::freeze(ForkPlan& plan, void (*work)(Mutator&)) {
    calls_.frozen = 1;
    plan.in_both([this] {
        calls_.frozen = 0;
        os::wake_all(calls_.frozen);
    });
    handshake(work);
}

void Threads::prepare_fork(ForkPlan& plan) {
    // Other threads may be halfway through attaching or detaching, so the child counts afresh.
    plan.in_child([this] {
        scoped_ = 0;
        references_ = 1;
        holders_ = heap_object_holds_ ? 1 : 0;
        for_each([](Mutator& mutator) { mutator.note_fork(); });
    });
    plan.hold(membership_);
    side_stacks.prepare_fork(plan);
}

bool Threads::can_stop_promptly() const {
    bool all_suspended = true;
    for_each([&](const Mutator& mutator) {
        all_suspended = all_suspended && mutator.status_ >= Mutator::Status::suspended;
    });
    return signal_ || all_suspended;
}

void Threads::begin_request(Checkpoint* checkpoint, Masks masks) {
    TENURE_RULE(!is_stopping() && !turn_, "pauses and handshakes do not nest or overlap");
    TENURE_RULE(Mutator::current() == nullptr || Mutator::current()->is_suspended(),
                "the thread that asks for a pause or a handshake is not a running mutator");
    if (signal_) {
        turn_.emplace();
        signal_->begin_turn();
    }
    const std::lock_guard lock{membership_};
    checkpoint_ = checkpoint;
    masks_ = masks;
    stopping_ = checkpoint == nullptr ? 1 : 0;
    asked_ = head_;
    ++calls_.epoch;
}

// `before` is how long the wait had lasted at the previous round of signals, and `after` how long
// it has now. A long wait may mean that the host has replaced the handler, so that is checked too.
Threads::Urgency Threads::urgency_between(Duration before, Duration after) const {
    const auto passes = [&](Duration mark) { return before < mark && mark <= after; };
    if (signal_ && before / 100ms != after / 100ms) {
        signal_->reclaim();
    }
    if (passes(patience_)) {
        return Urgency::complain;
    }
    return after > 2ms ? Urgency::insist : Urgency::signal;
}

void Threads::await_answers() {
    // A thread that is using the heap checks in sooner than a signal would arrive.
    Instant last_signal = Clock::now();
    Instant next_signal = last_signal + 10us;
    Duration interval = 200us;
    Duration waited{};
    bool has_spread = false;
    for (bool first = true;; first = false) {
        const std::uint32_t progress = progress_;
        const Instant now = Clock::now();
        Urgency urgency = Urgency::trip;
        if (now >= next_signal) {
            // Time in which the whole process stood still, as in a debugger, is no thread's fault.
            const Duration before = waited;
            waited += std::min<Duration>(now - std::exchange(last_signal, now), 20ms);
            urgency = urgency_between(before, waited);
        }
        // In a pause, signalled threads help to signal the rest. Not in a handshake, where a helper
        // that lost its processor would hold up another thread.
        const bool spreads = urgency == Urgency::signal && is_stopping() && !first &&
                             !std::exchange(has_spread, true);
        if (spreads) {
            unsignalled_ = asked_;
            pass_on_signals(nullptr);
        }
        const Urgency own_urgency = spreads ? Urgency::trip : urgency;
        bool done = true;
        for (Mutator* mutator = asked_; mutator != nullptr; mutator = mutator->next_) {
            if (mutator->is_asked() && (first || own_urgency != Urgency::trip ||
                                        mutator->status_ == Mutator::Status::suspended)) {
                pursue(*mutator, own_urgency);
            }
            done = done && !mutator->is_asked();
        }
        tripped_epoch_ = calls_.epoch.load();
        if (done) {
            break;
        }
        if (urgency != Urgency::trip) {
            // This thread spins at first: if it slept, it might lose its processor for a time
            // slice.
            awaits_progress_ = waited > 200us;
            next_signal = Clock::now() + interval;
            interval = std::min<Duration>(2 * interval, 2ms);
        } else if (awaits_progress_) {
            os::wait_while_equal(progress_, progress, next_signal - now);
        } else {
            os::spin_hint();
        }
    }
    awaits_progress_ = false;
}

void Threads::complain_of(const Mutator& mutator) const {
    os::ThreadName name = os::thread_name(getpid(), mutator.id_);
    std::ranges::replace_if(
        name, [](char letter) { return letter > 0 && letter < ' '; }, '?');
    warn_briefly("a collection has waited %lld ms for thread %d \"%s\" to reach a safepoint, and "
                 "goes on waiting. %s",
                 static_cast<long long>(patience_ / 1ms), mutator.id_, name.data(),
                 signal_
                     ? "It may have blocked the stop signal, or be on another stack than its own"
                     : "With -XX:-UseStopSignal it must call tenure::safepoint(), or wait "
                       "inside a tenure::Blocking");
}

bool Threads::contact(Mutator& mutator, Urgency urgency) {
    auto status = Mutator::Status::running;
    if (!mutator.status_.compare_exchange_strong(status, Mutator::Status::contacted)) {
        return false;
    }
    Mutator::trip(*mutator.block_);
    if (signal_ && urgency != Urgency::trip) {
        mutator.signalled_ = true;
        signal_->send(mutator.id_, urgency != Urgency::signal);
    }
    if (urgency == Urgency::complain) {
        complain_of(mutator);
    }
    mutator.status_ = Mutator::Status::running;
    return true;
}

// A helper has not answered yet, so the pause cannot begin while it is in here.
void Threads::pass_on_signals(const Mutator* caller) {
    for (Mutator* mutator = unsignalled_; mutator != nullptr;) {
        if (unsignalled_.compare_exchange_weak(mutator, mutator->next_)) {
            if (mutator != caller && mutator->is_asked()) {
                contact(*mutator, Urgency::signal);
            }
            mutator = unsignalled_;
        }
    }
}

void Threads::pursue(Mutator& mutator, Urgency urgency) {
    auto status = Mutator::Status::suspended;
    if (contact(mutator, urgency) ||
        !mutator.status_.compare_exchange_strong(status, Mutator::Status::claimed)) {
        return;
    }
    if (mutator.dozing_ && mutator.is_asked() && must_wake(mutator)) {
        mutator.status_ = Mutator::Status::running;
        contact(mutator, urgency);
    } else if (is_stopping()) {
        mutator.answered_ = calls_.epoch.load();
    } else {
        if (mutator.is_asked()) {
            answer(mutator, Clock::now());
        }
        mutator.status_ = Mutator::Status::suspended;
    }
}

void Threads::answer(Mutator& mutator, Instant start) {
    TENURE_RULE(mutator.status_ == Mutator::Status::claimed || &mutator == Mutator::current(),
                "only a record's owner runs its checkpoint");
    // Any checkpoint may come to run in the handler, so none may use the allocator.
    const os::MallocBan ban;
    checkpoint_->run(mutator);
    mutator.masks = masks_;
    raise_to(longest_checkpoint_, Duration{Clock::now() - start});
    mutator.answered_ = calls_.epoch.load();
    note_progress();
}

void Threads::note_progress() {
    ++progress_;
    if (awaits_progress_) {
        os::wake_all(progress_);
    }
}

void Threads::wait_until_all_tripped() const {
    for (os::Backoff backoff; tripped_epoch_ != calls_.epoch;) {
        backoff.wait();
    }
}

void Threads::wait_while_stopped() const {
    while (is_stopping()) {
        os::wait_while_equal(stopping_, 1);
    }
}

} // namespace tenure::detail
