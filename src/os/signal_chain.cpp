#include "os/signal_chain.hpp"

#include "os/process_wide.hpp"
#include "os/signals.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <ucontext.h>

namespace tenure::detail::os {
namespace {

struct sigaction action_for(int number) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    return action;
}

bool has_handler(const struct sigaction& action) {
    return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

bool uses_alternate_stack(const struct sigaction& action) {
    return has_handler(action) && (action.sa_flags & SA_ONSTACK) != 0;
}

// Go's runtime exports no symbol. It is known by its one handler for faults and for preemption.
bool is_gos_handler(int number, const struct sigaction& action) {
    return number == SIGURG && uses_alternate_stack(action) &&
           action.sa_handler == action_for(SIGFPE).sa_handler;
}

} // namespace

void HostsHandler::set(const struct sigaction& action) {
    const bool wants_details = (action.sa_flags & SA_SIGINFO) != 0;
    plain = has_handler(action) && !wants_details ? action.sa_handler : nullptr;
    with_details = has_handler(action) && wants_details ? action.sa_sigaction : nullptr;
}

void HostsHandler::take_from(HostsHandler& other) {
    plain = other.plain.exchange(nullptr);
    with_details = other.with_details.exchange(nullptr);
}

SignalChain& SignalChain::of(int number) {
    using Chains = SignalChain[NSIG];
    return process_wide<Chains, SharedPart::signal_handlers>()[number];
}

bool SignalChain::is_member(SignalEntry entry) const {
    return entry != nullptr && std::ranges::find(members_, entry) != members_.end();
}

void SignalChain::join(int number, SignalEntry entry) {
    TENURE_HOLDS(StopSignal::installing);
    const auto place = std::ranges::find(members_, nullptr);
    if (place == members_.end()) {
        fatal("more than %zu copies of the library use signal %d: link the shared library instead",
              members_.size(), number);
    }
    *place = entry;
    install(number, entry);
}

void SignalChain::leave(int number, SignalEntry entry) {
    TENURE_HOLDS(StopSignal::installing);
    const bool was_installed = action_for(number).sa_sigaction == entry;
    std::ranges::replace(members_, entry, SignalEntry{});
    const auto other = std::ranges::find_if(members_, [](auto each) { return each != nullptr; });
    if (other != members_.end()) {
        // This copy may be unloaded next.
        if (was_installed) {
            set_action(number, *other);
        }
        return;
    }
    leader_ = nullptr;
    if (was_installed) {
        if (hosts_.sa_handler == SIG_DFL) {
            // Discards any that a thread has blocked, whose default may be to end the process.
            static_cast<void>(std::signal(number, SIG_IGN));
        }
        sigaction(number, &hosts_, nullptr);
        handlers_[0].take_from(handlers_[1]);
    }
}

void SignalChain::install(int number, SignalEntry entry) {
    TENURE_HOLDS(StopSignal::installing);
    const struct sigaction current = action_for(number);
    if (!is_member(current.sa_sigaction)) {
        adopt_hosts(number, current);
    }
    if (current.sa_sigaction != entry) {
        set_action(number, entry);
    }
    leader_ = entry;
}

void SignalChain::adopt_hosts(int number, const struct sigaction& action) {
    hosts_ = action;
    handlers_[1].take_from(handlers_[0]);
    handlers_[0].set(action);
    host_is_go_ = is_gos_handler(number, action);
    const bool replaced = leader_ != nullptr;
    if ((handlers_[0].is_set() || replaced) && !host_is_go_) {
        warn_briefly("the program %s signal %d%s, with which Tenure stops threads. Tenure now "
                     "handles it, and passes on those that it did not send. Choose another with "
                     "-XX:StopSignal, or none with -XX:-UseStopSignal",
                     replaced ? "has replaced the handler for" : "has its own handler for", number,
                     number == SIGURG ? " (Urgent I/O condition)" : "");
    }
}

void SignalChain::set_action(int number, SignalEntry entry) {
    struct sigaction action {};
    action.sa_sigaction = entry;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    // A runtime with small stacks, such as Go's, needs every handler on the alternate stack, and
    // shows that in its own for SIGURG. Another host's may be too small for a checkpoint.
    if (uses_alternate_stack(hosts_) || uses_alternate_stack(action_for(SIGURG))) {
        action.sa_flags |= SA_ONSTACK;
    }
    // A stopped thread must not run the host's handlers, nor be cancelled. sigfillset() would leave
    // out the signal by which the C library cancels a thread.
    std::memset(&action.sa_mask, 0xFF, sizeof action.sa_mask);
    if (sigaction(number, &action, nullptr) != 0) {
        fatal("cannot install a handler for signal %d (errno %d)", number, errno);
    }
    leader_ = entry;
}

// The kernel drops a signal that is sent while one is pending. Go sends no other to a thread until
// its handler has seen that one, and ignores those it did not ask for. So its threads, which all
// have an alternate stack, pass on Tenure's too.
__attribute__((no_sanitize("thread"))) bool SignalChain::concerns_host(const siginfo_t& details,
                                                                       const void* context) const {
    return details.si_code != SI_QUEUE || details.si_value.sival_ptr != this ||
           (details.si_signo == SIGURG && host_is_go_ &&
            static_cast<const ucontext_t*>(context)->uc_stack.ss_size != 0);
}

// The host's handler may pass the signal on to the one that it replaced, which is Tenure's, or
// never return. So the visits are counted in the padding of `details`, which the kernel clears.
bool SignalChain::pass_to_host(int number, siginfo_t* details, void* context) const {
    const unsigned visit = reinterpret_cast<unsigned char*>(details + 1)[-1]++;
    if (visit < handlers_.size()) {
        if (const auto with_details = handlers_[visit].with_details.load()) {
            with_details(number, details, context);
        } else if (const auto plain = handlers_[visit].plain.load()) {
            plain(number);
        }
    }
    return visit == 0;
}

} // namespace tenure::detail::os
