#include "os/signals.hpp"

#include <cerrno>
#include <csignal>
#include <mutex>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

extern "C" __attribute__((weak)) void __tsan_init(); // NOLINT: the sanitizer's name

namespace tenure::detail::os {
namespace {

// Programs rarely use it, a stray one is ignored, and debuggers pass it on without stopping.
constexpr int stop_signal = SIGURG;

// ThreadSanitizer holds other signals back until the thread's next atomic or library call, which
// a thread that waits in read() or for a mutex never makes.
constexpr int forced_signal = SIGSYS;

bool thread_sanitizer_runs() { return &__tsan_init != nullptr; }

StopHandler stop_handler = nullptr;

std::span<const Address> general_registers(const ucontext_t& context) {
#if defined(__x86_64__)
    return {reinterpret_cast<const Address*>(context.uc_mcontext.gregs), 16};
#elif defined(__aarch64__)
    return {reinterpret_cast<const Address*>(context.uc_mcontext.regs), 31};
#else
#error "Tenure supports x86-64 and aarch64"
#endif
}

void on_signal(int number, siginfo_t* /*info*/, void* context) {
    const int saved_errno = errno;
    stop_handler(general_registers(*static_cast<ucontext_t*>(context)), number == forced_signal);
    errno = saved_errno;
}

template <class Action>
void for_each_signal(Action action) {
    action(stop_signal);
    if (thread_sanitizer_runs()) {
        action(forced_signal);
    }
}

} // namespace

void accept_stop_signals(StopHandler handler) {
    static std::once_flag installed;
    std::call_once(installed, [handler] {
        stop_handler = handler;
        struct sigaction action {};
        action.sa_sigaction = on_signal;
        action.sa_flags = SA_SIGINFO | SA_RESTART;
        // A stopped thread must not run the host's handlers.
        sigfillset(&action.sa_mask);
        for_each_signal([&](int number) { sigaction(number, &action, nullptr); });
    });

    sigset_t wanted;
    sigemptyset(&wanted);
    for_each_signal([&](int number) { sigaddset(&wanted, number); });
    pthread_sigmask(SIG_UNBLOCK, &wanted, nullptr);
}

void send_stop_signal(pid_t thread, bool insist) {
    syscall(SYS_tgkill, getpid(), thread, stop_signal);
    if (insist && thread_sanitizer_runs()) {
        syscall(SYS_tgkill, getpid(), thread, forced_signal);
    }
}

void take_pending_signals() {
    // The kernel delivers them on the way back from any system call.
    syscall(SYS_gettid);
}

} // namespace tenure::detail::os
