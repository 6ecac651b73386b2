#include "runtime/reference_queues.hpp"

#include "barriers/cells.hpp"

#include <tenure/detail/stack_pin.hpp>

namespace tenure::detail {

// A thread in ReferenceQueue::remove() is woken when cells reach the outbox, not when they reach
// its queue. So it must wait here for a delivery that is in progress.
void ReferenceQueues::deliver() {
    // In this order: `delivering_` is set before the outbox is emptied.
    if (pending_.size() == 0 && !delivering_) {
        return;
    }
    const std::lock_guard lock{delivery_};
    delivering_ = true;
    while (take_cells(pending_, [&](Cell* cell) {
        auto* const reference = static_cast<Reference*>(read_cell(cell->owner));
        const StackPin owner{reference};
        cell->kind = Cell::Kind::inactive;
        link(*reference);
    })) {
    }
    delivering_ = false;
}

bool ReferenceQueues::link(Reference& reference) {
    ReferenceQueue* const queue = reference.queue_.load();
    if (queue == nullptr) {
        return false;
    }
    const std::lock_guard lock{locks_[queue->lock_]};
    if (reference.queue_.load() == nullptr) {
        return false;
    }
    (queue->last_ == nullptr ? queue->first_ : queue->last_->next_) = &reference;
    queue->last_ = &reference;
    reference.queue_.store(nullptr);
    return true;
}

bool ReferenceQueues::append(Reference& reference) {
    deliver();
    return link(reference);
}

Reference* ReferenceQueues::take_first(ReferenceQueue& queue) {
    deliver();
    const std::lock_guard lock{locks_[queue.lock_]};
    Reference* const first = queue.first_;
    if (first != nullptr) {
        queue.first_ = first->next_;
        first->next_ = nullptr;
        if (queue.first_ == nullptr) {
            queue.last_ = nullptr;
        }
    }
    return first;
}

void ReferenceQueues::prepare_fork(ForkPlan& plan) {
    delivery_.prepare_fork(plan);
    for (Lock& lock : locks_) {
        lock.prepare_fork(plan);
    }
}

} // namespace tenure::detail
