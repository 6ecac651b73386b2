#include "phases.hpp"

#include <algorithm>

namespace scaling {
namespace {

/// `labels` are one thread's, in the order in which they ended: so the first that covers an instant
/// is the innermost.
std::string_view innermost(std::span<const Label> labels, Instant instant, bool is_step) {
    const auto found = std::find_if(
        std::ranges::lower_bound(labels, instant, {}, &Label::end), labels.end(),
        [&](const Label& label) { return label.is_step == is_step && label.start < instant; });
    return found == labels.end() ? "" : found->name;
}

} // namespace

void Phase::add(const Stretch& stretch) {
    total += stretch.total;
    (stretch.task == nullptr ? alone : serial_in_tasks) += stretch.serial;
    if (stretch.largest_piece > largest_piece) {
        largest_piece = stretch.largest_piece;
        task_of_largest = stretch.task;
    }
}

std::vector<Phase> phases_of(std::span<const Stretch> stretches, std::span<const Label> labels,
                             const std::map<int, std::string>& thread_names) {
    std::map<int, std::vector<Label>> labels_of;
    for (const Label& label : labels) {
        labels_of[label.thread].push_back(label);
    }
    for (auto& [thread, own] : labels_of) {
        std::ranges::stable_sort(own, {}, &Label::end);
    }

    std::vector<Phase> phases;
    for (const Stretch& stretch : stretches) {
        std::string name{innermost(labels_of[stretch.thread], stretch.end, false)};
        if (name.empty()) {
            name = "Between phases";
        }
        if (const auto step = innermost(labels_of[stretch.thread], stretch.end, true);
            !step.empty()) {
            name.append(": ").append(step);
        }
        if (const auto named = thread_names.find(stretch.thread); named != thread_names.end()) {
            name.append(" (").append(named->second).append(")");
        }
        auto phase = std::ranges::find(phases, name, &Phase::name);
        if (phase == phases.end()) {
            phase = phases.insert(phase, {.name = name});
        }
        phase->add(stretch);
    }
    std::ranges::sort(phases, std::greater{}, &Phase::serial);
    return phases;
}

} // namespace scaling
