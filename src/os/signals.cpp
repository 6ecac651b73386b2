#include "os/signals.hpp"

#include "os/signal_chain.hpp"
#include "os/valgrind.hpp"

#include <array>
#include <atomic>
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

// ThreadSanitizer holds other signals back until the thread's next atomic or library call, which
// a thread that waits in read() or for a mutex never makes.
constexpr int forced_signal = SIGSYS;

bool thread_sanitizer_runs() { return &__tsan_init != nullptr; }

constinit std::atomic<StopHandler> stop_handler{nullptr};

/// This copy's use of one signal. Guarded by StopSignal::installing.
struct SignalUse {
    unsigned heaps = 0;
    SignalChain* chain = nullptr; ///< set before the handler is first installed, and never changed
};

constinit SignalUse signal_uses[NSIG];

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
__attribute__((no_sanitize("thread"))) void on_signal(int number, siginfo_t* details,
                                                      void* context) {
    // Any signal serves to stop the thread: the kernel merges two that are pending, and drops the
    // value that identifies Tenure's when its queue is full.
    const SignalChain& chain = *signal_uses[number].chain;
    if (chain.concerns_host(*details, context) && !chain.pass_to_host(number, details, context)) {
        return;
    }
#if defined(__x86_64__)
    const auto instruction =
        static_cast<Address>(static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP]);
#else
    const Address instruction = static_cast<ucontext_t*>(context)->uc_mcontext.pc;
#endif

    // Inside ThreadSanitizer's code, the thread may hold a lock that every atomic operation needs.
    // But Clang links that code into the program, where it cannot be told from the program's own.
    // So a thread that never leaves the module is stopped in the end.
    constexpr unsigned patience = 1000;
    static constinit thread_local unsigned declined __attribute__((tls_model("initial-exec"))) = 0;
    if (number == forced_signal && instruction >= sanitizer_code.start &&
        instruction < sanitizer_code.end && ++declined < patience) {
        return;
    }
    declined = 0;

    const int saved_errno = errno;
    stop_handler.load()({context, !thread_sanitizer_runs() && !valgrind::is_running()});
    errno = saved_errno;
}

template <class Action>
void for_each_signal(int number, Action action) {
    action(number);
    if (thread_sanitizer_runs()) {
        action(forced_signal);
    }
}

void queue_signal(pid_t thread, int number) {
    siginfo_t details{};
    details.si_signo = number;
    details.si_code = SI_QUEUE;
    details.si_value.sival_ptr = signal_uses[number].chain->mark();
    syscall(SYS_rt_tgsigqueueinfo, getpid(), thread, number, &details);
}

} // namespace

StopSignal::StopSignal(int number, StopHandler handler) : number_{number} {
    const std::lock_guard lock{installing};
    if (stop_handler.exchange(handler) == nullptr) {
        Interruption::learn_frame_layout();
        if (thread_sanitizer_runs()) {
            find_sanitizer_code();
        }
    }
    for_each_signal(number, [](int each) {
        SignalUse& use = signal_uses[each];
        if (use.chain == nullptr) {
            use.chain = &SignalChain::of(each);
        }
        if (use.heaps++ == 0) {
            use.chain->join(each, on_signal);
        } else {
            use.chain->install(each, on_signal);
        }
    });
}

StopSignal::~StopSignal() {
    const std::lock_guard lock{installing};
    for_each_signal(number_, [](int each) {
        if (SignalUse& use = signal_uses[each]; --use.heaps == 0) {
            use.chain->leave(each, on_signal);
        }
    });
}

void StopSignal::begin_turn() const {
    for_each_signal(number_, [](int each) {
        if (SignalChain& chain = *signal_uses[each].chain; !chain.is_led_by(on_signal)) {
            const std::lock_guard lock{installing};
            chain.install(each, on_signal);
        }
    });
}

void StopSignal::unblock() const {
    sigset_t wanted;
    sigemptyset(&wanted);
    for_each_signal(number_, [&](int each) { sigaddset(&wanted, each); });
    pthread_sigmask(SIG_UNBLOCK, &wanted, nullptr);
}

void StopSignal::send(pid_t thread, bool insist) const {
    queue_signal(thread, number_);
    if (insist && thread_sanitizer_runs()) {
        queue_signal(thread, forced_signal);
    }
}

void StopSignal::reclaim() const {
    const std::lock_guard lock{installing};
    signal_uses[number_].chain->install(number_, on_signal);
}

void take_pending_signals() {
    // The kernel delivers them on the way back from any system call.
    syscall(SYS_gettid);
}

} // namespace tenure::detail::os
