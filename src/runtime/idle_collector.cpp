#include "runtime/idle_collector.hpp"

#include "collectors/periodic_policy.hpp"
#include "os/fatal.hpp"
#include "threads/attachments.hpp"

#include <cstdlib>

namespace tenure::detail {
namespace {

Duration idle_delay_of(const Config& config) {
    const bool gives_back =
        config.descriptor().collects() && (config.z_uncommit || !config.moves_concurrently());
    return std::chrono::milliseconds{gives_back ? config.idle_gc_delay_millis : 0};
}

/// Zero where the system does not tell.
double load_average() {
    double load = 0;
    return getloadavg(&load, 1) == 1 ? load : 0;
}

} // namespace

IdleCollector::IdleCollector(HeapCore& core)
    : core_{core}, idle_delay_{idle_delay_of(core.config)}, period_{PeriodicPolicy::interval_of(
                                                                core.config)},
      awaits_growth_{idle_delay_ != Duration{} || period_ != Duration{}} {}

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
    const bool when_idle = idle_delay_ != Duration{};
    const bool periodically = period_ != Duration{};
    const Duration shortest =
        when_idle && periodically ? std::min(idle_delay_, period_) : std::max(idle_delay_, period_);
    PeriodicPolicy periodic{core_.config, Clock::now()};
    for (IdlePolicy policy{idle_delay_, Clock::now()};;) {
        os::wait_while_equal(ending_, 0, shortest / 4);
        if (ending_ != 0) {
            return;
        }
        const IdlePolicy::Reading reading{Clock::now(), core_.recorder.allocated_bytes(),
                                          spare_bytes()};
        if (when_idle && policy.is_due(reading) && core_.threads.can_stop_promptly()) {
            core_.collect(Scope::whole, Cause::idle);
            policy.collected({Clock::now(), reading.allocated_bytes, reading.spare_bytes});
        }
        if (periodically &&
            periodic.is_due({Clock::now(), core_.recorder.collection_count(), load_average()}) &&
            core_.threads.can_stop_promptly()) {
            core_.collect(Scope::whole, Cause::periodic);
        }
    }
}

} // namespace tenure::detail
