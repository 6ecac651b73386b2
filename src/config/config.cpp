#include "config/config.hpp"

#include "config/complaints.hpp"
#include "config/compression.hpp"
#include "config/conflicts.hpp"
#include "config/flag_text.hpp"
#include "config/legacy_log_flags.hpp"
#include "config/machine_defaults.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace tenure::detail {
namespace {

/// The typed options as flags, so that they pass the same checks.
std::string as_flags(const Options& options) {
    std::string flags = options.collector ? syntax_of(flag_of(*options.collector)) : "";
    const auto add = [&](const char* prefix, const auto& value) {
        if (value) {
            flags.append(" ").append(prefix).append(std::to_string(*value));
        }
    };
    add("-Xms", options.initial_heap_bytes);
    add("-Xmx", options.max_heap_bytes);
    add("-Xmn", options.young_bytes);
    add("-XX:ParallelGCThreads=", options.parallel_threads);
    if (options.pause_goal) {
        add("-XX:MaxGCPauseMillis=", std::optional{options.pause_goal->count()});
    }
    return flags;
}

Settings read_settings(const Options& options) {
    Settings settings;
    settings.parse(as_flags(options), Source::typed_options);
    settings.parse(options.flags, Source::flag_string);
    if (const char* const flags = secure_getenv("TENURE_OPTIONS")) {
        settings.parse(flags, Source::environment);
    }
    return settings;
}

/// About 2,048 regions, but none under 1 MB unless the heap would have fewer than 256. A limit that
/// the user has not chosen is seldom reached, so it is cut four times finer, to suit a small heap.
std::size_t region_bytes_for(const Config& config, bool limit_is_chosen) {
    const std::size_t heap = config.max_heap_bytes;
    if (config.collector == Collector::g1 && config.g1_heap_region_size != 0) {
        return std::bit_ceil(std::max(config.g1_heap_region_size, 64 * kb));
    }
    const std::size_t wanted =
        std::max(heap / (limit_is_chosen ? 2048 : 8192), std::min(mb, heap / 256));
    const std::size_t region = std::clamp(std::bit_floor(wanted), 64 * kb, 32 * mb);
    if (config.gc_stress_interval == 0) {
        return region;
    }
    // Each of the many collections poisons whole regions.
    return std::min(region, std::max(256 * kb, std::bit_ceil(heap / 32768)));
}

void round_to_regions(Config& config) {
    const std::size_t region = config.region_bytes;
    const auto round_up = [&](std::size_t bytes) { return (bytes + region - 1) / region * region; };
    config.max_heap_bytes = round_up(config.max_heap_bytes);
    config.initial_heap_bytes = round_up(config.initial_heap_bytes);
    if (config.min_heap_size) {
        config.min_heap_size = round_up(*config.min_heap_size);
    }
    for (std::optional<std::size_t>* young : {&config.new_size, &config.max_new_size}) {
        if (*young) {
            *young = std::min(round_up(**young), config.max_heap_bytes - region);
        }
    }
}

/// A region that does not fit is an error beside a limit from the same source, and is cut to fit
/// one from elsewhere.
void keep_four_regions(const Settings& settings, Config& config) {
    if (config.max_heap_bytes >= 4 * config.region_bytes) {
        return;
    }
    const Setting& size = *settings.find("G1HeapRegionSize");
    const std::string fault = quoted_text(size.word) + " leaves the heap fewer than 4 regions";
    if (const Setting* const limit = settings.find("MaxHeapSize");
        limit != nullptr && limit->source == size.source) {
        refuse(size.source, fault);
    }
    config.g1_heap_region_size = 0;
    config.region_bytes = region_bytes_for(config, true);
    config.warnings.push_back(
        fault + ", so they have " +
        format_value(FlagKind::size, static_cast<FlagValue>(config.region_bytes)) +
        ". -Xmx raises the limit.");
}

void settle_least_size(const Settings& settings, Config& config) {
    config.least_goal_bytes = config.initial_heap_bytes;
    if (config.min_heap_size) {
        config.min_heap_bytes = *config.min_heap_size;
        config.least_goal_bytes = std::clamp(default_initial_heap_bytes, config.min_heap_bytes,
                                             config.initial_heap_bytes);
    } else if (settings.find("InitialHeapSize") != nullptr) {
        config.min_heap_bytes = config.initial_heap_bytes;
    }
}

/// For the flags that are other ways to set a value, or that overrule one.
void merge_switches(Config& config) {
    config.class_unloading &= !config.no_class_gc;
    config.use_perf_data &= !config.perf_disable_shared_mem;
    config.start_attach_listener &= !config.disable_attach_mechanism;
    config.explicit_gc_invokes_concurrent |= config.explicit_gc_also_unloads;
    config.class_unloading_in_cycles |= config.explicit_gc_also_unloads;
    if (config.always_tenure || config.never_tenure) {
        config.max_tenuring_threshold = config.always_tenure ? 0 : 16;
    }
}

} // namespace

unsigned Config::concurrent_threads() const {
    if (collector == Collector::cms) {
        return cms_concurrent_mt_enabled ? parallel_cms_threads : 1;
    }
    return conc_gc_threads;
}

bool Config::has_legacy_log() const {
    return descriptor().has_legacy_format() &&
           (print_gc || print_heap_at_gc || print_tenuring_distribution ||
            print_adaptive_size_policy || print_gc_application_stopped_time ||
            print_gc_application_concurrent_time);
}

Config resolve_config(const Options& options, const std::optional<FlagScope>& scope) {
    Settings settings = read_settings(options);

    Config config;
    if (scope) {
        drop_settings_outside(*scope, settings, config);
    }
    check_settings(settings, config);
    config.ignored_options = settings.ignored();
    set_machine_defaults(settings, config);
    fit_defaults_to_references(config);
    apply_settings(settings, config);
    check_against_references(settings, config);
    note_obeyed_and_ignored(settings, config);

    settle_legacy_log_flags(settings, config);
    merge_switches(config);

    config.region_bytes = region_bytes_for(config, settings.find("MaxHeapSize") != nullptr);
    keep_four_regions(settings, config);
    round_to_regions(config);
    settle_least_size(settings, config);
    if (settings.find("MaxScopeSize") == nullptr) {
        config.max_scope_bytes = std::min<std::size_t>(mb, config.max_heap_bytes / 32);
    }
    if (settings.find("ConcGCThreads") == nullptr) {
        config.conc_gc_threads = (config.parallel_gc_threads + 3) / 4;
    }
    if (settings.find("ParallelCMSThreads") == nullptr) {
        config.parallel_cms_threads = config.conc_gc_threads;
    }
    if (config.collector == Collector::g1) {
        config.g1_heap_region_size = config.region_bytes;
    }
    if (config.collector == Collector::serial || !config.descriptor().collects()) {
        config.parallel_gc_threads = 1;
    }
    // No heap that holds an object can be all free.
    if (config.min_heap_free_ratio == 100U) {
        config.min_heap_free_ratio = 99;
    }
    return config;
}

} // namespace tenure::detail
