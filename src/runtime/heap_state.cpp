#include "runtime/heap_state.hpp"

#include "collectors/cms/cms_collector.hpp"
#include "collectors/concurrent/concurrent_collector.hpp"
#include "collectors/g1/g1_collector.hpp"
#include "collectors/parallel/parallel_collector.hpp"
#include "observe/legacy_log.hpp"
#include "observe/unified_log.hpp"
#include "os/fatal.hpp"
#include "runtime/diagnostic_commands.hpp"
#include "runtime/forking.hpp"

#include <cstdio>

namespace tenure::detail {
namespace {

std::unique_ptr<GarbageCollector> make_collector(const Config& config, Recorder::Sink sink) {
    switch (config.collector) {
    case Collector::cms:
        return std::make_unique<CmsCollector>(config, std::move(sink));
    case Collector::g1:
        return std::make_unique<G1Collector>(config, std::move(sink));
    case Collector::zgc:
    case Collector::c4:
        return std::make_unique<ConcurrentCollector>(config, std::move(sink));
    case Collector::serial:
    case Collector::parallel:
        break;
    }
    return std::make_unique<ParallelCollector>(config, std::move(sink));
}

} // namespace

HeapState::HeapState(const Config& config, Heap& heap) : heap_{&heap}, config_{config} {
    if (config.print_flags_final) {
        std::fputs(final_flags(config).c_str(), stdout);
        std::fflush(stdout);
    }
    collector_ = make_collector(config, [this](const Event& event) { publish(event); });
    services_.emplace(*collector_);

    Recorder& recorder = collector_->recorder;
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
    if (config.use_perf_data) {
        auto tally = std::make_unique<CollectionTally>(config.moves_concurrently());
        tally_ = tally.get();
        observers_.push_back(std::move(tally));
        start_sampling();
    }
    collector_->threads.end_heap = [this] { end(); };
    ForkableHeaps::add(*this);
}

void HeapState::start_sampling() {
    if (tally_ != nullptr && perf_sampler_ == nullptr) {
        perf_sampler_ = PerfSampler::start({config_, collector_->recorder, *tally_});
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
    const std::lock_guard lock{collector_->revival_lock};
    heap_ = nullptr;
    ending = std::move(attach_listener_);
}

void HeapState::hold_tables(ForkPlan& plan) { services_->hold_tables(plan); }

void HeapState::come_to_rest(ForkPlan& plan) {
    plan.hold(collector_->revival_lock);
    collector_->keep_collections_out(plan);
    plan.hold(events_lock_);
    collector_->revive_later(plan);
}

void HeapState::freeze(ForkPlan& plan) { collector_->freeze_threads(plan); }

void HeapState::prepare_fork(ForkPlan& plan) {
    collector_->prepare_fork(plan);
    services_->prepare_fork(plan);
    if (tally_ != nullptr) {
        tally_->prepare_fork(plan);
    }
    // The child gets files of its own.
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
    collector_->revive_later(plan);
}

// Destructors may make more objects that have destructors.
void HeapState::run_all_destructors() {
    Finalizers& finalizers = collector_->finalizers;
    WorkerPool alone{1, ""};
    for (bool found = finalizers.is_started(); found;) {
        finalizers.drain();
        collector_->inspect([&] {
            found = finalizers.discover(alone, nullptr, [](std::size_t) { return true; }) != 0;
            finalizers.release();
            found = found || finalizers.finished_count() != finalizers.queued_count();
        });
    }
}

void HeapState::end() {
    const Suspension suspension;
    GarbageCollector& collector = *collector_;
    collector.settle_revival();
    collector.finalizers.close();
    services_->idle.stop();
    if (config_.check_refs) {
        collector.inspect([&] { collector.verify_if(false, "as the heap was destroyed"); });
    }
    collector.stop_cycles();
    run_all_destructors();
    collector.finalizers.shut_down();
    services_->stop_thread();
    if (collector.threads.attached_count() != 0) {
        fatal("a thread attached to a Heap while that was being destroyed, and has not detached");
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
    collector_->recorder.measure_processor_times();
}

void HeapState::publish(const Event& event) {
    const std::lock_guard lock{events_lock_};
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
