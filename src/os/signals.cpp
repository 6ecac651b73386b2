#include "os/signals.hpp"

#include <cerrno>
#include <csignal>
#include <link.h>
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

/// The code of the module that holds ThreadSanitizer's runtime.
Span sanitizer_code;

void find_sanitizer_code() {
    dl_iterate_phdr(
        [](dl_phdr_info* module, std::size_t /*size*/, void* /*unused*/) {
            for (const auto& segment : std::span{module->dlpi_phdr, module->dlpi_phnum}) {
                const Address start = module->dlpi_addr + segment.p_vaddr;
                const Span span{start, start + segment.p_memsz};
                if (segment.p_type == PT_LOAD &&
                    span.contains(reinterpret_cast<Address>(&__tsan_init))) {
                    sanitizer_code = span;
                }
            }
            return 0;
        },
        nullptr);
}

// Not instrumented, since it may have interrupted the sanitizer's own code.
__attribute__((no_sanitize("thread"))) void on_signal(int number, siginfo_t* /*info*/,
                                                      void* context) {
    const mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
    const auto* const registers = reinterpret_cast<const Address*>(machine.gregs);
    constexpr std::size_t register_count = 16;
    const Address instruction = registers[REG_RIP];
#elif defined(__aarch64__)
    const auto* const registers = reinterpret_cast<const Address*>(machine.regs);
    constexpr std::size_t register_count = 31;
    const Address instruction = machine.pc;
#else
#error "Tenure supports x86-64 and aarch64"
#endif

    // There the thread may hold a lock that every atomic operation needs. Clang links that code
    // into the program, so a thread that never leaves it is taken to be in a loop of the program's
    // own.
    constexpr unsigned patience = 1000;
    static constinit thread_local unsigned declined __attribute__((tls_model("initial-exec"))) = 0;
    if (number == forced_signal && instruction >= sanitizer_code.start &&
        instruction < sanitizer_code.end && ++declined < patience) {
        return;
    }
    declined = 0;

    const int saved_errno = errno;
    stop_handler({registers, register_count});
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
        if (thread_sanitizer_runs()) {
            find_sanitizer_code();
        }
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
