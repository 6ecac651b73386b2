#include "workloads/crew.hpp"

#include "workloads/process_usage.hpp"

#include <thread>
#include <vector>

namespace workloads {

void Crew::start() {
    meet([this] {
        observer_.on_start();
        start_cpu_seconds_ = cpu_seconds();
        start_time_ = Clock::now();
    });
}

void Crew::stop() {
    meet([this] {
        outcome_.seconds = std::chrono::duration<double>{Clock::now() - start_time_}.count();
        outcome_.cpu_seconds = cpu_seconds() - start_cpu_seconds_;
        outcome_.peak_resident_bytes = peak_resident_bytes();
        observer_.on_stop();
    });
}

void Crew::meet(const std::function<void()>& action) {
    std::unique_lock lock{mutex_};
    if (++waiting_ == size_) {
        action();
        waiting_ = 0;
        ++meetings_;
        changed_.notify_all();
        return;
    }
    const unsigned this_meeting = meetings_;
    changed_.wait(lock, [&] { return meetings_ != this_meeting || failure_; });
    if (failure_) {
        std::rethrow_exception(failure_);
    }
}

Outcome Crew::run_members(const std::function<Tally(unsigned)>& work) {
    std::vector<std::jthread> threads;
    try {
        for (unsigned member = 1; member < size_; ++member) {
            threads.emplace_back([this, &work, member] { run_member(work, member); });
        }
        run_member(work, 0);
    } catch (...) {
        fail(std::current_exception());
    }
    threads.clear();
    if (failure_) {
        std::rethrow_exception(failure_);
    }
    return outcome_;
}

void Crew::run_member(const std::function<Tally(unsigned)>& work, unsigned member) {
    try {
        const Tally tally = work(member);
        const std::lock_guard lock{mutex_};
        outcome_.tally.operations += tally.operations;
        outcome_.tally.checksum += tally.checksum;
    } catch (...) {
        fail(std::current_exception());
    }
}

void Crew::fail(std::exception_ptr failure) {
    const std::lock_guard lock{mutex_};
    if (!failure_) {
        failure_ = std::move(failure);
    }
    changed_.notify_all();
}

} // namespace workloads
