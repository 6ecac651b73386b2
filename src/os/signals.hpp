#pragma once

#include "os/address.hpp"

#include <mutex>
#include <span>
#include <sys/types.h>

namespace tenure::detail::os {

/// Runs on the signalled thread, with the general registers that it was using.
using StopHandler = void (*)(std::span<const Address> registers);

/// One heap's use of a signal. The handler is installed for as long as any heap uses that signal.
/// A handler of the host's is reported in a warning, gets the signals that Tenure did not send, and
/// is put back at the end.
class StopSignal {
public:
    /// `handler` is the same in every call.
    StopSignal(int number, StopHandler handler);
    ~StopSignal();
    StopSignal(const StopSignal&) = delete;
    StopSignal& operator=(const StopSignal&) = delete;

    [[nodiscard]] int number() const { return number_; }

    /// Lets the calling thread receive it.
    void unblock() const;

    /// `insist` is for a thread that has ignored earlier signals.
    void send(pid_t thread, bool insist) const;

    /// Installs the handler again if the host has replaced it. A pause may call this.
    void reclaim() const;

    /// Taken only by threads that cannot be stopped.
    static constinit inline std::mutex installing;

private:
    const int number_;
};

/// Has a signal that was sent to this thread delivered now, not during a later system call.
void take_pending_signals();

} // namespace tenure::detail::os
