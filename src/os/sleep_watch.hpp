#pragma once

#include "os/interruption.hpp"

#include <cstdint>
#include <ctime>
#include <sys/types.h>

namespace tenure::detail::os {

/// Lets another thread tell whether a signalled thread went straight back to sleep in the system
/// call that the signal interrupted, and has slept ever since. Neither function calls malloc.
class SleepWatch {
public:
    /// For the signalled thread, as the last thing in its handler that may block.
    void begin(const SystemCall& call);

    /// False also if the kernel does not say. Only the first call after begin() reads /proc.
    [[nodiscard]] bool is_unbroken(pid_t thread);

private:
    [[nodiscard]] bool is_in_same_call(pid_t thread) const;
    [[nodiscard]] bool has_slept_once(pid_t thread) const;
    [[nodiscard]] std::optional<std::int64_t> processor_time() const;

    SystemCall call_;
    clockid_t clock_{};
    long sleeps_before_ = 0;
    /// The thread's processor time when it was found asleep. Any waking adds to it.
    std::optional<std::int64_t> asleep_at_;
};

} // namespace tenure::detail::os
