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

    std::size_t max_heap_bytes = 0;           ///< -Xmx, a whole number of regions
    std::size_t initial_heap_bytes = 0;       ///< -Xms, or its default
    std::size_t min_heap_bytes = 0;           ///< MinHeapSize, -Xms or 0: never shrink below this
    std::size_t least_goal_bytes = 0;         ///< the heap's least goal once it has been collected
    std::optional<std::size_t> min_heap_size; ///< as the flag gave it
    std::size_t region_bytes = 0;

    bool use_container_support = true;
    std::size_t usable_memory = 0; ///< the machine's, or the container's if that is less
    unsigned active_processor_count = 1;
    double max_ram_percentage = 25;
    std::optional<double> initial_ram_percentage;
    std::optional<double> min_ram_percentage;
    std::optional<std::size_t> max_ram;
    std::optional<unsigned> max_ram_fraction;
    std::optional<unsigned> min_ram_fraction;
    std::optional<unsigned> initial_ram_fraction;
    unsigned gc_time_ratio = 19;
    std::optional<std::size_t> soft_max_heap_bytes;

    std::optional<std::size_t> new_size;     ///< NewSize or -Xmn
    std::optional<std::size_t> max_new_size; ///< MaxNewSize or -Xmn
    std::optional<unsigned> new_ratio;
    std::optional<unsigned> survivor_ratio;
    unsigned initial_survivor_ratio = 8;
    unsigned max_tenuring_threshold = 15;
    std::optional<unsigned> initial_tenuring_threshold;
    bool always_tenure = false;
    bool never_tenure = false;
    unsigned target_survivor_ratio = 50;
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
    std::optional<bool> g1_use_adaptive_ihop;
    std::optional<unsigned> g1_new_size_percent;
    std::optional<unsigned> g1_max_new_size_percent;
    unsigned g1_mixed_gc_live_threshold_percent = 85;
    unsigned g1_old_cset_region_threshold_percent = 10;
    unsigned g1_periodic_gc_millis = 0; ///< 0 for never
    bool g1_periodic_gc_invokes_concurrent = true;
    double g1_periodic_gc_load_threshold = 0; ///< 0 for any load
    bool g1_print_heap_regions = false;

    std::optional<unsigned> cms_initiating_occupancy_fraction;
    bool use_cms_initiating_occupancy_only = false;
    unsigned cms_trigger_ratio = 80;
    unsigned cms_bootstrap_occupancy = 50;
    std::size_t cms_young_bytes_per_worker = std::size_t{64} << 20;
    unsigned cms_max_abortable_preclean_millis = 5000;
    bool cms_scavenge_before_remark = false;
    bool cms_concurrent_mt_enabled = true;
    unsigned parallel_cms_threads = 1;
    bool use_par_new_gc = true;

    double z_collection_interval = 0; ///< seconds; 0 for no timer
    double z_allocation_spike_tolerance = 2;
    std::optional<double> z_fragmentation_limit;
    bool z_proactive = true;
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
    bool class_unloading_in_cycles = true; ///< of G1 and CMS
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
    bool explicit_gc_also_unloads = false;
    bool scavenge_before_full_gc = false;
    bool use_gc_overhead_limit = true;
    unsigned gc_time_limit = 98;
    unsigned gc_heap_free_limit = 2;
    bool exit_on_out_of_memory = false;
    bool crash_on_out_of_memory = false;
    std::string on_out_of_memory; ///< commands for the shell

    bool verify_before_gc = false;
    bool verify_after_gc = false;
    bool check_refs = false;
    std::size_t gc_stress_interval = 0;
    bool print_flags_final = false;
    bool print_command_line_flags = false;
    bool ignore_unrecognized_options = false;
    bool use_perf_data = false;
    bool perf_disable_shared_mem = false;
    bool start_attach_listener = false;
    bool disable_attach_mechanism = false;

    std::vector<LogSettings> logs;
    bool heap_dump_on_out_of_memory = false;
    std::string heap_dump_path;
    std::string heap_profile_path; ///< empty if allocations are not sampled
    std::size_t heap_profile_interval = std::size_t{512} << 10;

    bool verbose_gc = false;
    std::string log_gc_file;
    bool use_gc_log_file_rotation = false;
    unsigned number_of_gc_log_files = 0;
    std::size_t gc_log_file_bytes = std::size_t{8} << 10;
    bool print_gc = false;
    bool print_heap_at_gc = false;
    bool print_gc_details = false;
    bool print_gc_time_stamps = false;
    bool print_gc_date_stamps = false;
    bool print_tenuring_distribution = false;
    bool print_gc_application_stopped_time = false;
    bool print_gc_application_concurrent_time = false;
    bool print_adaptive_size_policy = false;

    /// About flags that could not be obeyed as they were given. The heap prints them as it starts.
    std::vector<std::string> warnings;
    /// The JVM's options and log tags that were given and mean nothing here, for one such warning.
    std::vector<std::string> ignored_options;
    /// The flags that were given and are obeyed, each after a space.
    std::string command_line;

    [[nodiscard]] const CollectorDescriptor& descriptor() const { return descriptor_of(collector); }
    [[nodiscard]] bool moves_concurrently() const {
        return descriptor().moving == Moving::concurrently;
    }
    [[nodiscard]] unsigned concurrent_threads() const;
    [[nodiscard]] unsigned pause_goal_millis() const { return max_gc_pause_millis.value_or(200); }
    [[nodiscard]] bool has_legacy_log() const;

    /// Whether G1 starts every cycle at the same occupancy, whatever it measures.
    [[nodiscard]] bool has_fixed_ihop() const {
        return collector == Collector::g1 && g1_use_adaptive_ihop
                   ? !*g1_use_adaptive_ihop
                   : initiating_heap_occupancy_percent.has_value();
    }

    /// How much of a survivor space may fill before objects are promoted earlier.
    [[nodiscard]] std::size_t desired_survivor_bytes(std::size_t capacity) const {
        return capacity * target_survivor_ratio / 100;
    }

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

/// That and the line of -XX:+PrintCommandLineFlags, as far as they are asked for.
std::string flags_to_print(const Config& config);

} // namespace tenure::detail
