// A memory fence that one thread runs on behalf of the others: Linux's membarrier().
#pragma once

namespace tenure::detail::os {

/// Says whether the system allows it. A forked child inherits that. The first call takes some
/// milliseconds if the process already has several threads.
[[nodiscard]] bool enable_process_barrier();

/// Returns once every thread of the process has passed a full fence. The kernel interrupts the
/// processors that run one. It sends no signal, wakes no thread and waits for none to be scheduled.
[[nodiscard]] bool run_process_barrier();

} // namespace tenure::detail::os
