#pragma once

#include "config/flag_table.hpp"

#include <limits>

// The parts of the flag table, and the words in which their entries are written.

namespace tenure::detail {

/// The sizes of the heap, and the numbers of threads.
std::vector<Flag> heap_flags();

/// Those of G1, CMS, ZGC and C4.
std::vector<Flag> collector_flags();

/// References, types, allocation, and requests to collect.
std::vector<Flag> runtime_flags();

/// Checks, logs and tools.
std::vector<Flag> observing_flags();

inline std::vector<Collector> collectors_that_move(Moving moving) {
    std::vector<Collector> found;
    for (const Collector collector : all_collectors()) {
        if (descriptor_of(collector).moving == moving) {
            found.push_back(collector);
        }
    }
    return found;
}

inline std::vector<Collector> copying_in_pauses() {
    return collectors_that_move(Moving::in_pauses);
}
inline std::vector<Collector> copying_concurrently() {
    return collectors_that_move(Moving::concurrently);
}

/// For a flag that means nothing without collections.
inline std::vector<Collector> all_that_collect() {
    std::vector<Collector> found{all_collectors().begin(), all_collectors().end()};
    std::erase_if(found, [](Collector collector) { return !descriptor_of(collector).collects(); });
    return found;
}

inline constexpr FlagValue max_ratio = 1'000'000;
inline constexpr FlagValue max_unsigned = std::numeric_limits<unsigned>::max();

template <class T>
void assign_flag(T& member, FlagValue value) {
    member = static_cast<T>(value);
}

template <class T>
void assign_flag(std::optional<T>& member, FlagValue value) {
    member = static_cast<T>(value);
}

template <auto Member>
FlagField field(FlagKind kind, FlagValue min, FlagValue max) {
    return {kind, min, max,
            [](Config& config, FlagValue value) { assign_flag(config.*Member, value); },
            [](const Config& config) { return std::optional<FlagValue>(config.*Member); }};
}

template <auto Member>
FlagField on_off() {
    return field<Member>(FlagKind::toggle, 0, 1);
}

template <auto Member>
FlagField path() {
    return {.kind = FlagKind::text,
            .write_text =
                [](Config& config, std::string_view text) {
                    config.*Member = text;
                    std::erase(config.*Member, '"');
                },
            .read_text = [](const Config& config) { return config.*Member; },
            .placeholder = "<path>"};
}

} // namespace tenure::detail
