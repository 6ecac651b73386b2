#pragma once

#include "os/thread.hpp"

#include <pthread.h>
#include <sched.h>
#include <utility>

namespace tenure::detail::os {

/// Keeps background threads off the processors that the program is busy on.
///
/// Left alone, the scheduler may wake one beside a running thread, or pull it there in a moment of
/// idleness. The two then take turns of some milliseconds, each of which delays a request.
class Placement {
public:
    /// Threads will stay within the processors that the caller may use.
    Placement();

    static int current_processor() { return sched_getcpu(); }

    void forget_busy() { spare_ = allowed_; }
    void note_busy(int processor) { CPU_CLR(static_cast<unsigned>(processor), &spare_); }

    /// Makes `processor` the only busy one, and returns false if it was already.
    bool avoid_only(int processor) {
        if (std::exchange(avoided_, processor) == processor) {
            return false;
        }
        forget_busy();
        note_busy(processor);
        return true;
    }

    /// With fewer than `needed` spare processors, `thread` may use all.
    void place(pthread_t thread, unsigned needed) const;
    void place(const Thread& thread, unsigned needed) const {
        if (thread.is_running()) {
            place(thread.handle(), needed);
        }
    }

private:
    cpu_set_t allowed_{};
    cpu_set_t spare_{};
    int avoided_ = -1;
};

} // namespace tenure::detail::os
