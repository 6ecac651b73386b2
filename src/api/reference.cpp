#include "barriers/cells.hpp"
#include "runtime/heap_services.hpp"
#include "threads/attachments.hpp"

#include <tenure/pin.hpp>
#include <tenure/reference.hpp>

namespace tenure {
namespace detail {

/// The lists of the ReferenceQueues. The caller holds the heap's lock for them.
class ReferenceLinks {
public:
    static bool append(Reference& reference) {
        ReferenceQueue* const queue = reference.queue_;
        if (queue == nullptr) {
            return false;
        }
        reference.queue_ = nullptr;
        (queue->last_ == nullptr ? queue->first_ : queue->last_->next_) = &reference;
        queue->last_ = &reference;
        return true;
    }

    static Reference* take_first(ReferenceQueue& queue) {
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
};

// Whoever waits in remove() was woken when the cells came, and polls after this lock is released.
std::unique_lock<PatientMutex> HeapServices::deliver_references() {
    std::unique_lock lock{queues_lock_};
    while (Cell* const cell = take_from(core_.outboxes.references)) {
        auto* const reference = static_cast<Reference*>(read_cell(cell->owner));
        const Pin owner{reference};
        cell->kind = Cell::Kind::inactive;
        ReferenceLinks::append(*reference);
    }
    return lock;
}

} // namespace detail

using namespace detail;

Reference::Reference(Strength strength, const void* object, ReferenceQueue* queue) : queue_{queue} {
    require_whole(this, "a Soft, Weak or Phantom");
    if (queue != nullptr) {
        require_whole(queue, "a ReferenceQueue");
    }
    if (object != nullptr) {
        require_managed(object, "the target of a Soft, Weak or Phantom");
        constexpr std::array kinds{Cell::Kind::soft, Cell::Kind::weak, Cell::Kind::phantom};
        cell_ = make_cell({.kind = kinds.at(static_cast<std::size_t>(strength)),
                           .has_queue = queue != nullptr,
                           .extra = strength == Strength::soft ? WeakProcessor::now_millis() : 0,
                           .owner = this,
                           .key = object});
    }
}

void* Reference::referent() const noexcept {
    if (cell_ == nullptr) {
        return nullptr;
    }
    const Pin owner{this};
    if (cell_->kind == Cell::Kind::soft) {
        cell_->extra = WeakProcessor::now_millis();
    }
    return read_cell(cell_->key);
}

void Reference::clear() noexcept {
    if (cell_ != nullptr) {
        const Pin owner{this};
        const SlowPath path{"cleared a reference"};
        store_slot(&cell_->key, 0);
    }
}

bool Reference::enqueue() noexcept {
    clear();
    HeapServices& services = HeapServices::current("queued a reference");
    const std::unique_lock lock = services.deliver_references();
    const bool added = ReferenceLinks::append(*this);
    services.wake_waiters();
    return added;
}

ReferenceQueue::ReferenceQueue() { HeapServices::current("made a ReferenceQueue").start_thread(); }

Reference* ReferenceQueue::poll() noexcept {
    const std::unique_lock lock =
        HeapServices::current("used a ReferenceQueue").deliver_references();
    return ReferenceLinks::take_first(*this);
}

Reference* ReferenceQueue::remove(std::chrono::duration<double> timeout) noexcept {
    const os::FutexWord& signal = running_thread("used a ReferenceQueue").core.outboxes.signal;
    const Instant start = Clock::now();
    for (;;) {
        const std::uint32_t seen = signal;
        Reference* const reference = poll();
        const double left = timeout.count() - seconds(Clock::now() - start);
        if (reference != nullptr || !(left > 0)) {
            return reference;
        }
        constexpr double longest_wait = 3600;
        const Suspension suspension;
        os::wait_while_equal(signal, seen, from_seconds(std::min(left, longest_wait)));
    }
}

} // namespace tenure
