#pragma once

#include "ledger.hpp"

#include <map>
#include <string>

namespace scaling {

/// The stretches that have one name.
struct Phase {
    std::string name;
    Duration total{};
    Duration alone{};           ///< serial time outside any task
    Duration serial_in_tasks{}; ///< the sum of the tasks' Stretch::serial
    Duration largest_piece{};
    const char* task_of_largest = nullptr; ///< null if that piece was outside any task

    void add(const Stretch& stretch);
    [[nodiscard]] Duration serial() const { return alone + serial_in_tasks; }
};

/// Names each stretch by the innermost phase, and the step, in which its thread ended it. A thread
/// that is in `thread_names` is named too. The phase with the most serial time comes first.
std::vector<Phase> phases_of(std::span<const Stretch> stretches, std::span<const Label> labels,
                             const std::map<int, std::string>& thread_names);

} // namespace scaling
