#include "os/thread.hpp"

#include <csignal>
#include <cstdio>
#include <fcntl.h>
#include <pthread.h>
#include <string>
#include <system_error>
#include <unistd.h>

namespace tenure::detail::os {
namespace {

/// A new thread inherits its creator's mask, so there is no moment in which it could take a signal.
class SignalsBlocked {
public:
    SignalsBlocked() {
        sigset_t blocked;
        sigfillset(&blocked);
        // A blocked fault kills the process without running the host's crash handler.
        for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) {
            sigdelset(&blocked, fault);
        }
        pthread_sigmask(SIG_SETMASK, &blocked, &previous_);
    }
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }
    SignalsBlocked(const SignalsBlocked&) = delete;
    SignalsBlocked& operator=(const SignalsBlocked&) = delete;

private:
    sigset_t previous_{};
};

Span find_own_stack() {
    pthread_attr_t attributes;
    if (const int error = pthread_getattr_np(pthread_self(), &attributes); error != 0) {
        throw std::system_error{error, std::generic_category(),
                                "tenure: cannot find this thread's stack"};
    }
    void* lowest = nullptr;
    std::size_t bytes = 0;
    pthread_attr_getstack(&attributes, &lowest, &bytes);
    pthread_attr_destroy(&attributes);
    return {address_of(lowest), address_of(lowest) + bytes};
}

} // namespace

void Thread::start() {
    const std::lock_guard lock{starting};
    if (is_running()) {
        return;
    }
    const auto run = [](void* thread) noexcept -> void* {
        pthread_setname_np(pthread_self(), static_cast<Thread*>(thread)->name_);
        static_cast<Thread*>(thread)->body_();
        return nullptr;
    };
    const SignalsBlocked inherited;
    if (const int error = pthread_create(&handle_, nullptr, run, this); error != 0) {
        throw std::system_error{error, std::generic_category(),
                                std::string{"tenure: cannot start the thread "} + name_};
    }
    state_ = State::running;
}

void Thread::join() {
    if (is_running()) {
        pthread_join(handle_, nullptr);
    }
    state_ = State::idle;
}

void Thread::note_fork() {
    if (is_running() && pthread_equal(handle_, pthread_self()) == 0) {
        state_ = State::left_behind;
    }
}

void Thread::revive() {
    if (state_ == State::left_behind) {
        start();
    }
}

ThreadExitHook::~ThreadExitHook() {
    if (const pthread_key_t key = key_.exchange(none); key != none) {
        pthread_key_delete(key);
    }
}

void ThreadExitHook::arm() {
    pthread_key_t key = key_;
    int error = 0;
    if (pthread_key_t made{}; key == none && (error = pthread_key_create(&made, function_)) == 0) {
        if (key_.compare_exchange_strong(key, made)) {
            key = made;
        } else {
            pthread_key_delete(made);
        }
    }
    // Any other failure means that exit() has just deleted the key.
    if (error != 0 || (error = pthread_setspecific(key, this)) == ENOMEM) {
        throw std::system_error{error, std::generic_category(),
                                "tenure: cannot register for the end of this thread"};
    }
}

Span own_stack() {
    // On the main thread the search reads a file.
    static thread_local const Span stack = find_own_stack();
    return stack;
}

ThreadName thread_name(pid_t process, pid_t thread) {
    std::array<char, 64> path{};
    std::snprintf(path.data(), path.size(), "/proc/%d/task/%d/comm", process, thread);
    ThreadName name{};
    if (const int file = open(path.data(), O_RDONLY | O_CLOEXEC); file >= 0) {
        if (const ssize_t length = read(file, name.data(), name.size() - 1); length > 0) {
            name[static_cast<std::size_t>(length) - 1] = 0; // the newline
        }
        close(file);
    }
    return name;
}

} // namespace tenure::detail::os
