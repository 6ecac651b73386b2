#include "libgc/runtime.hpp"

#include "libgc/allocation.hpp"
#include "libgc/commands.hpp"
#include "libgc/environment.hpp"
#include "os/output.hpp"

#include <climits>

namespace tenure::detail::libgc {

namespace {

/// The frame in which this thread runs finalizers, or 0. One that throws or jumps out leaves it
/// set.
constinit thread_local Address finalizing_frame __attribute__((tls_model("initial-exec"))) = 0;

/// A finalizer that allocates should not start the next, or the stack could overflow. But one that
/// only seems to be running must not hold up the rest for ever.
bool may_start_finalizers() {
    static constinit thread_local unsigned refusals __attribute__((tls_model("initial-exec"))) = 0;
    return finalizing_frame <= address_of(__builtin_frame_address(0)) || ++refusals % 256 == 0;
}

[[noreturn]] void refuse_to_start(std::string_view reason) {
    constexpr std::string_view prefix = "tenure: ";
    os::write_all(STDERR_FILENO, (reason.starts_with(prefix) ? "" : std::string{prefix}) +
                                     std::string{reason} + "\n");
    _exit(1);
}

} // namespace

Runtime::Runtime() : heap{read_environment()} {
    os::wipe_on_fork(fork_mark_.span());
    *is_same_process_ = 1;
    arena_in_use = heap.arena;
    // Neither may point into the heap: an executable's copy of them is a root.
    GC_least_plausible_heap_addr = heap.arena.memory().start - word_bytes;
    GC_greatest_plausible_heap_addr = heap.arena.memory().end;
    GC_parallel = static_cast<int>(heap.config.parallel_gc_threads) - 1;
    register_caller(GC_stackbottom);
    GC_stackbottom = own_thread->own_bottom;
    own_thread->is_first = true;
    if (client.handle_fork != -1) {
        pthread_atfork(prepare_fork, after_fork_in_parent, after_fork_in_child);
    }
    if (GC_find_leak != 0) {
        warn_client("Tenure's libgc does not look for leaks: it collects them");
    }
    if (!heap.config.heap_profile_path.empty()) {
        profiler.emplace(heap, collector);
        sampled_slots = new SampledSlots;
    }
    if (heap.config.start_attach_listener) {
        listener_ = AttachListener::start(run_command);
    }
    if ((profiler || listener_) && std::atexit(on_process_exit) != 0) {
        throw std::bad_alloc{};
    }
}

void Runtime::on_process_exit() {
    if (HeapLock::is_held()) {
        return; // a hook has called exit(), perhaps in the middle of a collection
    }
    Runtime& runtime = get();
    runtime.listener_ = nullptr;
    if (runtime.profiler) {
        const HeapLock lock;
        runtime.profiler->write_at_exit();
    }
}

void Runtime::note_refusal(std::size_t bytes) {
    if (profiler) {
        const HeapLock lock;
        profiler->write_on_out_of_memory(allocator.could_fit(bytes) ? Shortage::full_heap
                                                                    : Shortage::huge_request);
    }
}

Runtime& Runtime::start_or_recover() {
    if (Runtime* const runtime = instance; runtime != nullptr && *runtime->is_same_process_ == 0) {
        runtime->recover_from_fork();
        return *runtime;
    }
    const HeapLock lock;
    if (instance == nullptr) {
        const int callers_errno = errno;
        try {
            instance = new Runtime;
        } catch (const std::exception& error) {
            refuse_to_start(error.what());
        }
        errno = callers_errno;
    }
    return *instance;
}

bool Runtime::register_caller(Address bottom) {
    if (own_thread != nullptr) {
        return false;
    }
    const HeapLock lock;
    try {
        heap.threads.add_caller(bottom);
        exit_hook_.enable();
    } catch (const std::exception& error) {
        abort_client(error.what());
    }
    return true;
}

void Runtime::unregister_caller() {
    if (own_thread != nullptr) {
        const HeapLock lock;
        allocator.empty_own_lists();
        heap.threads.remove_caller();
    }
}

// The program's own key destructors may still use the heap, so this waits for a later round.
void Runtime::on_thread_exit(void* hook) {
    static constinit thread_local int rounds __attribute__((tls_model("initial-exec"))) = 0;
    if (own_thread != nullptr && ++rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
        static_cast<os::ThreadExitHook*>(hook)->enable();
    } else {
        get().unregister_caller();
    }
}

void Runtime::notify_or_finalize() {
    if (HeapLock::is_held()) {
        return;
    }
    if (GC_finalize_on_demand == 0) {
        if (may_start_finalizers()) {
            run_finalizers();
        }
    } else if (const Action notify = GC_finalizer_notifier) {
        const std::size_t collection = load_relaxed(GC_gc_no); // a count that orders nothing
        if (notified_collection_.exchange(collection) != collection) {
            notify();
        }
    }
}

__attribute__((noinline)) int Runtime::run_finalizers() {
    const Address outer = std::exchange(finalizing_frame, address_of(__builtin_frame_address(0)));
    int count = 0;
    while (const auto due = (HeapLock{}, heap.references.finalization.take_due())) {
        due->function(pointer_to(due->key), pointer_to(due->data));
        ++count;
    }
    finalizing_frame = outer > finalizing_frame ? outer : 0;
    return count;
}

// The background marker runs on through a fork. The child drops all of its work.
void Runtime::prepare_fork() {
    get();
    HeapLock::acquire();
}

void Runtime::after_fork_in_parent() { HeapLock::release(); }

void Runtime::after_fork_in_child() {
    instance.load()->recover_from_fork();
    HeapLock::release();
}

void Runtime::recover_from_fork() {
    *is_same_process_ = 1;
    HeapLock::renew();
    heap.threads.keep_only_caller();
    heap.reporter.note_fork();
    collector.note_fork();
    allocator.note_fork();
    if (profiler) {
        std::construct_at(&profiler->output().lock); // a command may have held it
    }
    if (listener_) {
        listener_.release()->leave_to_parent();
    }
}

} // namespace tenure::detail::libgc
