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

sigset_t all_but_faults() {
    sigset_t signals;
    sigfillset(&signals);
    // Faults stay unblocked: a blocked one kills the process without running the host's crash
    // handler.
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) {
        sigdelset(&signals, fault);
    }
    return signals;
}

/// A new thread inherits its creator's mask, so there is no moment in which it could take a signal.
/// The default stop signal is the exception: another copy of the library may need to stop the
/// creator, while that waits for a lock of malloc which an already stopped thread holds.
class SignalsBlocked {
public:
    SignalsBlocked() {
        sigset_t blocked = all_but_faults();
        sigdelset(&blocked, SIGURG);
        pthread_sigmask(SIG_BLOCK, &blocked, &previous_);
    }
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }
    SignalsBlocked(const SignalsBlocked&) = delete;
    SignalsBlocked& operator=(const SignalsBlocked&) = delete;

private:
    sigset_t previous_{};
};

} // namespace

void Thread::start() {
    const std::lock_guard lock{starting};
    if (is_running()) {
        return;
    }
    const auto run = [](void* thread) noexcept -> void* {
        const sigset_t blocked = all_but_faults();
        pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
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

void ThreadExitHook::enable() {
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
