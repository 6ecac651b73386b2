#pragma once

#include "os/interruption.hpp"
#include "os/rules.hpp"

#include <sys/types.h>

namespace tenure::detail::os {

/// Runs on the signalled thread, perhaps on its alternate signal stack.
using StopHandler = void (*)(const Interruption& interruption);

/// One heap's use of a signal. A handler is installed for as long as any heap uses that signal, of
/// this copy of the library or another. A handler of the host's gets the signals that Tenure did
/// not send, and is put back at the end.
///
/// The caller of every member but unblock() holds a SignalTurn, which keeps the other
/// copies away from the handlers.
class StopSignal {
public:
    /// `handler` is the same in every call.
    StopSignal(int number, StopHandler handler);
    ~StopSignal();
    StopSignal(const StopSignal&) = delete;
    StopSignal& operator=(const StopSignal&) = delete;

    /// Lets the calling thread receive it.
    void unblock() const;

    /// Installs this copy's handler if another copy's is there. Call it before send().
    void begin_turn() const;

    /// `insist` is for a thread that has ignored earlier signals.
    void send(pid_t thread, bool insist) const;

    /// Installs the handler again if the host has replaced it. A pause may call this.
    void reclaim() const;

    /// Guards the handlers among this copy's heaps. Taken only by threads that it cannot stop.
    static constinit inline CheckedMutex installing;

private:
    const int number_;
};

/// Has a signal that was sent to this thread delivered now, not during a later system call.
void take_pending_signals();

} // namespace tenure::detail::os
