#include "references/finalizer_runner.hpp"

#include "os/clean_stack.hpp"
#include "os/rules.hpp"
#include "threads/attachments.hpp"

namespace tenure::detail {
namespace {

void call_destructor(FinalizerTask& task) {
    task.begin();
    task.object().layout().info->destroy(pointer_to(task.object().address()));
}

/// Not inlined, since it loads the object's address.
__attribute__((noinline)) bool is_ready(const FinalizerTask& task) {
    return !task.is_finished() && !task.is_subordinate();
}

} // namespace

void FinalizerRunner::stop_thread() {
    queue_.close();
    thread_.join();
}

void FinalizerRunner::prepare_fork(ForkPlan& plan) {
    plan.restart(thread_);
    plan.in_child([this] {
        std::construct_at(&turn_);
        if (is_caller()) {
            turn_.lock();
            return;
        }
        runner_ = std::thread::id{};
        std::construct_at(&members_); // the thread that is gone may have been changing it
        queue_.abandon_begun_tasks();
    });
}

FinalizerBatch* FinalizerRunner::next_batch(bool waits) {
    while (!waits || queue_.wait_for_tasks()) {
        turn_.lock();
        if (FinalizerBatch* const batch = queue_.begin_batch()) {
            runner_ = std::this_thread::get_id();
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
            runner_ = std::thread::id{};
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
    for (FinalizerTask& task : batch.finalizers) {
        if (!task.is_finished()) {
            os::call_on_clean_stack<run_finalizer>(this, &task);
        }
    }
    survey(batch);
    for (auto* const list : {&batch.objects, &batch.arrays}) {
        for (FinalizerTask& task : *list) {
            if (is_ready(task)) {
                os::call_on_clean_stack<run_destructor>(this, &task);
            }
        }
    }
    for (FinalizerTask& task : batch.arrays) {
        postpone(task);
    }
    members_.reset();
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
    self->queue_.count_task();
}

void FinalizerRunner::run_destructor(FinalizerRunner* self, FinalizerTask* task) {
    call_destructor(*task);
    if (self->members_.has_subordinates()) {
        self->members_.destroy_members_of(task->object(), [self](FinalizerTask& storage) {
            call_destructor(storage);
            storage.finish();
            self->queue_.count_task();
        });
    }
    task->finish();
    self->queue_.count_task();
}

// Storage that is left over was moved out of its owner by a destructor, perhaps into a live object.
// It owes its destructor again, and a later collection decides.
__attribute__((noinline)) void FinalizerRunner::postpone(FinalizerTask& task) {
    if (!task.is_finished()) {
        task.object().set_flag(Header::finalizable_bit);
        task.finish();
    }
}

} // namespace tenure::detail
