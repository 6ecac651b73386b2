#pragma once

#include "os/futex.hpp"

namespace tenure::detail {

/// Chooses one of the threads that eden has refused to run the collection. The others sleep until
/// it ends and are woken together, where a queue for the pause lock would wake them one by one.
class Leadership {
public:
    /// Returns true if the caller now leads. Otherwise it has lost the race or waited for the
    /// leader, and may have woken early, so it must check and ask again.
    [[nodiscard]] bool lead_or_wait() {
        std::uint32_t turn = turns_;
        if (turn % 2 == 0) {
            return turns_.compare_exchange_strong(turn, turn + 1);
        }
        os::wait_while_equal(turns_, turn);
        return false;
    }

    /// The leader's scope. Its end gives up the lead, and wakes the other threads.
    class Term {
    public:
        explicit Term(Leadership& leadership) : turns_{leadership.turns_} {}
        ~Term() {
            ++turns_;
            os::wake_all(turns_);
        }
        Term(const Term&) = delete;
        Term& operator=(const Term&) = delete;

    private:
        os::FutexWord& turns_;
    };

private:
    os::FutexWord turns_{0}; ///< odd while a thread leads
};

} // namespace tenure::detail
