// The functions for threads, their stacks, the heap's lock and fork.
#include "libgc/runtime.hpp"
#include "os/own_stack.hpp"

namespace tenure::detail::libgc {

namespace {

struct StackBase {
    Address bottom;
};

/// The latest with that handle: an earlier one may be just past its join. Null if there is none.
JoinableThread* find_joinable(pthread_t handle) {
    const Locked runtime;
    auto& threads = runtime->heap.joinable_threads;
    const auto found = std::ranges::find_if(
        threads, [&](const JoinableThread& each) { return pthread_equal(each.handle, handle); });
    return found == threads.end() ? nullptr : &*found;
}

void keep_own_result(void* result) {
    if (const Locked runtime; JoinableThread* const thread = find_joinable(pthread_self())) {
        thread->result = result;
    }
}

/// `release` ends the life of the thread's handle, unless it returns an error.
template <class Release>
int release_thread(pthread_t handle, Release release) {
    const JoinableThread* const thread = find_joinable(handle);
    const int error = release();
    if (error == 0) {
        Locked()->heap.joinable_threads.remove_if(
            [&](const JoinableThread& each) { return &each == thread; });
    }
    return error;
}

void set_suspended(pthread_t handle, bool is_suspended) {
    const Locked runtime;
    if (ClientThread* const thread = runtime->heap.threads.find(handle)) {
        is_suspended ? runtime->heap.threads.suspend(*thread) : ClientThreads::resume(*thread);
    }
    if (JoinableThread* const thread = find_joinable(handle)) {
        thread->is_suspended = is_suspended;
    }
}

/// It is on the creator's stack, and so keeps the argument alive until the new thread has it.
struct ThreadStart {
    ClientFunction function;
    void* argument;
    bool is_joinable;
    os::FutexWord is_taken{0};
};

void* run_thread(void* erased) {
    auto& start = *static_cast<ThreadStart*>(erased);
    const ClientFunction function = start.function;
    Runtime::get().register_caller(0);
    if (start.is_joinable) {
        Locked()->heap.joinable_threads.push_front({.handle = pthread_self()});
    }
    void* const argument = start.argument;
    start.is_taken = 1;
    os::wake_all(start.is_taken);
    void* const result = function(argument);
    keep_own_result(result);
    return result;
}

/// Sets whether the caller is blocked, for a scope that an exception or a cancellation may end.
class BlockedAt {
public:
    explicit BlockedAt(const std::optional<StackView>& view) : before_{change(view)} {}
    ~BlockedAt() { change(before_); }
    BlockedAt(const BlockedAt&) = delete;
    BlockedAt& operator=(const BlockedAt&) = delete;

private:
    static std::optional<StackView> change(const std::optional<StackView>& view) {
        if (own_thread == nullptr) {
            return {};
        }
        const int callers_errno = errno;
        Runtime& runtime = Runtime::get();
        const auto before = (HeapLock{}, std::exchange(own_thread->blocked_at, view));
        if (!view) {
            runtime.heap.threads.wait_if_suspended();
        }
        errno = callers_errno;
        return before;
    }

    const std::optional<StackView> before_;
};

} // namespace

extern "C" {

TENURE_LIBGC_API int GC_pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                       ClientFunction function, void* argument) {
    Runtime::get();
    int detach_state = PTHREAD_CREATE_JOINABLE;
    if (attributes != nullptr) {
        pthread_attr_getdetachstate(attributes, &detach_state);
    }
    ThreadStart start{function, argument, detach_state == PTHREAD_CREATE_JOINABLE};
    const int error = pthread_create(thread, attributes, run_thread, &start);
    while (error == 0 && start.is_taken == 0) {
        os::wait_while_equal(start.is_taken, 0);
    }
    return error;
}

TENURE_LIBGC_API int GC_pthread_join(pthread_t thread, void** result) {
    return release_thread(thread, [&] { return pthread_join(thread, result); });
}

TENURE_LIBGC_API int GC_pthread_detach(pthread_t thread) {
    return release_thread(thread, [&] { return pthread_detach(thread); });
}

TENURE_LIBGC_API int GC_pthread_cancel(pthread_t thread) { return pthread_cancel(thread); }

TENURE_LIBGC_API void GC_pthread_exit(void* result) {
    keep_own_result(result);
    pthread_exit(result);
}

TENURE_LIBGC_API int GC_pthread_sigmask(int how, const sigset_t* signals, sigset_t* before) {
    if (signals == nullptr || how == SIG_UNBLOCK) {
        return pthread_sigmask(how, signals, before);
    }
    sigset_t spared = *signals;
    sigdelset(&spared, client.suspend_signal);
    return pthread_sigmask(how, &spared, before);
}

// Any thread may register at any time.
TENURE_LIBGC_API void GC_allow_register_threads() { Runtime::get(); }
// They start when a collection first needs them, also in a forked child.
TENURE_ALSO_NAMED(GC_start_mark_threads, GC_allow_register_threads);

TENURE_LIBGC_API int GC_register_my_thread(const StackBase* base) {
    return Runtime::get().register_caller(base->bottom) ? success : duplicate;
}

TENURE_LIBGC_API int GC_unregister_my_thread() {
    Runtime::get().unregister_caller();
    return success;
}

TENURE_LIBGC_API int GC_thread_is_registered() { return own_thread != nullptr ? 1 : 0; }

// A stopped thread asks the kernel for its signal stack.
TENURE_LIBGC_API void GC_register_altstack(void* /*stack*/, std::size_t /*bytes*/,
                                           void* /*alternate*/, std::size_t /*alternate_bytes*/) {}

TENURE_LIBGC_API int GC_get_stack_base(StackBase* base) {
    try {
        os::find_own_stack();
    } catch (const std::system_error&) {
        return unimplemented;
    }
    base->bottom = os::own_stack(~Address{0}).end;
    return success;
}

TENURE_LIBGC_API void* GC_call_with_stack_base(void* (*function)(StackBase*, void*), void* data) {
    StackBase base{address_of(__builtin_frame_address(0))};
    void* const result = function(&base, data);
    asm volatile("" : : "r"(&base) : "memory"); // no tail call
    return result;
}

TENURE_LIBGC_API void* GC_get_my_stackbottom(StackBase* base) {
    const Locked runtime;
    if (own_thread == nullptr) {
        abort_client("GC_get_my_stackbottom: the thread is not registered");
    }
    base->bottom = own_thread->bottom();
    return own_thread;
}

TENURE_LIBGC_API void GC_set_stackbottom(void* handle, const StackBase* base) {
    ClientThread* const thread =
        handle != nullptr ? static_cast<ClientThread*>(handle) : own_thread;
    if (thread == nullptr && Runtime::if_started() != nullptr) {
        abort_client("GC_set_stackbottom: the thread is not registered");
    }
    (thread != nullptr ? thread->bottom() : GC_stackbottom) = base->bottom;
}

TENURE_LIBGC_API void* GC_do_blocking(ClientFunction function, void* data) {
    void* result = nullptr;
    with_registers_saved([&](Address top) {
        const BlockedAt blocked{StackView::of_caller(top, false)};
        result = function(data);
    });
    return result;
}

TENURE_LIBGC_API void* GC_call_with_gc_active(ClientFunction function, void* data) {
    const BlockedAt active{std::nullopt};
    // The thread may have registered deeper in its stack.
    const Address frame = address_of(__builtin_frame_address(0));
    if (own_thread != nullptr && own_thread->bottom() < frame &&
        os::own_stack(frame).contains(own_thread->bottom())) {
        own_thread->bottom() = frame;
    }
    return function(data);
}

TENURE_LIBGC_API void GC_alloc_lock() {
    if (Runtime::if_started() != nullptr) {
        Runtime::get();
    }
    HeapLock::acquire();
}

TENURE_LIBGC_API void GC_alloc_unlock() { HeapLock::release(); }

TENURE_LIBGC_API void* GC_call_with_alloc_lock(ClientFunction function, void* data) {
    const HeapLock lock;
    return function(data);
}

TENURE_LIBGC_API void GC_stop_world_external() {
    Runtime& runtime = Runtime::get();
    HeapLock::acquire();
    runtime.heap.threads.stop_others();
}

TENURE_LIBGC_API void GC_start_world_external() {
    Runtime::get().heap.threads.resume_others();
    HeapLock::release();
}

TENURE_LIBGC_API void GC_suspend_thread(pthread_t handle) {
    set_suspended(handle, true);
    Runtime::get().heap.threads.wait_if_suspended();
}

TENURE_LIBGC_API void GC_resume_thread(pthread_t handle) { set_suspended(handle, false); }

TENURE_LIBGC_API int GC_is_thread_suspended(pthread_t handle) {
    const Locked runtime;
    if (const ClientThread* const thread = runtime->heap.threads.find(handle)) {
        return (thread->state & ClientThread::for_program) != 0 ? 1 : 0;
    }
    const JoinableThread* const ended = find_joinable(handle);
    return ended != nullptr && ended->is_suspended ? 1 : 0;
}

// The library has installed handlers of its own, unless the program has asked to call these.
TENURE_LIBGC_API void GC_atfork_prepare() {
    if (client.handle_fork == -1) {
        Runtime::prepare_fork();
    }
}

TENURE_LIBGC_API void GC_atfork_parent() {
    if (client.handle_fork == -1) {
        Runtime::after_fork_in_parent();
    }
}

TENURE_LIBGC_API void GC_atfork_child() {
    if (client.handle_fork == -1) {
        Runtime::after_fork_in_child();
    }
}

} // extern "C"

} // namespace tenure::detail::libgc
