#include "barriers/slow_path.hpp"
#include "heap/verification.hpp"
#include "monitors/locking.hpp"
#include "native/thread_cache.hpp"
#include "os/fatal.hpp"
#include "runtime/forking.hpp"
#include "runtime/heap_state.hpp"
#include "threads/attachments.hpp"

#include <tenure/attach.hpp>
#include <tenure/detail/periodic_collection.hpp>

#include <cstdio>

namespace tenure {

using namespace detail;

namespace {

void collect_now(const Heap* heap, Scope scope, Stacks stacks) {
    HeapCore& core = HeapState::core_of(*heap);
    if (core.config.disable_explicit_gc) {
        return;
    }
    // If the thread is attached to another heap, its stack must still be scanned for that one.
    const Mutator* const current = Mutator::current();
    const bool own = current != nullptr && &current->threads() == &core.threads;
    const Suspension suspension{stacks == Stacks::scan || !own};
    HeapState::services_of(*heap).inner_roots.check();
    if (scope == Scope::whole && stacks == Stacks::ignore && core.finalizers.has_young_tasks()) {
        core.revival.run_if_due();
        core.finalizers.catch_up(); // or their objects would keep others alive
    }
    core.collect(scope, Cause::explicit_request);
}

// If objects that were already waiting for their destructors hid others from the last collect(),
// this makes up for it. The program may have relied on the two calls to destroy all that was dead.
void run_finalizers_now(const Heap* heap) {
    HeapCore& core = HeapState::core_of(*heap);
    const Suspension suspension;
    core.revival.run_if_due();
    core.finalizers.drain();
    if (!core.finalizers.is_runner() && core.finalizers.take_missed_garbage()) {
        core.collect(Scope::whole, Cause::explicit_request);
        core.finalizers.drain();
    }
}

void begin_blocking(Mutator** suspended) noexcept {
    *suspended = Attachments::suspend() ? Mutator::current() : nullptr;
}

// Not a SlowPath, since the heap of an idle thread may end at any moment.
void poll_now() {
    const Uninterrupted scope;
    Mutator::current()->poll();
    Mutator::current()->reopen_fast_paths();
}

} // namespace

Heap::Heap() : Heap{Options{}} {}

Heap::Heap(std::string_view flags) : Heap{Options{.flags = std::string{flags}}} {}

Heap::Heap(const Options& options) {
    {
        // Starting threads takes locks while another heap's stop signal is blocked.
        const Suspension suspension;
        const std::lock_guard no_fork{ForkableHeaps::lock};
        const UnscannedScope unscanned;
        state_ = new HeapState{resolve_config(options), *this};
    }
    Threads& threads = HeapState::core_of(*this).threads;
    threads.heap_object = this;
    try {
        {
            const Suspension suspension;
            const std::lock_guard no_fork{ForkableHeaps::lock};
            state_->start_taking_commands();
        }
        Attachments::attach(threads, true);
    } catch (...) {
        state_->stop_taking_commands();
        threads.let_go();
        throw;
    }
    scrub_dead_frames(); // they hold the heap's bounds, which would pin its first object for good
}

Heap::~Heap() {
    if (state_->is_in_own_listener()) {
        return; // that has called exit(), and holds the locks that ending the heap would take
    }
    Threads& threads = HeapState::core_of(*this).threads;
    threads.heap_object = nullptr;
    drop_spare_locks();
    Attachments::detach_all(threads);
    const Suspension suspension;
    state_->stop_taking_commands();
    if (const unsigned others = threads.holder_count() - 1; others != 0) {
        state_->set_listener({});
        warn_briefly("a Heap was destroyed while %u other thread%s still attached to it; it lasts "
                     "until the last one detaches, and only then do its destructors run",
                     others, others == 1 ? " was" : "s were");
    }
    threads.let_go();
}

Heap* Heap::current() noexcept {
    const Mutator* const current = Mutator::current();
    return current == nullptr ? nullptr : current->threads().heap_object.load();
}

void Heap::attach_this_thread() {
    HeapCore& core = HeapState::core_of(*this);
    const Mutator* const current = Mutator::current();
    if (current != nullptr && &current->threads() == &core.threads && current->is_lasting() &&
        !current->is_suspended()) [[likely]] {
        return;
    }
    if (!core.config.use_stop_signal) {
        throw std::logic_error{
            "tenure: attach_this_thread() needs the stop signal: under -XX:-UseStopSignal an idle "
            "thread would hold up every collection. Put a tenure::Attach in each task instead"};
    }
    Attachments::attach_lastingly(core.threads);
}

void Heap::collect(Stacks stacks) {
    os::call_on_clean_stack<collect_now>(this, Scope::whole, stacks);
}

void Heap::collect_young(Stacks stacks) {
    os::call_on_clean_stack<collect_now>(this, Scope::young, stacks);
}

void detail::collect_periodically(Heap& heap) {
    HeapCore& core = HeapState::core_of(heap);
    const Suspension suspension;
    if (core.threads.can_stop_promptly()) {
        core.collect(Scope::whole, Cause::remote_stubs);
    }
}

Stats Heap::stats() const {
    const HeapCore& core = HeapState::core_of(*this);
    const BetweenPauses scope;
    Stats stats = core.recorder.stats();
    Mutator* const current = Mutator::current();
    if (current != nullptr && &current->threads() == &core.threads && !current->is_suspended()) {
        const std::size_t unused = HeapThread::of(*current).buffers.unused_bytes();
        stats.used_bytes -= unused;
        stats.allocated_bytes -= unused;
    }
    return stats;
}

Collector Heap::collector() const noexcept { return HeapState::core_of(*this).config.collector; }

void Heap::write_profile(const std::filesystem::path& path) {
    const Suspension suspension;
    HeapState::profiler_of(*this).write(path);
}

void Heap::verify() {
    HeapCore& core = HeapState::core_of(*this);
    std::optional<Finding> finding;
    {
        const Suspension suspension;
        core.policy().inspect([&] { finding = find_fault(core, core.policy()); });
    }
    if (finding) {
        throw HeapCorrupt{finding->data()};
    }
}

void Heap::run_finalizers() { os::call_on_clean_stack<run_finalizers_now>(this); }

void Heap::set_listener(std::function<void(const Event&)> listener) {
    const Suspension suspension;
    state_->set_listener(std::move(listener));
}

Attach::Attach(Heap& heap)
    : mutator_{&Attachments::attach(HeapState::core_of(heap).threads, true)} {}

Attach::~Attach() {
    drop_spare_locks();
    Attachments::detach(*mutator_);
}

Blocking::Blocking() noexcept { os::call_on_clean_stack<begin_blocking>(&suspended_); }

Blocking::~Blocking() {
    if (suspended_ != nullptr) {
        Attachments::end_blocking(suspended_);
    }
}

void safepoint() noexcept {
    if (const Mutator* const current = Mutator::current();
        current != nullptr && !current->is_suspended()) {
        enter_slow_path<poll_now>();
    }
}

OutOfMemory::OutOfMemory(const char* cause) noexcept {
    std::snprintf(message_.data(), message_.size(), "tenure: out of memory: %s", cause);
}

OutOfMemory::OutOfMemory(const char* cause, std::size_t requested_bytes, std::size_t heap_bytes,
                         const char* advice) noexcept {
    std::snprintf(message_.data(), message_.size(),
                  "tenure: out of memory: %s (an object of %zu bytes, a heap of %zu; see -Xmx)%s",
                  cause, requested_bytes, heap_bytes, advice);
}

} // namespace tenure
