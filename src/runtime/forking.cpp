// The handlers for fork() and exit().
//
// No thread is stopped by a signal across the call, because fork() takes the locks of malloc after
// the handlers. Instead, threads run on until they next use a heap, and wait there.
#include "runtime/forking.hpp"

#include "leaks/root_names.hpp"
#include "monitors/lock_owner.hpp"
#include "monitors/monitor.hpp"
#include "native/scanned_memory.hpp"
#include "os/fatal.hpp"
#include "runtime/heap_state.hpp"
#include "threads/pin_table.hpp"

#include <tenure/detail/hashing.hpp>

#include <pthread.h>

namespace tenure::detail {
namespace {

constinit HeapState* first_forkable = nullptr;

struct ForkInProgress {
    const Suspension suspension;
    const std::lock_guard<CheckedMutex> alone{ForkableHeaps::lock};
    ForkPlan plan;
};

constinit thread_local ForkInProgress* own_fork = nullptr;

void before_fork() noexcept {
    if (ForkableHeaps::is_in_listener) {
        fatal("a listener for a heap's events called fork()");
    }
    // These initialise function-local statics. If another thread were doing that at the moment of
    // the fork, the static's guard would stay locked in the child.
    hash_bytes({});
    fresh_seed();

    own_fork = new ForkInProgress;
    ForkPlan& plan = own_fork->plan;
    plan.hold(RootNames::lock.plain);
    for (const auto round : {&HeapState::hold_tables, &HeapState::come_to_rest, &HeapState::freeze,
                             &HeapState::prepare_fork}) {
        for (HeapState* heap = first_forkable; heap != nullptr; heap = heap->next_forkable) {
            (heap->*round)(plan);
        }
    }
    PinTable::of_process().prepare_fork(plan);
    plan.hold(layout_registration);
    plan.hold(os::Thread::starting);
    plan.hold(os::StopSignal::installing);
    SignalTurn::prepare_fork(plan);
    plan.in_child(Monitor::forget_waiters);
    plan.in_child(LockOwner::forget_guards);
    ScannedMemory::hold_for_fork();
}

template <bool IsChild>
void after_fork() noexcept {
    const int forks_errno = errno;
    ScannedMemory::end_fork(IsChild);
    own_fork->plan.finish(IsChild);
    delete std::exchange(own_fork, nullptr);
    errno = forks_errno;
}

// Early, so that the host's own handlers come before and after these: they may use a heap, or wait
// for a thread that does.
__attribute__((constructor(101))) void install_fork_handlers() {
    if (pthread_atfork(before_fork, after_fork<false>, after_fork<true>) != 0) {
        fatal("no memory to install the handlers for fork()");
    }
}

constinit std::atomic<bool> has_had_profiler{false};

// A program may call exit() without destroying its heap.
__attribute__((destructor)) void write_profiles_at_exit() {
    if (has_had_profiler && !ForkableHeaps::is_in_listener) {
        const Suspension suspension;
        const std::lock_guard none_ends{ForkableHeaps::lock};
        for (HeapState* heap = first_forkable; heap != nullptr; heap = heap->next_forkable) {
            if (HeapProfiler* const profiler = heap->profiler()) {
                profiler->write_at_exit();
            }
        }
    }
}

} // namespace

void ForkableHeaps::add(HeapState& heap) {
    TENURE_HOLDS(lock);
    has_had_profiler = has_had_profiler || heap.profiler() != nullptr;
    heap.next_forkable = std::exchange(first_forkable, &heap);
}

void ForkableHeaps::remove(HeapState& heap) {
    TENURE_HOLDS(lock);
    HeapState** link = &first_forkable;
    while (*link != &heap) {
        link = &(*link)->next_forkable;
    }
    *link = heap.next_forkable;
}

} // namespace tenure::detail
