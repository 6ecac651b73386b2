#include "os/signals.hpp"

#include "os/fatal.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <link.h>
#include <mutex>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>
#include <utility>

extern "C" __attribute__((weak)) void __tsan_init(); // NOLINT: the sanitizer's name

namespace tenure::detail::os {
namespace {

// ThreadSanitizer holds other signals back until the thread's next atomic or library call, which
// a thread that waits in read() or for a mutex never makes.
constexpr int forced_signal = SIGSYS;

bool thread_sanitizer_runs() { return &__tsan_init != nullptr; }

/// Its address marks the signals that this copy of the library sends.
constinit std::atomic<StopHandler> stop_handler{nullptr};

/// A handler of the host's, in a form that a signal handler can read. At most one part is set.
struct HostsHandler {
    void set(const struct sigaction& action) {
        const bool handled = action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
        const bool wants_details = (action.sa_flags & SA_SIGINFO) != 0;
        plain = handled && !wants_details ? action.sa_handler : nullptr;
        with_details = handled && wants_details ? action.sa_sigaction : nullptr;
    }

    void take_from(HostsHandler& other) {
        plain = other.plain.exchange(nullptr);
        with_details = other.with_details.exchange(nullptr);
    }

    [[nodiscard]] bool is_set() const { return plain != nullptr || with_details != nullptr; }

    std::atomic<void (*)(int)> plain{nullptr};
    std::atomic<void (*)(int, siginfo_t*, void*)> with_details{nullptr};
};

struct Installation {
    unsigned heaps = 0;
    struct sigaction hosts {};
    /// The one in `hosts`, and one that this library had replaced before that was installed.
    std::array<HostsHandler, 2> chain;
};

constinit std::array<Installation, NSIG> installations;

Installation& installation_of(int number) { return installations[static_cast<unsigned>(number)]; }

// The host's handler may pass the signal on to the one that it replaced, which is this library's,
// or never return. So the visits are counted in the details' padding, which the kernel clears.
// Returns whether this was the first.
bool pass_to_host(int number, siginfo_t* details, void* context) {
    const unsigned visit = reinterpret_cast<unsigned char*>(details + 1)[-1]++;
    if (const auto& chain = installation_of(number).chain; visit < chain.size()) {
        if (const auto with_details = chain[visit].with_details.load()) {
            with_details(number, details, context);
        } else if (const auto plain = chain[visit].plain.load()) {
            plain(number);
        }
    }
    return visit == 0;
}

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
    // mark when its queue is full.
    if ((details->si_code != SI_QUEUE || details->si_value.sival_ptr != &stop_handler) &&
        !pass_to_host(number, details, context)) {
        return;
    }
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
    stop_handler.load()({registers, register_count});
    errno = saved_errno;
}

template <class Action>
void for_each_signal(int number, Action action) {
    action(number);
    if (thread_sanitizer_runs()) {
        action(forced_signal);
    }
}

bool is_installed(int number) {
    struct sigaction current {};
    sigaction(number, nullptr, &current);
    return current.sa_sigaction == on_signal;
}

/// The caller holds the lock. `clash` completes the warning, if the host has a handler.
void install(int number, const char* clash) {
    Installation& installation = installation_of(number);
    struct sigaction& hosts = installation.hosts;
    sigaction(number, nullptr, &hosts);
    auto& [latest, earlier] = installation.chain;
    earlier.take_from(latest);
    latest.set(hosts);
    if (latest.is_set() || installation.heaps != 0) {
        warn_briefly("the program %s signal %d (%s), with which Tenure stops threads. Tenure now "
                     "handles it, and passes on those that it did not send. Choose another with "
                     "-XX:StopSignal, or none with -XX:-UseStopSignal",
                     clash, number, number < SIGRTMIN ? sigdescr_np(number) : "Real-time signal");
    }

    struct sigaction action {};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    // A stopped thread must not run the host's handlers.
    sigfillset(&action.sa_mask);
    if (sigaction(number, &action, nullptr) != 0) {
        fatal("cannot install a handler for signal %d (%s)", number, strerrordesc_np(errno));
    }
}

/// The caller holds the lock.
void install_if_missing(int number) {
    if (!is_installed(number)) {
        const bool first = installation_of(number).heaps == 0;
        install(number, first ? "has its own handler for" : "has replaced the handler for");
    }
}

void uninstall(int number) {
    const struct sigaction& hosts = installation_of(number).hosts;
    if (hosts.sa_handler == SIG_DFL) {
        // Discards any that a thread has blocked, whose default may be to end the process.
        static_cast<void>(std::signal(number, SIG_IGN));
    }
    sigaction(number, &hosts, nullptr);
    auto& [latest, earlier] = installation_of(number).chain;
    latest.take_from(earlier);
}

void queue_signal(pid_t thread, int number) {
    siginfo_t details{};
    details.si_signo = number;
    details.si_code = SI_QUEUE;
    details.si_value.sival_ptr = &stop_handler;
    syscall(SYS_rt_tgsigqueueinfo, getpid(), thread, number, &details);
}

} // namespace

StopSignal::StopSignal(int number, StopHandler handler) : number_{number} {
    const std::lock_guard lock{installing};
    if (stop_handler.exchange(handler) == nullptr && thread_sanitizer_runs()) {
        find_sanitizer_code();
    }
    for_each_signal(number, [](int each) {
        install_if_missing(each);
        ++installation_of(each).heaps;
    });
}

StopSignal::~StopSignal() {
    const std::lock_guard lock{installing};
    for_each_signal(number_, [](int each) {
        if (--installation_of(each).heaps == 0 && is_installed(each)) {
            uninstall(each);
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
    install_if_missing(number_);
}

void take_pending_signals() {
    // The kernel delivers them on the way back from any system call.
    syscall(SYS_gettid);
}

} // namespace tenure::detail::os
