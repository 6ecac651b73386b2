#pragma once

#include "os/futex.hpp"

namespace tenure::detail {

/// Chooses one of the threads that eden has refused to run the collection. The others sleep until
/// it ends and are woken together, where a queue for the pause lock would release them one by one.
class Leadership {
public:
    /// Returns true if the caller now leads. Otherwise it has waited for the leader, or part of
    /// that.
    [[nodiscard]] bool lead_or_wait() {
        std::uint32_t turn = turns_;
        if (turn % 2 == 0) {
            return turns_.compare_exchange_strong(turn, turn + 1);
        }
        os::wait_while_equal(turns_, turn);
        return false;
    }

    /// The leader makes one, and resigns when it ends.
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
