#pragma once

#include "os/clock.hpp"
#include "os/work_probe.hpp"

#include <array>
#include <span>
#include <string_view>

namespace tenure::detail {

/// A timed part of a pause.
enum class Step {
    prepare,
    merge_remembered_sets,
    copy,
    mark,
    process_references,
    free_regions,
    plan,
    compact,
};

constexpr std::string_view text_of(Step step) {
    switch (step) {
    case Step::prepare:
        return "Prepare";
    case Step::merge_remembered_sets:
        return "Merge Remembered Sets";
    case Step::copy:
        return "Copy";
    case Step::mark:
        return "Mark";
    case Step::process_references:
        return "Process References";
    case Step::free_regions:
        return "Free Regions";
    case Step::plan:
        return "Plan";
    case Step::compact:
        return "Compact";
    }
    return {};
}

/// The steps of one pause, in the order in which they ran.
class StepTimes {
public:
    struct Entry {
        Step step{};
        Duration duration{};
    };

    static constexpr std::size_t capacity = 5;

    /// The step has just ended.
    void add(Step step, Duration duration) {
        probe<&WorkProbe::name_step>(text_of(step), duration);
        entries_.at(count_++) = {step, duration};
    }

    [[nodiscard]] std::span<const Entry> entries() const { return {entries_.data(), count_}; }

    /// Zero for a step that did not run.
    [[nodiscard]] Duration of(Step step) const {
        for (const Entry& entry : entries()) {
            if (entry.step == step) {
                return entry.duration;
            }
        }
        return {};
    }

private:
    std::array<Entry, capacity> entries_{};
    std::size_t count_ = 0;
};

} // namespace tenure::detail
