#include "threads/threads.hpp"

#include "os/fatal.hpp"
#include "os/relaxed.hpp"
#include "os/signals.hpp"

#include <unistd.h>

namespace tenure::detail {

using namespace std::chrono_literals;

Threads::Threads(Span heap, const Config& config, Factory factory)
    : heap_{heap}, barriers_always_slow_{config.check_refs},
      patience_{config.safepoint_timeout_millis * 1ms}, factory_{std::move(factory)} {
    if (config.use_stop_signal) {
        signal_.emplace(static_cast<int>(config.stop_signal), Mutator::on_stop_signal);
    }
}

Threads::~Threads() {
    for (Mutator* mutator = head_; mutator != nullptr;) {
        delete std::exchange(mutator, mutator->next_);
    }
}

// The caller holds the lock. A destructor may attach a thread while the heap ends.
void Threads::take_record(Mutator& mutator, bool holds_heap) {
    mutator.in_use_ = true;
    ++attached_;
    mutator.holds_heap_ = holds_heap && holders_ != 0;
    holders_ += mutator.holds_heap_ ? 1 : 0;
}

Mutator& Threads::acquire_record(bool holds_heap) {
    {
        const std::lock_guard lock{membership_};
        for (Mutator* mutator = head_; mutator != nullptr; mutator = mutator->next_) {
            if (!mutator->in_use_) {
                take_record(*mutator, holds_heap);
                return *mutator;
            }
        }
    }
    // Outside the lock, which a pause takes while a stopped thread may be inside malloc.
    Mutator* const fresh = factory_(*this).release();
    const std::lock_guard lock{membership_};
    take_record(*fresh, holds_heap);
    fresh->masks = masks_;
    fresh->answered_ = calls_.epoch.load();
    fresh->next_ = head_;
    head_ = fresh;
    return *fresh;
}

bool Threads::release_record(Mutator& mutator) {
    const std::lock_guard lock{membership_};
    mutator.in_use_ = false;
    mutator.fiber_ = nullptr;
    --attached_;
    return std::exchange(mutator.holds_heap_, false) && --holders_ == 0;
}

void Threads::let_go() {
    std::unique_lock lock{membership_};
    if (--holders_ == 0) {
        lock.unlock();
        end();
    }
}

void Threads::set_masks(Masks masks) {
    const std::lock_guard lock{membership_};
    masks_ = masks;
    for_each([&](Mutator& mutator) { mutator.masks = masks; });
}

void Threads::stop_all() { ask(nullptr, masks_); }

void Threads::resume_all() {
    for (Mutator* mutator = asked_; mutator != nullptr; mutator = mutator->next_) {
        mutator->status_ = Mutator::Status::suspended;
    }
    stopping_ = 0;
    os::wake_all(stopping_);
}

void Threads::handshake(Checkpoint& checkpoint, Masks masks) { ask(&checkpoint, masks); }

void Threads::handshake(void (*work)(Mutator&)) {
    struct Call final : Checkpoint {
        void run(Mutator& mutator) noexcept override { work(mutator); }
        void (*work)(Mutator&) = nullptr;
    } call;
    call.work = work;
    ask(&call, masks_);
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
    plan.in_child([this] { for_each([](Mutator& mutator) { mutator.note_fork(); }); });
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

void Threads::ask(Checkpoint* checkpoint, Masks masks) {
    {
        const std::lock_guard lock{membership_};
        checkpoint_ = checkpoint;
        masks_ = masks;
        stopping_ = checkpoint == nullptr ? 1 : 0;
        asked_ = head_;
        ++calls_.epoch;
    }
    await_answers();
}

// `before` and `after` are how long the wait had lasted at the previous signal, and has now.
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
    for (bool first = true;; first = false) {
        const std::uint32_t progress = progress_;
        const Instant now = Clock::now();
        Urgency urgency = Urgency::arm;
        if (now >= next_signal) {
            // Time in which the whole process stood still, as in a debugger, is no thread's fault.
            const Duration before = waited;
            waited += std::min<Duration>(now - std::exchange(last_signal, now), 20ms);
            urgency = urgency_between(before, waited);
        }
        bool done = true;
        for (Mutator* mutator = asked_; mutator != nullptr; mutator = mutator->next_) {
            if (mutator->is_asked() && (first || urgency != Urgency::arm ||
                                        mutator->status_ != Mutator::Status::running)) {
                pursue(*mutator, urgency);
            }
            done = done && !mutator->is_asked();
        }
        tripped_epoch_ = calls_.epoch.load();
        if (done) {
            break;
        }
        if (urgency != Urgency::arm) {
            // Sleeping may give this processor away for a whole time slice, so that comes late.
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

void Threads::pursue(Mutator& mutator, Urgency urgency) {
    auto status = Mutator::Status::running;
    if (mutator.status_.compare_exchange_strong(status, Mutator::Status::contacted)) {
        Mutator::arm(*mutator.block_);
        if (signal_ && urgency != Urgency::arm) {
            mutator.signalled_ = true;
            signal_->send(mutator.id_, urgency != Urgency::signal);
        }
        if (urgency == Urgency::complain) {
            complain_of(mutator);
        }
        mutator.status_ = Mutator::Status::running;
    } else if (mutator.status_.compare_exchange_strong(status, Mutator::Status::claimed)) {
        if (is_stopping()) {
            mutator.answered_ = calls_.epoch.load();
            return;
        }
        if (mutator.is_asked()) {
            answer(mutator, Clock::now());
        }
        mutator.status_ = Mutator::Status::suspended;
    }
}

void Threads::answer(Mutator& mutator, Instant start) {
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
