#include "api/heap_state.hpp"
#include "api/lock_stack.hpp"
#include "os/fatal.hpp"
#include "threads/attachments.hpp"

#include <tenure/attach.hpp>

#include <cstdio>

namespace tenure {

using namespace detail;

namespace {

void collect_now(const Heap& heap, Scope scope, Stacks stacks) {
    GarbageCollector& collector = HeapState::collector_of(heap);
    if (collector.config.disable_explicit_gc) {
        return;
    }
    // A stack that points into another heap must still count there.
    const Mutator* const current = Mutator::current();
    const bool own = current != nullptr && &current->threads() == &collector.threads;
    const Suspension suspension{stacks == Stacks::scan || !own};
    collector.collect(scope, causes::explicit_request);
}

/// Destructors may make more objects that have destructors.
void run_all_destructors(GarbageCollector& collector) {
    WorkerPool alone{1, ""};
    for (bool found = collector.finalizers.is_started(); found;) {
        collector.finalizers.drain();
        collector.inspect([&] {
            found = collector.finalizers.discover(alone, nullptr,
                                                  [](std::size_t) { return true; }) != 0;
            collector.finalizers.release();
            found = found ||
                    collector.finalizers.finished_count() != collector.finalizers.queued_count();
        });
    }
}

} // namespace

Heap::Heap() : Heap{Options{}} {}

Heap::Heap(std::string_view flags) : Heap{Options{.flags = std::string{flags}}} {}

Heap::Heap(const Options& options) {
    {
        // Starting threads takes locks while another heap's stop signal is blocked.
        const Suspension suspension;
        state_ = std::make_unique<HeapState>(resolve_config(options));
        state_->start_taking_commands(*this);
    }
    Attachments::attach(HeapState::collector_of(*this).threads);
}

Heap::~Heap() {
    GarbageCollector& collector = HeapState::collector_of(*this);
    collector.finalizers.close();
    LockStack::drop_spares();
    Attachments::detach_all(collector.threads);
    const Suspension suspension;
    state_->stop_taking_commands();
    if (collector.config.check_refs) {
        collector.inspect([&] { collector.verify_if(false, "as the heap was destroyed"); });
    }
    collector.stop_cycles();
    run_all_destructors(collector);
    collector.finalizers.shut_down();
    collector.services->stop_thread();
    if (collector.threads.attached_count() != 0) {
        fatal("a Heap was destroyed while another thread was still attached to it: end that "
              "thread's Attach first");
    }
    state_.reset();
}

void Heap::collect(Stacks stacks) { collect_now(*this, Scope::whole, stacks); }

void Heap::collect_young(Stacks stacks) { collect_now(*this, Scope::young, stacks); }

Stats Heap::stats() const {
    const GarbageCollector& collector = HeapState::collector_of(*this);
    const Uninterrupted scope;
    Stats stats = collector.recorder.stats();
    Mutator* const current = Mutator::current();
    if (current != nullptr && &current->threads() == &collector.threads &&
        !current->is_suspended()) {
        const std::size_t unused = HeapThread::of(*current).own_unused_bytes();
        stats.used_bytes -= unused;
        stats.allocated_bytes -= unused;
    }
    return stats;
}

Collector Heap::collector() const noexcept {
    return HeapState::collector_of(*this).config.collector;
}

void Heap::verify() {
    GarbageCollector& collector = HeapState::collector_of(*this);
    std::optional<Finding> finding;
    {
        const Suspension suspension;
        collector.inspect([&] { finding = collector.find_fault(); });
    }
    if (finding) {
        throw HeapCorrupt{finding->data()};
    }
}

void Heap::run_finalizers() {
    const Suspension suspension;
    HeapState::collector_of(*this).finalizers.drain();
}

void Heap::set_listener(std::function<void(const Event&)> listener) {
    const Suspension suspension;
    state_->set_listener(std::move(listener));
}

Attach::Attach(Heap& heap)
    : mutator_{&Attachments::attach(HeapState::collector_of(heap).threads)} {}

Attach::~Attach() {
    LockStack::drop_spares();
    Attachments::detach(*mutator_);
}

Blocking::Blocking() noexcept : suspended_{Attachments::suspend()} {}

Blocking::~Blocking() {
    if (suspended_) {
        Attachments::resume();
    }
}

OutOfMemory::OutOfMemory(const char* cause) noexcept {
    std::snprintf(message_.data(), message_.size(), "tenure: out of memory: %s", cause);
}

OutOfMemory::OutOfMemory(const char* cause, std::size_t requested_bytes,
                         std::size_t heap_bytes) noexcept {
    std::snprintf(message_.data(), message_.size(),
                  "tenure: out of memory: %s (an object of %zu bytes, a heap of %zu; see -Xmx)",
                  cause, requested_bytes, heap_bytes);
}

} // namespace tenure
