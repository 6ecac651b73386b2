#include "barriers/cells.hpp"
#include "runtime/heap_services.hpp"
#include "threads/attachments.hpp"

#include <tenure/detail/stack_pin.hpp>
#include <tenure/reference.hpp>

namespace tenure {

using namespace detail;

namespace {

void wait_for_references(const os::FutexWord* signal, std::uint32_t seen, const Duration* limit) {
    const Suspension suspension;
    os::wait_while_equal(*signal, seen, *limit);
}

} // namespace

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
    const StackPin owner{this};
    if (cell_->kind == Cell::Kind::soft) {
        // Written only if it has changed, so that threads which read one reference dirty its cache
        // line at most once a millisecond.
        if (const std::uint64_t now = WeakProcessor::now_millis(); cell_->extra != now) {
            cell_->extra = now;
        }
    }
    return read_cell(cell_->key);
}

void Reference::clear() noexcept {
    if (cell_ != nullptr) {
        const StackPin owner{this};
        const SlowPath path{"cleared a reference"};
        store_slot(&cell_->key, {});
    }
}

bool Reference::enqueue() noexcept {
    clear();
    HeapServices& services = HeapServices::current("queued a reference");
    const bool added = services.queues.append(*this);
    services.wake_waiters();
    return added;
}

ReferenceQueue::ReferenceQueue() {
    HeapServices& services = HeapServices::current("made a ReferenceQueue");
    services.start_thread();
    lock_ = services.queues.choose_lock();
}

Reference* ReferenceQueue::poll() noexcept {
    return HeapServices::current("used a ReferenceQueue").queues.take_first(*this);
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
        const Duration limit = from_seconds(std::min(left, longest_wait));
        // The poll has left addresses where the frames of this long wait will be.
        os::call_on_clean_stack<wait_for_references>(&signal, seen, &limit);
    }
}

} // namespace tenure
