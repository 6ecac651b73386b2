#pragma once

#include "os/address.hpp"

#include <array>
#include <atomic>
#include <functional>
#include <mutex>
#include <pthread.h>
#include <sys/types.h>

namespace tenure::detail::os {

/// A named thread that takes none of the host's signals. A forked child can start it again.
class Thread {
public:
    Thread(const char* name, std::function<void()> body) : name_{name}, body_{std::move(body)} {}
    ~Thread() { join(); }
    Thread(const Thread&) = delete;
    Thread& operator=(const Thread&) = delete;

    /// Does nothing if it runs already. Throws std::system_error. The caller is not a running
    /// mutator: this takes locks while the stop signal is blocked.
    void start();

    /// Waits for the body to return. After that, revive() does nothing.
    void join();

    [[nodiscard]] bool is_running() const { return state_ == State::running; }
    [[nodiscard]] pthread_t handle() const { return handle_; }

    /// In a forked child, which has only the thread that called fork().
    void note_fork();

    /// Starts it if a fork has left it behind.
    void revive();

    static constinit inline std::mutex starting;

private:
    enum class State { idle, running, left_behind };

    const char* const name_;
    const std::function<void()> body_;
    pthread_t handle_{};
    std::atomic<State> state_{State::idle};
};

/// Has a function called when a thread ends: after the program's own thread_locals are gone, and
/// not in exit(), where a static Heap still needs its thread.
class ThreadExitHook {
public:
    constexpr explicit ThreadExitHook(void (*function)(void*)) : function_{function} {}
    /// Removes the hook, since after dlclose() the function no longer exists.
    ~ThreadExitHook();
    ThreadExitHook(const ThreadExitHook&) = delete;
    ThreadExitHook& operator=(const ThreadExitHook&) = delete;

    /// For the calling thread. Throws std::system_error.
    void enable();

private:
    static constexpr pthread_key_t none = ~pthread_key_t{0};

    void (*const function_)(void*);
    std::atomic<pthread_key_t> key_{none};
};

/// Ends with a zero, and is empty if the thread has gone. It does not call malloc.
using ThreadName = std::array<char, 17>;
ThreadName thread_name(pid_t process, pid_t thread);

} // namespace tenure::detail::os
