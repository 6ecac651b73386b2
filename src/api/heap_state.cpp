#include "api/heap_state.hpp"

#include "api/diagnostic_commands.hpp"
#include "collectors/cms/cms_collector.hpp"
#include "collectors/concurrent/concurrent_collector.hpp"
#include "collectors/g1/g1_collector.hpp"
#include "collectors/parallel/parallel_collector.hpp"
#include "observe/legacy_log.hpp"
#include "observe/unified_log.hpp"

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

HeapState::HeapState(const Config& config) : config_{config} {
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
        const PerfCounters counters{config_, recorder, *tally};
        observers_.push_back(std::move(tally));
        perf_sampler_ = PerfSampler::start(counters);
    }
}

void HeapState::start_taking_commands(Heap& heap) {
    if (config_.start_attach_listener) {
        attach_listener_ = AttachListener::start([&heap](auto command, auto argument) {
            return run_diagnostic_command(heap, command, argument);
        });
    }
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
        listener_(event);
    }
}

} // namespace tenure::detail
