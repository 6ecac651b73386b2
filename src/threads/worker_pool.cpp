#include "threads/worker_pool.hpp"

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
    // The child may have chosen other processors.
    plan.on_first_use([this] { placement_ = {}; });
}

void WorkerPool::run_erased(void* task, Call call, const char* caller) {
    if (size_ == 1) {
        call(task, 0);
        return;
    }
    TENURE_RULE(joined_ == 0, "a pool runs one task at a time");
    // A helper that is woken on the caller's processor is no help.
    if (placement_.avoid_only(os::Placement::current_processor())) {
        for (const os::Thread& helper : helpers_) {
            placement_.place(helper, 1);
        }
    }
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
            work_as(worker);
            --joined_;
        }
    }
}

} // namespace tenure::detail
