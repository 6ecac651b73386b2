#pragma once

#include "workloads/outcome.hpp"

#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>

namespace workloads {

using Clock = std::chrono::steady_clock;

/// The threads of one run. Each calls start() and then stop(), and what lies between is timed.
class Crew {
public:
    Crew(unsigned size, Observer& observer) : size_{size}, observer_{observer} {}

    /// Calls `work(member)` for each member at once, member 0 on this thread. Throws what the
    /// first to fail threw.
    template <class M, class Work>
    Outcome run(M& memory, const Work& work) {
        return run_members([&](unsigned member) {
            const typename M::Thread scope{memory};
            return work(member);
        });
    }

    void start();
    void stop();

    /// Returns once all members are here and the last of them has run `action`.
    void meet(const std::function<void()>& action);

private:
    Outcome run_members(const std::function<Tally(unsigned)>& work);
    void run_member(const std::function<Tally(unsigned)>& work, unsigned member);
    void fail(std::exception_ptr failure);

    unsigned size_;
    Observer& observer_;

    std::mutex mutex_; // guards everything below
    std::condition_variable changed_;
    unsigned waiting_ = 0;
    unsigned meetings_ = 0;
    std::exception_ptr failure_;
    Clock::time_point start_time_;
    double start_cpu_seconds_ = 0;
    Outcome outcome_;
};

} // namespace workloads
