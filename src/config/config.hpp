#pragma once

#include "config/collector_descriptor.hpp"
#include "config/log_settings.hpp"

#include <tenure/options.hpp>

#include <csignal>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tenure::detail {

/// Every flag's final value, checked and with the defaults filled in. An optional is empty where
/// the user set nothing and the collector decides as it runs.
struct Config {
    Collector collector = Collector::g1;

    std::size_t max_heap_bytes = 0;     ///< -Xmx, a whole number of regions
    std::size_t initial_heap_bytes = 0; ///< -Xms, or its default
    std::size_t min_heap_bytes = 0;     ///< -Xms if it was given, else 0: never shrink below this
    std::size_t region_bytes = 0;

    bool use_container_support = true;
    std::size_t usable_memory = 0; ///< the machine's, or the container's if that is less
    unsigned active_processor_count = 1;
    double max_ram_percentage = 25;
    std::optional<double> initial_ram_percentage;
    unsigned gc_time_ratio = 19;
    std::optional<std::size_t> soft_max_heap_bytes;

    std::optional<std::size_t> new_size;     ///< NewSize or -Xmn
    std::optional<std::size_t> max_new_size; ///< MaxNewSize or -Xmn
    std::optional<unsigned> new_ratio;
    std::optional<unsigned> survivor_ratio;
    unsigned initial_survivor_ratio = 8;
    unsigned max_tenuring_threshold = 15;
    bool use_adaptive_size_policy = true;
    std::optional<unsigned> max_gc_pause_millis;
    std::optional<unsigned> min_heap_free_ratio;
    std::optional<unsigned> max_heap_free_ratio;

    unsigned parallel_gc_threads = 1;
    bool use_parallel_old_gc = true;

    unsigned conc_gc_threads = 1;

    std::size_t g1_heap_region_size = 0; ///< 0: sized from the heap
    std::optional<unsigned> initiating_heap_occupancy_percent;
    unsigned g1_heap_waste_percent = 5;
    unsigned g1_reserve_percent = 10;
    std::optional<unsigned> g1_mixed_gc_count_target;
    bool g1_print_heap_regions = false;

    std::optional<unsigned> cms_initiating_occupancy_fraction;
    bool use_cms_initiating_occupancy_only = false;
    unsigned cms_trigger_ratio = 80;
    unsigned cms_max_abortable_preclean_millis = 5000;
    bool cms_scavenge_before_remark = false;
    bool cms_concurrent_mt_enabled = true;
    unsigned parallel_cms_threads = 1;
    bool use_par_new_gc = true;

    double z_collection_interval = 0; ///< seconds; 0 for no timer
    double z_allocation_spike_tolerance = 2;
    std::optional<double> z_fragmentation_limit;
    bool z_uncommit = true;
    std::optional<unsigned> z_uncommit_delay; ///< seconds

    unsigned soft_ref_lru_policy_ms_per_mb = 1000;
    bool parallel_ref_proc_enabled = true;
    bool use_finalizer_thread = true;
    unsigned finalizer_threads = 1;
    bool use_string_deduplication = false;
    unsigned string_deduplication_age_threshold = 3;

    std::optional<std::size_t> max_metaspace_bytes;
    bool class_unloading = true;
    bool no_class_gc = false;

    bool use_stop_signal = true;
    unsigned stop_signal = SIGURG;
    unsigned safepoint_timeout_millis = 5000;
    unsigned idle_gc_delay_millis = 5000;

    bool use_biased_locking = false;
    unsigned bias_revoke_threshold = 40;
    unsigned bias_decay_millis = 25000;

    bool use_tlab = true;
    std::size_t tlab_size = 0; ///< 0: sized from eden and the number of threads
    std::size_t max_scope_bytes = 0;
    bool print_scope_escapes = false;
    bool always_pre_touch = false;
    bool use_transparent_huge_pages = true;

    bool disable_explicit_gc = false;
    bool explicit_gc_invokes_concurrent = false;
    bool scavenge_before_full_gc = false;
    bool use_gc_overhead_limit = true;

    bool verify_before_gc = false;
    bool verify_after_gc = false;
    bool check_refs = false;
    std::size_t gc_stress_interval = 0;
    bool print_flags_final = false;
    bool use_perf_data = false;
    bool start_attach_listener = false;

    std::vector<LogSettings> logs;
    bool heap_dump_on_out_of_memory = false;
    std::string heap_dump_path;
    std::string heap_profile_path; ///< empty if allocations are not sampled
    std::size_t heap_profile_interval = std::size_t{512} << 10;

    bool verbose_gc = false;
    std::string log_gc_file;
    bool print_gc = false;
    bool print_gc_details = false;
    bool print_gc_time_stamps = false;
    bool print_gc_date_stamps = false;
    bool print_tenuring_distribution = false;
    bool print_gc_application_stopped_time = false;
    bool print_gc_application_concurrent_time = false;
    bool print_adaptive_size_policy = false;

    /// About flags that could not be obeyed as they were given. The heap prints them as it starts.
    std::vector<std::string> warnings;

    [[nodiscard]] const CollectorDescriptor& descriptor() const { return descriptor_of(collector); }
    [[nodiscard]] bool moves_concurrently() const {
        return descriptor().moving == Moving::concurrently;
    }
    [[nodiscard]] unsigned concurrent_threads() const;
    [[nodiscard]] unsigned pause_goal_millis() const { return max_gc_pause_millis.value_or(200); }
    [[nodiscard]] bool has_legacy_log() const;

    [[nodiscard]] bool has_parallel_young() const {
        return collector != Collector::cms || use_par_new_gc;
    }
};

/// For a user of the flags that is no Heap, and obeys only some. The others get a warning.
struct FlagScope {
    std::string_view user;
    std::span<const std::string_view> obeyed;
};

/// Applies `options`, then TENURE_OPTIONS. Throws OptionError.
Config resolve_config(const Options& options, const std::optional<FlagScope>& scope = {});

/// The text that -XX:+PrintFlagsFinal prints.
std::string final_flags(const Config& config);

} // namespace tenure::detail
