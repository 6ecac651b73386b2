#pragma once

#include <tenure/detail/thread_block.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace tenure {

enum class Collector { serial, parallel, zgc, c4, cms, g1, epsilon };

/// The common flags, as typed values. `flags` is applied after them, and TENURE_OPTIONS last.
///
///     tenure::Heap heap{tenure::Options{.collector = tenure::Collector::serial,
///                                       .max_heap_bytes = 64 << 20}};
struct Options {
    std::optional<Collector> collector{};
    std::optional<std::size_t> initial_heap_bytes{};       ///< -Xms
    std::optional<std::size_t> max_heap_bytes{};           ///< -Xmx
    std::optional<std::size_t> young_bytes{};              ///< -Xmn
    std::optional<unsigned> parallel_threads{};            ///< -XX:ParallelGCThreads
    std::optional<std::chrono::milliseconds> pause_goal{}; ///< -XX:MaxGCPauseMillis
    std::string flags{};                                   ///< any flags, separated by white space
};

/// One entry of the flag reference.
struct FlagHelp {
    std::string syntax;
    std::string default_value;
    std::string collectors; ///< those that it applies to; empty for all
    std::string meaning;
};

[[nodiscard]] TENURE_API std::vector<FlagHelp> flag_help();

/// A collector's name as logs print it, and the flag that selects it.
struct CollectorHelp {
    Collector collector;
    std::string name;
    std::string flag;
};

/// The collectors that this build of the library has, less any that never frees memory.
[[nodiscard]] TENURE_API std::vector<CollectorHelp> collector_help();

/// The same for one collector, listed or not. Throws OptionError for a value outside Collector.
[[nodiscard]] TENURE_API CollectorHelp help_for(Collector collector);

} // namespace tenure
