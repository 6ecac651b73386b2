#include "threads/worker_pool.hpp"

#include "os/malloc_rule.hpp"
#include "os/rules.hpp"

namespace tenure::detail {

WorkerPool::WorkerPool(unsigned size, const char* name) : size_{size} {
    try {
        for (unsigned worker = 1; worker < size; ++worker) {
            helpers_.emplace_back(name, [this, worker] { serve(worker); }).start();
        }
    } catch (...) {
        shut_down();
        throw;
    }
}

WorkerPool::~WorkerPool() { shut_down(); }

void WorkerPool::shut_down() {
    ending_ = true;
    ++round_;
    os::wake_all(round_);
    helpers_.clear();
}

void WorkerPool::prepare_fork(ForkPlan& plan) {
    for (os::Thread& helper : helpers_) {
        plan.restart(helper);
    }
    plan.in_child([this] { joined_ = 0; });
    // The child may have chosen other processors.
    plan.on_first_use([this] { placement_ = {}; });
}

void WorkerPool::run_erased(void* task, Call call, const char* caller) {
    if (size_ == 1) {
        call(task, 0);
        return;
    }
    TENURE_RULE(joined_ == 0, "a pool runs one task at a time");
    // A helper that is woken on the caller's processor is no help. With two processors the first
    // would not even get to run, so it is moved from here. The others move themselves.
    callers_processor_ = os::Placement::current_processor();
    if (placement_.avoid_only(callers_processor_)) {
        placement_.place(helpers_.front(), 1);
    }
    bans_malloc_ = os::MallocBan::is_in_force();
    task_ = task;
    call_ = call;
    probe<&WorkProbe::begin_task>(this, caller);
    joined_ = open_bit;
    ++round_;
    os::wake_all(round_);
    work_as(0);

    joined_ &= ~open_bit;
    for (os::Backoff backoff; joined_ != 0;) {
        backoff.wait();
    }
    probe<&WorkProbe::end_task>(this);
}

void WorkerPool::work_as(unsigned worker) {
    probe<&WorkProbe::join_task>(this);
    call_(task_, worker);
    probe<&WorkProbe::leave_task>();
}

void WorkerPool::serve(unsigned worker) {
    int avoided = -1;
    for (std::uint32_t seen = 0; !ending_;) {
        if (round_ == seen) {
            os::wait_while_equal(round_, seen);
            continue;
        }
        seen = round_;
        std::uint32_t joined = joined_;
        while ((joined & open_bit) != 0 && !joined_.compare_exchange_weak(joined, joined + 1)) {
        }
        if ((joined & open_bit) != 0) {
            if (worker > 1 && os::Placement::current_processor() == callers_processor_ &&
                std::exchange(avoided, callers_processor_) != callers_processor_) {
                placement_.place(pthread_self(), 1);
            }
            const os::MallocBan ban{bans_malloc_};
            work_as(worker);
            --joined_;
        }
    }
}

} // namespace tenure::detail
