#include "runtime/heap_state.hpp"

#include "collectors/registry.hpp"
#include "heap/verification.hpp"
#include "object/layout.hpp"
#include "observe/legacy_log.hpp"
#include "observe/unified_log.hpp"
#include "os/fatal.hpp"
#include "os/output.hpp"
#include "runtime/diagnostic_commands.hpp"
#include "runtime/forking.hpp"
#include "scopes/escape_table.hpp"

#include <cstdio>

namespace tenure::detail {

HeapState::HeapState(const Config& config, Heap& heap) : heap_{&heap}, config_{config} {
    for (const std::string& warning : config.warnings) {
        os::warn(warning);
    }
    if (const std::string flags = flags_to_print(config); !flags.empty()) {
        std::fputs(flags.c_str(), stdout);
        std::fflush(stdout);
    }
    core_ = std::make_unique<HeapCore>(
        config, [this](const HeapEvent& event) { publish(event); },
        [this](Threads& /*threads*/) { return std::make_unique<ServedThread>(*core_, *services_); },
        make_policy);
    services_.emplace(*core_);

    Recorder& recorder = core_->recorder;
    const std::lock_guard lock{events_lock_};
    if (!config.logs.empty()) {
        observers_.push_back(std::make_unique<UnifiedLog>(config_, recorder.uptime()));
    }
    if (config.has_legacy_log()) {
        observers_.push_back(std::make_unique<LegacyLog>(config_, recorder.uptime()));
    }
    if (!observers_.empty()) {
        recorder.measure_processor_times();
    }
    start_sampling();
    core_->threads.end_heap = [this] { end(); };
    ForkableHeaps::add(*this);
}

HeapProfiler& HeapState::profiler_of(const Heap& heap) {
    if (heap.state_->profiler() == nullptr) {
        throw std::logic_error{no_profiler_message};
    }
    return *heap.state_->profiler();
}

void HeapState::start_sampling() {
    if (config_.use_perf_data && perf_sampler_ == nullptr) {
        const Recorder& recorder = core_->recorder;
        const CounterSource source{[&recorder] { return recorder.stats(); },
                                   [&recorder] { return recorder.uptime(); }, static_type_count};
        perf_sampler_ = PerfSampler::start({config_, source, tally_});
    }
}

void HeapState::start_taking_commands() {
    if (config_.start_attach_listener && heap_ != nullptr && attach_listener_ == nullptr) {
        attach_listener_ = AttachListener::start([heap = heap_](auto command, auto argument) {
            return run_diagnostic_command(*heap, command, argument);
        });
    }
}

void HeapState::stop_taking_commands() {
    std::unique_ptr<AttachListener> ending; // it waits for a command, which may need the lock
    const std::lock_guard lock{core_->revival.lock};
    heap_ = nullptr;
    ending = std::move(attach_listener_);
}

void HeapState::hold_tables(ForkPlan& plan) { services_->hold_tables(plan); }

void HeapState::come_to_rest(ForkPlan& plan) {
    core_->revival.begin_fork(plan);
    core_->policy().hold_collections(plan);
    plan.hold(events_lock_);
    core_->revival.defer_steps(plan);
}

void HeapState::freeze(ForkPlan& plan) {
    core_->threads.freeze(plan, [](Mutator& mutator) { HeapThread::of(mutator).retire_buffers(); });
}

void HeapState::prepare_fork(ForkPlan& plan) {
    core_->prepare_fork(plan);
    services_->prepare_fork(plan);
    tally_.prepare_fork(plan);
    // The child leaves the parent's counter file and socket alone, and makes its own on first use.
    plan.in_child([this] {
        if (perf_sampler_ != nullptr) {
            perf_sampler_.release()->leave_to_parent();
        }
        if (attach_listener_ != nullptr) {
            attach_listener_.release()->leave_to_parent();
        }
    });
    plan.on_first_use([this] {
        start_sampling();
        start_taking_commands();
    });
    core_->revival.defer_steps(plan);
}

// Destructors may make more objects that have destructors.
void HeapState::run_all_destructors() {
    Finalizers& finalizers = core_->finalizers;
    for (bool found = finalizers.is_started(); found;) {
        finalizers.drain();
        core_->policy().inspect([&] {
            found = finalizers.discover_all();
            finalizers.release();
            found = found || finalizers.finished_count() != finalizers.queued_count();
        });
    }
}

// Only destructors and the last profile would still need the threads of a forked child.
void HeapState::settle_revival() noexcept {
    try {
        if (core_->finalizers.is_started() || services_->profiler) {
            core_->revival.run_if_due();
        }
    } catch (const std::exception& error) {
        warn_briefly("ending a heap without its threads (%s)", error.what());
    }
    core_->revival.cancel();
}

void HeapState::end() {
    const Suspension suspension;
    HeapCore& core = *core_;
    settle_revival();
    core.finalizers.close();
    if (services_->profiler) {
        set_listener({}); // what it uses may be gone by now
        services_->profiler->write_at_end();
    }
    services_->idle.stop();
    services_->native_memory.stop();
    services_->inner_roots.check();
    if (config_.check_refs) {
        core.policy().inspect(
            [&] { verify_if(core, core.policy(), false, "as the heap was destroyed"); });
    }
    core.policy().stop_cycles();
    run_all_destructors();
    core.finalizers.shut_down();
    services_->stop_thread();
    // For the logs alone: what the listener uses may be gone by now.
    set_listener({});
    core.recorder.report_sums();
    if (config_.print_scope_escapes) {
        std::fputs(escape_report(core).c_str(), stdout);
        std::fflush(stdout);
    }
    if (core.threads.scoped_count() != 0) {
        fatal("a thread attached to a Heap while that was being destroyed, and has not detached");
    }
    if (core.threads.lasting_count() != 0) {
        core.policy().inspect([&] { core.threads.outlive_heap(); });
    }
    {
        const std::lock_guard no_fork{ForkableHeaps::lock};
        ForkableHeaps::remove(*this);
    }
    delete this;
}

void HeapState::set_listener(std::function<void(const Event&)> listener) {
    const std::lock_guard lock{events_lock_};
    listener_.swap(listener);
    core_->recorder.measure_processor_times();
}

void HeapState::publish(const HeapEvent& event) {
    const std::lock_guard lock{events_lock_};
    tally_.on_event(event);
    for (const auto& observer : observers_) {
        observer->on_event(event);
    }
    if (listener_) {
        const bool nested = std::exchange(ForkableHeaps::is_in_listener, true);
        listening_ = std::this_thread::get_id();
        listener_(event);
        listening_ = std::thread::id{};
        ForkableHeaps::is_in_listener = nested;
    }
}

} // namespace tenure::detail
