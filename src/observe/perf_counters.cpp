#include "observe/perf_counters.hpp"

#include "config/flag_text.hpp"
#include "observe/generation_names.hpp"
#include "os/owned_descriptor.hpp"

#include <algorithm>
#include <fcntl.h>

namespace tenure::detail {
namespace {

constexpr std::size_t command_line_room = 1024;

std::string own_command_line() {
    const os::OwnedDescriptor file{open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC)};
    std::string line(command_line_room, '\0');
    if (read(file.get(), line.data(), line.size()) <= 0) {
        return program_invocation_name;
    }
    line.erase(line.find_last_not_of('\0') + 1);
    std::ranges::replace(line, '\0', ' ');
    return line;
}

void add_space_counters(PerfImage& image, const std::string& prefix, HeapUse::Space space) {
    image.add_bytes(prefix + ".capacity", space.capacity);
    image.add_bytes(prefix + ".used", space.used);
}

void add_limit_counters(PerfImage& image, const std::string& prefix, std::size_t least,
                        std::size_t most) {
    image.add_bytes(prefix + ".minCapacity", least);
    image.add_bytes(prefix + ".maxCapacity", most);
}

void add_generation_counters(PerfImage& image, const Config& config, const HeapUse& use) {
    const std::string young = "sun.gc.generation.0";
    const std::size_t young_capacity = young_of(use).capacity;
    add_limit_counters(
        image, young, std::min(young_capacity, config.new_size.value_or(0)),
        std::max(young_capacity, config.max_new_size.value_or(config.max_heap_bytes)));
    image.add_bytes(young + ".capacity", young_capacity);
    add_space_counters(image, young + ".space.0", use.eden);
    // Survivors move to fresh regions, not between two spaces. HotSpot's G1 also shows them as S1.
    add_space_counters(image, young + ".space.1", {});
    add_space_counters(image, young + ".space.2", use.survivor);
    image.add_bytes("sun.gc.policy.desiredSurvivorSize",
                    config.desired_survivor_bytes(use.survivor.capacity));

    const std::string old = "sun.gc.generation.1";
    add_limit_counters(image, old, 0, config.max_heap_bytes);
    image.add_bytes(old + ".capacity", use.old.capacity);
    add_space_counters(image, old + ".space.0", use.old);
}

void add_type_counters(PerfImage& image, const Stats& stats, std::size_t type_count) {
    const std::size_t bytes = stats.use.metaspace_bytes;
    // Type descriptions come from malloc, so the metaspace's capacity equals its use.
    add_space_counters(image, "sun.gc.metaspace", {bytes, bytes});
    add_limit_counters(image, "sun.gc.metaspace", 0, bytes);
    image.add_count("java.cls.loadedClasses", type_count + stats.types_defined);
    image.add_count("java.cls.unloadedClasses", stats.types_unloaded);
    image.add_bytes("sun.cls.unloadedBytes", stats.unloaded_type_bytes);
    image.add_bytes("sun.cls.loadedBytes", bytes + stats.unloaded_type_bytes);
}

/// jstat adds some of these to others, and that of JDK 8 warns of any that is missing.
void add_zero_counters(PerfImage& image) {
    add_space_counters(image, "sun.gc.compressedclassspace", {});
    add_limit_counters(image, "sun.gc.compressedclassspace", 0, 0);
    for (const std::string what : {"sharedLoaded", "sharedUnloaded"}) {
        image.add_count("java.cls." + what + "Classes", 0);
        image.add_bytes("sun.cls." + what + "Bytes", 0);
    }
    image.add_time("sun.cls.time", {});
}

void add_collection_counters(PerfImage& image, const CollectionTally::Figures& figures) {
    for (std::size_t index = 0; index < figures.totals.size(); ++index) {
        const std::string prefix = os::text("sun.gc.collector.%zu.", index);
        image.add_count(prefix + "invocations", figures.totals[index].count);
        image.add_time(prefix + "time", figures.totals[index].time);
    }
    image.add_text("sun.gc.cause", figures.cause.empty() ? "No GC" : figures.cause);
    image.add_text("sun.gc.lastCause", figures.last_cause.empty() ? "No GC" : figures.last_cause);

    for (std::size_t index = 0; index < figures.recent.size(); ++index) {
        const CollectionTally::Recent& pause = figures.recent[index];
        const std::string prefix = os::text("tenure.recent.%zu.", index);
        image.add_text(prefix + "name", pause.name);
        image.add_text(prefix + "cause", pause.cause);
        image.add_time(prefix + "start", pause.start);
        image.add_time(prefix + "time", pause.duration);
        image.add_bytes(prefix + "before", pause.used_before);
        image.add_bytes(prefix + "after", pause.used_after);
    }
}

void add_bucket_counters(PerfImage& image, const PauseBuckets& buckets) {
    for (std::size_t bucket = 0; bucket < buckets.counts.size(); ++bucket) {
        image.add_count(PauseBuckets::counter_name(bucket), buckets.counts[bucket]);
    }
    image.add_time("tenure.pauses.buckets.time", buckets.total);
}

void add_age_counters(PerfImage& image, const Config& config, const std::optional<Ages>& latest) {
    const bool keeps_ages = config.descriptor().moving == Moving::in_pauses;
    const unsigned most = keeps_ages ? config.max_tenuring_threshold : 0;
    const Ages ages = latest.value_or(Ages{.tenuring_threshold = most});
    image.add_number("sun.gc.policy.tenuringThreshold", perf::Unit::none, ages.tenuring_threshold);
    image.add_number("sun.gc.policy.maxTenuringThreshold", perf::Unit::none, most);
    if (!keeps_ages) {
        return;
    }
    image.add_number("sun.gc.generation.0.agetable.size", perf::Unit::none, ages.bytes.size());
    for (std::size_t age = 0; age < ages.bytes.size(); ++age) {
        image.add_bytes(os::text("sun.gc.generation.0.agetable.bytes.%02zu", age), ages.bytes[age]);
    }
}

void add_stats_counters(PerfImage& image, const Stats& stats) {
    image.add_bytes("tenure.heap.used", stats.used_bytes);
    image.add_bytes("tenure.heap.committed", stats.committed_bytes);
    image.add_bytes("tenure.heap.max", stats.max_bytes);
    image.add_bytes("tenure.heap.allocated", stats.allocated_bytes);
    image.add_count("tenure.collections.young", stats.young_collections);
    image.add_count("tenure.collections.old", stats.old_collections);
    image.add_count("tenure.pauses.count", stats.pause_count);
    image.add_time("tenure.pauses.time", stats.total_pause);
    image.add_time("tenure.pauses.longest", stats.max_pause);
    image.add_count("tenure.stalls.count", stats.stall_count);
    image.add_time("tenure.stalls.time", stats.total_stall);
    image.add_time("tenure.stalls.longest", stats.max_stall);
    image.add_time("tenure.checkpoints.longest", stats.max_checkpoint);
    image.add_time("tenure.pacing.time", stats.total_pacing);
    image.add_count("tenure.scopes.count", stats.scope_count);
    image.add_bytes("tenure.scopes.freed", stats.scope_freed_bytes);
    image.add_bytes("tenure.scopes.escaped", stats.scope_escaped_bytes);
}

} // namespace

PerfCounters::PerfCounters(const Config& config, CounterSource source, const CollectionTally& tally)
    : config_{config}, source_{std::move(source)}, tally_{tally} {
    using namespace std::chrono;
    const Flag& collector = flag_of(config.collector);
    const std::string heap_size =
        format_value(FlagKind::size, static_cast<FlagValue>(config.max_heap_bytes));
    const auto birth = system_clock::now().time_since_epoch() - source_.uptime();

    constants_.add_text("tenure.collector", collector.collector_name);
    constants_.add_text("sun.rt.javaCommand", own_command_line(), command_line_room);
    constants_.add_text("java.rt.vmArgs", syntax_of(collector) + " -Xmx" + heap_size);
    constants_.add_text("java.rt.vmFlags", "");
    constants_.add_number("sun.os.hrt.frequency", perf::Unit::hertz, Duration::period::den);
    constants_.add_number("sun.rt.createVmBeginTime", perf::Unit::none,
                          static_cast<std::uint64_t>(duration_cast<milliseconds>(birth).count()));
    add_zero_counters(constants_);
}

PerfImage PerfCounters::sample() const {
    const CollectionTally::Figures figures = tally_.figures();
    const Stats stats = source_.stats();
    PerfImage image = constants_;
    image.add_time("sun.os.hrt.ticks", source_.uptime());
    add_generation_counters(image, config_, stats.use);
    add_type_counters(image, stats, source_.static_type_count());
    add_collection_counters(image, figures);
    add_stats_counters(image, stats);
    image.add_bytes("tenure.heap.allocatedPeak", tally_.peak_allocation(stats.allocated_bytes));
    add_bucket_counters(image, figures.stops);
    add_age_counters(image, config_, figures.ages);
    return image;
}

} // namespace tenure::detail
