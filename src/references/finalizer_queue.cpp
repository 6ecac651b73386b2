#include "references/finalizer_queue.hpp"

namespace tenure::detail {

namespace {

void move_tasks(MappedVector<FinalizerTask>& to, MappedVector<FinalizerTask>& from) {
    if (to.empty()) {
        to.swap(from);
    } else {
        to.append(from);
    }
}

} // namespace

void FinalizerBatch::absorb(FinalizerBatch& other) {
    move_tasks(finalizers, other.finalizers);
    move_tasks(objects, other.objects);
    move_tasks(arrays, other.arrays);
    other.reset();
}

void FinalizerBatch::reset() {
    // A young collection may fill this much again within milliseconds.
    constexpr std::size_t kept_bytes = 2 * mib;
    finalizers.reset();
    objects.reset(kept_bytes);
    arrays.reset();
    objects.first_young = 0;
    arrays.first_young = 0;
}

FinalizerBatch* FinalizerQueue::begin_batch() {
    const std::lock_guard lock{lock_};
    if (running_.size() == 0) {
        running_.absorb(waiting_);
    }
    return running_.size() == 0 ? nullptr : &running_;
}

void FinalizerQueue::count_tasks(std::size_t count) {
    if ((done_ += count) >= wake_at_) {
        wake_at_ = UINT64_MAX;
        wake_all();
    }
}

void FinalizerQueue::end_batch() {
    {
        const std::lock_guard lock{lock_};
        done_ = finished_ + running_.size();
        finished_ = done_.load();
        running_.reset();
    }
    wake_all();
}

void FinalizerQueue::close() {
    closed_ = true;
    wake_all();
}

void FinalizerQueue::wake_all() {
    ++changes_;
    os::wake_all(changes_);
}

template <class Condition>
bool FinalizerQueue::wait(Duration limit, Condition is_met) {
    const Instant start = Clock::now();
    for (;;) {
        const std::uint32_t seen = changes_;
        if (is_met()) {
            return true;
        }
        const Duration left = limit - (Clock::now() - start);
        if (left <= Duration{}) {
            return false;
        }
        os::wait_while_equal(changes_, seen, left);
    }
}

bool FinalizerQueue::wait_for_tasks() {
    for (;;) {
        const std::uint32_t seen = changes_;
        const bool closed = closed_;
        if (finished_ != queued_ || closed) {
            return finished_ != queued_ || !closed;
        }
        os::wait_while_equal(changes_, seen);
    }
}

bool FinalizerQueue::wait_for_done(std::uint64_t target, Duration limit) {
    return wait(limit, [&] {
        for (std::uint64_t at = wake_at_; target < at;) {
            if (wake_at_.compare_exchange_weak(at, target)) {
                break;
            }
        }
        return done_ >= target;
    });
}

bool FinalizerQueue::wait_for_finished(std::uint64_t target, Duration limit) {
    return wait(limit, [&] { return finished_ >= target; });
}

void FinalizerQueue::abandon_begun_tasks() {
    using Tasks = MappedVector<FinalizerTask>;
    for (Tasks* const list :
         std::array<Tasks*, 3>{&running_.finalizers, &running_.objects, &running_.arrays}) {
        for (FinalizerTask& task : *list) {
            if (task.is_begun()) {
                if (list == &running_.finalizers) {
                    CellTable::drop(task.cell());
                }
                task.finish();
            }
        }
    }
}

} // namespace tenure::detail
