#include "references/finalizer_runner.hpp"

#include "os/clean_stack.hpp"
#include "os/fatal.hpp"
#include "os/rules.hpp"
#include "threads/attachments.hpp"

namespace tenure::detail {

bool FinalizerRunner::Turn::is_open_for(const FinalizerRunner* runner) {
    const Turn* turn = innermost;
    while (turn != nullptr && turn->runner_ != runner) {
        turn = turn->outer_;
    }
    return turn != nullptr;
}

void FinalizerRunner::stop_thread() {
    queue_.close();
    thread_.join();
}

void FinalizerRunner::prepare_fork(ForkPlan& plan) {
    plan.restart(thread_);
    crew_.prepare_fork(plan);
    plan.in_child([this] {
        std::construct_at(&turn_);
        if (is_caller()) {
            turn_.lock();
            return;
        }
        std::construct_at(&members_); // the thread that is gone may have been changing it
        queue_.abandon_begun_tasks();
    });
}

FinalizerBatch* FinalizerRunner::next_batch(bool waits) {
    while (!waits || queue_.wait_for_tasks()) {
        turn_.lock();
        if (FinalizerBatch* const batch = queue_.begin_batch()) {
            return batch;
        }
        turn_.unlock();
        if (!waits) {
            break;
        }
    }
    return nullptr;
}

void FinalizerRunner::run_batches(bool is_finalizer_thread) {
    TENURE_RULE(!is_caller(), "a finalizer does not run finalizers");
    Mutator& self = Attachments::attach(threads_);
    for (FinalizerBatch* batch = nullptr;; run_batch(*batch)) {
        // Between batches the finalizer thread needs nothing on its stack. It hides the stack from
        // scans before the batch counts as finished, so that a thread which waits for the batch can
        // collect all its objects at once.
        const Suspension suspension{!is_finalizer_thread};
        if (batch != nullptr) {
            queue_.end_batch();
            turn_.unlock();
        }
        batch = next_batch(is_finalizer_thread);
        if (batch == nullptr) {
            break;
        }
    }
    Attachments::detach(self);
}

void FinalizerRunner::run_batch(FinalizerBatch& batch) {
    const Turn turn{this};
    for (FinalizerTask& task : batch.finalizers) {
        if (!task.is_finished()) {
            os::call_on_clean_stack<run_finalizer>(this, &task);
        }
    }
    survey(batch);
    if (crew_.size() > 1) {
        share_destructors(batch.objects);
    }
    for (DestructorList* const list : {&batch.objects, &batch.arrays}) {
        std::atomic<std::size_t> next{0};
        run_destructors(*list, next);
    }
    std::ranges::for_each(batch.arrays, &FinalizerTask::postpone);
    members_.reset();
}

// Whatever a helper leaves undone, since it could not attach or a fork lost it, the caller runs
// next.
void FinalizerRunner::share_destructors(std::span<FinalizerTask> tasks) {
    std::atomic<std::size_t> next{0};
    const Suspension while_waiting_for_helpers;
    crew_.run([&](unsigned /*worker*/) {
        try {
            Mutator& self = Attachments::attach(threads_);
            const Turn turn{this};
            run_destructors(tasks, next);
            Attachments::detach(self);
        } catch (const std::exception& error) {
            warn_briefly("a thread could not help to run destructors (%s)", error.what());
        }
    });
}

// Cleaning the stack and counting cost more than a short destructor does, so they are done once for
// a stretch of tasks. Stretches stay short in time, since makers wait for the count.
void FinalizerRunner::run_destructors(std::span<FinalizerTask> tasks,
                                      std::atomic<std::size_t>& next) {
    constexpr Duration short_stretch = std::chrono::microseconds{50};
    constexpr std::size_t longest_stretch = 512;
    Instant start = Clock::now();
    for (std::size_t length = 1, first = 0; (first = next.fetch_add(length)) < tasks.size();) {
        const std::size_t end = std::min(tasks.size(), first + length);
        os::call_on_clean_stack<run_stretch>(this, tasks.data() + first, tasks.data() + end);
        const Instant now = Clock::now();
        const bool was_short = now - std::exchange(start, now) < short_stretch;
        length = was_short ? std::min(2 * length, longest_stretch) : (length + 3) / 4;
    }
}

__attribute__((noinline)) void FinalizerRunner::survey(FinalizerBatch& batch) {
    members_.survey(batch);
}

void FinalizerRunner::run_finalizer(FinalizerRunner* self, FinalizerTask* task) {
    task->begin();
    {
        const std::unique_ptr<FinalizerAction> action{FinalizerAction::of(*task->cell())};
        action->run(*task->cell());
        // No collection may reuse the cell between these two: a forked child would drop it again.
        const BetweenPauses scope;
        CellTable::drop(task->cell());
        task->finish();
    }
    self->queue_.count_tasks(1);
}

void FinalizerRunner::run_stretch(FinalizerRunner* self, FinalizerTask* first, FinalizerTask* end) {
    constexpr std::ptrdiff_t look_ahead = 16;
    std::size_t count = 0;
    const Callback<void(FinalizerTask&)> destroy_storage = [&count](FinalizerTask& storage) {
        storage.destroy();
        storage.finish();
        ++count;
    };
    for (FinalizerTask* task = first; task != end; ++task) {
        if (end - task > look_ahead) {
            __builtin_prefetch(pointer_to(task[look_ahead].object().address()));
        }
        if (task->is_finished() || task->is_begun() || task->is_subordinate()) {
            continue;
        }
        task->destroy();
        if (self->members_.has_subordinates()) {
            self->members_.destroy_members_of(task->object(), destroy_storage);
        }
        task->finish();
        ++count;
    }
    self->queue_.count_tasks(count);
}

} // namespace tenure::detail
