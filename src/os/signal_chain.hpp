// Who handles a stop signal: the copies of the library that use it, and the host's own handlers,
// which get the signals that Tenure did not send. All copies in the process share this state.
#pragma once

#include <array>
#include <atomic>
#include <csignal>

namespace tenure::detail::os {

using SignalEntry = void (*)(int, siginfo_t*, void*);

/// A handler of the host's, in a form that a signal handler can read. At most one part is set.
struct HostsHandler {
    void set(const struct sigaction& action);
    void take_from(HostsHandler& other);
    [[nodiscard]] bool is_set() const { return plain != nullptr || with_details != nullptr; }

    std::atomic<void (*)(int)> plain;
    std::atomic<SignalEntry> with_details;
};

/// The handlers of one signal. It starts as zeros. But for the three functions that a handler
/// calls, the caller holds StopSignal::installing.
class SignalChain {
public:
    static SignalChain& of(int number);

    /// For a copy's first heap that uses the signal, and after its last. `entry` is its handler.
    void join(int number, SignalEntry entry);
    void leave(int number, SignalEntry entry);

    /// Makes `entry` the installed handler, and adds to the chain any of the host's that it finds.
    void install(int number, SignalEntry entry);

    /// Whether `entry` was installed last. The host may have replaced it since.
    [[nodiscard]] bool is_led_by(SignalEntry entry) const { return leader_ == entry; }

    /// What the signals that Tenure sends carry as their value.
    [[nodiscard]] void* mark() { return this; }

    /// Whether the host's handler must see this signal.
    [[nodiscard]] bool concerns_host(const siginfo_t& details, const void* context) const;

    /// Calls the host's next handler. Returns false if one of the host's handlers has passed the
    /// signal back to Tenure's.
    bool pass_to_host(int number, siginfo_t* details, void* context) const;

private:
    [[nodiscard]] bool is_member(SignalEntry entry) const;
    void adopt_hosts(int number, const struct sigaction& action);
    void set_action(int number, SignalEntry entry);

    std::array<SignalEntry, 32> members_;
    std::atomic<SignalEntry> leader_;
    struct sigaction hosts_; ///< what is put back at the end
    /// The handler in `hosts_`, and one that Tenure had replaced before the host installed that.
    std::array<HostsHandler, 2> handlers_;
    std::atomic<bool> host_is_go_;
};

} // namespace tenure::detail::os
