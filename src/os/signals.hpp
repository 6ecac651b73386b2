#pragma once

#include "os/address.hpp"

#include <span>
#include <sys/types.h>

namespace tenure::detail::os {

/// Runs on the signalled thread, with the general registers that it was using.
using StopHandler = void (*)(std::span<const Address> registers);

/// Installs the process's handler on the first call, and lets the calling thread receive the
/// signal.
void accept_stop_signals(StopHandler handler);

/// `insist` is for a thread that has ignored earlier signals.
void send_stop_signal(pid_t thread, bool insist);

/// Has a signal that was sent to this thread delivered now, not during a later system call.
void take_pending_signals();

} // namespace tenure::detail::os
