#pragma once

#include "config/flag_table.hpp"

#include <limits>

// The parts of the flag table, and the words in which their entries are written.

namespace tenure::detail {

/// The choice of a collector, the sizes of the heap, and the numbers of threads.
std::vector<Flag> heap_flags();

/// Those of G1, CMS, ZGC and C4.
std::vector<Flag> collector_flags();

/// References, types, allocation, and requests to collect.
std::vector<Flag> runtime_flags();

/// Checks, logs and tools.
std::vector<Flag> observing_flags();

inline std::vector<Collector> copying_in_pauses() {
    return {Collector::serial, Collector::parallel, Collector::cms, Collector::g1};
}

inline std::vector<Collector> copying_concurrently() { return {Collector::zgc, Collector::c4}; }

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
