#include "threads/threads.hpp"

#include "os/relaxed.hpp"
#include "os/signals.hpp"

namespace tenure::detail {

using namespace std::chrono_literals;

Threads::Threads(Span heap, bool barriers_always_slow, Factory factory)
    : heap_{heap}, barriers_always_slow_{barriers_always_slow}, factory_{std::move(factory)} {}

Threads::~Threads() {
    for (Mutator* mutator = head_; mutator != nullptr;) {
        delete std::exchange(mutator, mutator->next_);
    }
}

Mutator& Threads::acquire_record() {
    {
        const std::lock_guard lock{membership_};
        for (Mutator* mutator = head_; mutator != nullptr; mutator = mutator->next_) {
            if (!mutator->in_use_) {
                mutator->in_use_ = true;
                ++attached_;
                return *mutator;
            }
        }
    }
    // Outside the lock, which a pause takes while a stopped thread may be inside malloc.
    Mutator* const fresh = factory_(*this).release();
    const std::lock_guard lock{membership_};
    fresh->in_use_ = true;
    fresh->masks = masks_;
    fresh->answered_ = epoch_.load();
    fresh->next_ = head_;
    head_ = fresh;
    ++attached_;
    return *fresh;
}

void Threads::release_record(Mutator& mutator) {
    const std::lock_guard lock{membership_};
    mutator.in_use_ = false;
    --attached_;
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

void Threads::ask(Checkpoint* checkpoint, Masks masks) {
    {
        const std::lock_guard lock{membership_};
        checkpoint_ = checkpoint;
        masks_ = masks;
        stopping_ = checkpoint == nullptr ? 1 : 0;
        asked_ = head_;
        ++epoch_;
    }

    // A thread that is using the heap checks in sooner than a signal would arrive.
    const Instant start = Clock::now();
    Instant next_signal = start + 10us;
    Duration interval = 200us;
    for (bool first = true;; first = false) {
        const std::uint32_t progress = progress_;
        const Instant now = Clock::now();
        const bool signal = now >= next_signal;
        bool done = true;
        for (Mutator* mutator = asked_; mutator != nullptr; mutator = mutator->next_) {
            if (mutator->is_asked() &&
                (first || signal || mutator->status_ != Mutator::Status::running)) {
                pursue(*mutator, signal, now - start > 2ms);
            }
            done = done && !mutator->is_asked();
        }
        if (done) {
            break;
        }
        if (signal) {
            // Sleeping may give this processor away for a whole time slice, so that comes late.
            awaits_progress_ = now - start > 200us;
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

void Threads::pursue(Mutator& mutator, bool signal, bool insist) {
    auto status = Mutator::Status::running;
    if (mutator.status_.compare_exchange_strong(status, Mutator::Status::contacted)) {
        Mutator::arm(*mutator.block_);
        if (signal) {
            mutator.signalled_ = true;
            os::send_stop_signal(mutator.id_, insist);
        }
        mutator.status_ = Mutator::Status::running;
    } else if (mutator.status_.compare_exchange_strong(status, Mutator::Status::claimed)) {
        if (is_stopping()) {
            mutator.answered_ = epoch_.load();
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
    mutator.answered_ = epoch_.load();
    note_progress();
}

void Threads::note_progress() {
    ++progress_;
    if (awaits_progress_) {
        os::wake_all(progress_);
    }
}

void Threads::wait_while_stopped() const {
    while (is_stopping()) {
        os::wait_while_equal(stopping_, 1);
    }
}

} // namespace tenure::detail
