#include "report/unified_details.hpp"

#include "report/fields.hpp"

#include <algorithm>
#include <cmath>

namespace tenure::report {
namespace {

/// The first and the last size in a row of ZGC's tables: at the start and the end of the cycle.
std::optional<Change> ends_of_row(std::string_view row) {
    std::optional<Change> ends;
    while (!row.empty()) {
        std::string_view word = take_last_word(row);
        if (const auto bytes = take_bytes(word)) {
            ends = Change{*bytes, ends ? ends->after : *bytes, {}};
        }
    }
    return ends;
}

void add_last_column(std::string_view row, std::optional<double>& sum) {
    if (const auto ends = ends_of_row(row)) {
        sum = sum.value_or(0) + ends->after;
    }
}

} // namespace

void UnifiedDetails::start_run() {
    pause_ = {};
    cycle_ = {};
    collector_ = {};
}

void UnifiedDetails::read(std::string_view message) {
    if (const Generation* generation = generation_at(message)) {
        message.remove_prefix(generation->name.size());
        if (take(message, ": ")) {
            pause_.generations[generation->role] = take_change(message);
            // The old generation decides, since CMS can run with Serial's young one.
            if (generation->role == Role::old || collector_.empty()) {
                collector_ = generation->collector;
            }
        }
    } else if (message == "To-space exhausted") {
        pause_.failures.evacuation = true;
    } else if (message == "Promotion failed") {
        pause_.failures.promotion = true;
    } else if (message == "Concurrent mode failure") {
        pause_.failures.concurrent_mode = true;
    } else if (take(message, "Heap Region Size: ") || take(message, "Heap region size: ")) {
        region_bytes_ = take_bytes(message);
    } else {
        read_table_row(message);
        read_regions(message);
    }
}

void UnifiedDetails::read_table_row(std::string_view message) {
    if (message.ends_with(" Generation Statistics:")) {
        cycle_.table = message.starts_with("Young") ? Role::young : Role::old;
    } else if (cycle_.table && take(message, "Used:")) {
        cycle_.generations[*cycle_.table] = ends_of_row(message);
        cycle_.table.reset();
    } else if (take(message, "Promoted:")) {
        add_last_column(message, cycle_.promoted_bytes);
    } else if (take(message, "Reclaimed:")) {
        add_last_column(message, cycle_.reclaimed_bytes);
    }
}

/// Such as "Eden regions: 35->0(46)", which may go on with a count for each NUMA node.
void UnifiedDetails::read_regions(std::string_view message) {
    constexpr std::string_view label = " regions: ";
    const std::string_view kind = message.substr(0, message.find(label));
    message.remove_prefix(kind.size());
    const auto before = take(message, label) ? take_number(message) : std::nullopt;
    const auto after = take(message, "->") ? take_number(message) : std::nullopt;
    if (!before || !after) {
        return;
    }
    pause_.regions_before += *before;
    if (kind == "Old") {
        pause_.old_regions = Change{*before, *after, {}};
    } else if (kind == "Humongous") {
        pause_.humongous_regions = Change{*before, *after, {}};
    } else if (kind == "Eden" || kind == "Survivor") {
        pause_.young_regions.before += *before;
        pause_.young_regions.after += *after;
    }
}

void UnifiedDetails::add_regions(Event& pause) const {
    if (!pause_.old_regions || !pause.heap) {
        return;
    }
    // A rotated file lacks the line with the size, but it is a power of two.
    const double mean = pause.heap->before / std::max(pause_.regions_before, 1.0);
    const double region =
        region_bytes_.value_or(std::exp2(std::ceil(std::log2(std::max(mean, megabyte)))));
    const Change& young = pause_.young_regions;
    const Change& old = *pause_.old_regions;
    const Change& humongous = pause_.humongous_regions;
    pause.generations[Role::young] = Change{young.before * region, young.after * region, {}};
    pause.generations[Role::old] = Change{
        (old.before + humongous.before) * region, (old.after + humongous.after) * region, {}};
    pause.humongous_bytes_freed = std::max(humongous.before - humongous.after, 0.0) * region;
    if (pause.scope == Event::Scope::young) {
        pause.promoted_bytes = (old.after - old.before) * region;
    }
}

void UnifiedDetails::complete_pause(Event& pause) {
    pause.failures = pause_.failures;
    pause.generations = pause_.generations;
    if (const auto& old = pause.generations[Role::old]; old && pause.scope == Event::Scope::young) {
        pause.promoted_bytes = old->after - old->before;
    }
    add_regions(pause);
    pause_ = {};
}

void UnifiedDetails::complete_cycle(Event& cycle) {
    cycle.generations = cycle_.generations;
    cycle.promoted_bytes = cycle_.promoted_bytes;
    cycle.reclaimed_bytes = cycle_.reclaimed_bytes;
    cycle_ = {};
}

} // namespace tenure::report
