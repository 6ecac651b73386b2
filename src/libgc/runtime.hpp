#pragma once

#include "libgc/allocator.hpp"
#include "libgc/heap_lock.hpp"
#include "libgc/profiler.hpp"
#include "observe/attach_listener.hpp"
#include "os/thread.hpp"

namespace tenure::detail::libgc {

/// The library's one heap, and its life in the process: its start, threads, forks and finalizers.
/// It is never destroyed, since the program may allocate until its very end.
class Runtime {
public:
    /// Starts it on first use. If it cannot, the process ends with a message.
    static Runtime& get() {
        Runtime* const runtime = instance;
        if (runtime == nullptr || *runtime->is_same_process_ == 0) [[unlikely]] {
            return start_or_recover();
        }
        return *runtime;
    }
    /// Null before that.
    static Runtime* if_started() { return instance; }

    /// Returns false if the caller is registered already. With a `bottom` of 0, it finds its own.
    bool register_caller(Address bottom);
    void unregister_caller();

    /// For a call that may collect, outside the lock: runs the finalizers that are due, or tells
    /// the program of them.
    void attend_to_finalizers() {
        if (heap.references.finalization.has_due()) [[unlikely]] {
            notify_or_finalize();
        }
    }
    /// Returns how many it ran.
    int run_finalizers();

    /// For an allocation that has failed.
    void note_refusal(std::size_t bytes);

    static void prepare_fork();
    static void after_fork_in_parent();
    static void after_fork_in_child();

    HeapParts heap;
    Collector collector{heap};
    Allocator allocator{heap, collector};
    std::optional<Profiler> profiler;

private:
    Runtime();
    static Runtime& start_or_recover();
    void recover_from_fork();
    void notify_or_finalize();
    static void on_thread_exit(void* hook);
    static void on_process_exit();

    static constinit inline std::atomic<Runtime*> instance{nullptr};

    /// The kernel clears this page in any child, also one whose fork ran no handlers.
    os::Mapping fork_mark_{os::page_bytes(), "the heap's tables"};
    volatile char* const is_same_process_ = pointer_to<char>(fork_mark_.span().start);
    os::ThreadExitHook exit_hook_{on_thread_exit};
    std::atomic<std::size_t> notified_collection_{0};
    std::unique_ptr<AttachListener> listener_;
};

/// The heap, with its lock held for as long as this lasts: `Locked()->heap.roots.clear()`.
class Locked {
public:
    Runtime* operator->() const { return &runtime_; }

private:
    Runtime& runtime_ = Runtime::get();
    HeapLock lock_;
};

} // namespace tenure::detail::libgc
