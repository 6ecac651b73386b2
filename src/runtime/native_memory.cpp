#include "runtime/native_memory.hpp"

#include "threads/attachments.hpp"

namespace tenure::detail {

void NativeMemory::prepare_fork(ForkPlan& plan) {
    plan.renew(turn_);
    background_.prepare_fork(plan);
    // The child's resident memory is counted afresh.
    plan.in_child([this] {
        policy_.reset();
        for_resident_.reset();
    });
}

NativeMemory::Wait NativeMemory::wait_for(Unsettled& collection, std::int64_t bytes) const {
    const auto headroom = static_cast<std::int64_t>(
        std::max(ExternalAccount::least_growth, core_.config.usable_memory / 8));
    if (bytes > collection.bytes + headroom) {
        collection.bytes = bytes;
        return Wait::patiently;
    }
    return bytes > collection.bytes ? Wait::briefly : Wait::none;
}

void NativeMemory::wait(Wait how) {
    if (how != Wait::none) {
        const Suspension suspension;
        const Instant start = Clock::now();
        if (how == Wait::patiently) {
            background_.wait(std::chrono::hours{1});
            core_.finalizers.catch_up();
        } else if (background_.is_running()) {
            background_.wait(BackPressure::longest_wait);
        } else {
            core_.finalizers.wait_briefly();
        }
        core_.recorder.count_delay(Activity::external_memory_wait, Clock::now() - start);
    }
}

ResidentPolicy::Reading NativeMemory::read_resident() const {
    const Regions& regions = core_.memory.regions;
    return {static_cast<std::int64_t>(os::private_resident_bytes()) -
                static_cast<std::int64_t>(regions.touched_bytes()),
            owners_, core_.recorder.old_collection_count(), regions.usage().old, Clock::now()};
}

void NativeMemory::report_owners(std::uint32_t count) {
    const auto is_due = [&] {
        return owners_ >= owner_limit_ || os::coarse_time() != last_reading_.load();
    };
    owners_ += count;
    // A finalizer must not wait for a thread that is waiting for it.
    if (!is_due() || core_.finalizers.is_runner()) {
        return;
    }
    std::unique_lock turn{turn_, std::try_to_lock};
    if (!turn || !is_due()) {
        return;
    }
    const Wait how = check_resident();
    const std::uint64_t limit = !for_resident_        ? policy_->owner_limit()
                                : outruns_collection_ ? 0
                                                      : UINT64_MAX;
    owner_limit_ = limit;
    report_interval_ = static_cast<std::uint32_t>(
        std::clamp<std::uint64_t>(minus_or_zero(limit, owners_.load()) / 16, 1, 256));
    last_reading_ = os::coarse_time();
    turn.unlock();
    wait(how);
}

NativeMemory::Wait NativeMemory::check_resident() {
    const ResidentPolicy::Reading reading = read_resident();
    if (!policy_) {
        policy_.emplace(reading);
    }
    outruns_collection_ = for_resident_ && background_.is_running() &&
                          reading.native_bytes > for_resident_->bytes + policy_->allowance(reading);
    if (for_resident_) {
        if (background_.is_running() ||
            core_.finalizers.finished_count() < background_.tasks_queued()) {
            return wait_for(*for_resident_, reading.native_bytes);
        }
        policy_->settled(reading, background_.tasks_queued() > for_resident_->tasks_before);
        for_resident_.reset();
    }
    if (!policy_->is_due(reading)) {
        return Wait::none;
    }
    const Unsettled collection{core_.finalizers.finished_count(), reading.native_bytes};
    const Suspension suspension;
    background_.request();
    for_resident_ = collection;
    // With no signal, a pause that came later would have to wait for this thread to poll.
    if (!core_.config.use_stop_signal) {
        background_.wait(std::chrono::hours{1});
    }
    return Wait::briefly;
}

void NativeMemory::notice_declared_growth() {
    if (core_.finalizers.is_runner()) {
        return;
    }
    std::unique_lock turn{turn_, std::defer_lock};
    {
        const Suspension suspension;
        turn.lock();
    }
    const Wait how = account->bytes > account->limit ? check_declared() : Wait::none;
    turn.unlock();
    wait(how);
}

NativeMemory::Wait NativeMemory::check_declared() {
    const std::size_t bytes = account->bytes;
    if (for_declared_) {
        if (core_.finalizers.finished_count() < tasks_for_declared_) {
            constexpr std::size_t growth_per_wait = mib;
            account->limit = bytes + growth_per_wait;
            return wait_for(*for_declared_, static_cast<std::int64_t>(bytes));
        }
        for_declared_.reset();
        // The allowance grows with both kinds of live memory, so the collections cost linear time.
        const std::size_t live =
            minus_or_zero(account->bytes.load(), account->added.load() - added_at_collection_);
        account->limit = live + std::max({ExternalAccount::least_growth, live,
                                          core_.memory.regions.usage().old / 2});
        if (account->bytes <= account->limit) {
            return Wait::none;
        }
    }
    added_at_collection_ = account->added;
    const Suspension suspension;
    core_.collect(Scope::whole, Cause::external_memory);
    tasks_for_declared_ = core_.finalizers.queued_count();
    for_declared_ = Unsettled{.bytes = static_cast<std::int64_t>(bytes)};
    return Wait::briefly;
}

} // namespace tenure::detail
