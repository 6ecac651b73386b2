#include "runtime/idle_collector.hpp"

#include "os/fatal.hpp"
#include "threads/attachments.hpp"

namespace tenure::detail {

IdleCollector::IdleCollector(HeapCore& core)
    : core_{core}, awaits_growth_{core.config.idle_gc_delay_millis != 0 &&
                                  core.config.descriptor().collects() &&
                                  (core.config.z_uncommit || !core.config.moves_concurrently())} {}

std::size_t IdleCollector::spare_bytes() const {
    return minus_or_zero(core_.memory.regions.committed_bytes(), core_.config.min_heap_bytes);
}

void IdleCollector::start() noexcept {
    if (awaits_growth_.exchange(false)) {
        const Suspension suspension;
        try {
            thread_.start();
        } catch (const std::exception& error) {
            warn_briefly("going on without collections when idle (%s)", error.what());
        }
    }
}

void IdleCollector::stop() {
    awaits_growth_ = false;
    ending_ = 1;
    os::wake_all(ending_);
    thread_.join();
}

void IdleCollector::serve() {
    const Duration delay = std::chrono::milliseconds{core_.config.idle_gc_delay_millis};
    for (IdlePolicy policy{delay, Clock::now()};;) {
        os::wait_while_equal(ending_, 0, delay / 4);
        if (ending_ != 0) {
            return;
        }
        const IdlePolicy::Reading reading{Clock::now(), core_.recorder.allocated_bytes(),
                                          spare_bytes()};
        if (policy.is_due(reading) && core_.threads.can_stop_promptly()) {
            core_.collect(Scope::whole, Cause::idle);
            policy.collected({Clock::now(), reading.allocated_bytes, reading.spare_bytes});
        }
    }
}

} // namespace tenure::detail
