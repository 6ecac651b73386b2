#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <string_view>
#include <vector>

// Times Tenure beside the standard library. The two take turns, so that both meet the same noise.

namespace bench {

inline void print_heading(std::string_view peer, std::string_view unit = "ns") {
    fmt::print(
        "| Case | Tenure, {1} | `{0}`, {1} | Ratio, median | Least | Most | CPU time, ratio |\n"
        "| --- | --- | --- | --- | --- | --- | --- |\n",
        peer, unit);
}

/// Keeps the optimiser from dropping the work that led to `value`.
template <class T>
void use(const T& value) {
    asm volatile("" : : "r"(value) : "memory");
}

struct Cost {
    double nanoseconds;
    double cpu_ticks; ///< of all the process's threads
};

template <class Work>
__attribute__((noinline)) Cost cost_of(Work& work) {
    const std::clock_t cpu_start = std::clock();
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    return {time.count(), static_cast<double>(std::clock() - cpu_start)};
}

inline double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

/// Prints one row. Each call of `ours` or `theirs` does `operations` operations.
template <class Ours, class Theirs>
void compare(std::string_view name, std::size_t operations, Ours ours, Theirs theirs,
             unsigned rounds = 11) {
    std::vector<double> our_times;
    std::vector<double> their_times;
    std::vector<double> ratios;
    std::vector<double> cpu_ratios;
    for (unsigned round = 0; round < rounds; ++round) {
        const bool ours_first = round % 2 == 0;
        const Cost first = ours_first ? cost_of(ours) : cost_of(theirs);
        const Cost second = ours_first ? cost_of(theirs) : cost_of(ours);
        const Cost& our = ours_first ? first : second;
        const Cost& their = ours_first ? second : first;
        our_times.push_back(our.nanoseconds);
        their_times.push_back(their.nanoseconds);
        ratios.push_back(our.nanoseconds / their.nanoseconds);
        cpu_ratios.push_back(our.cpu_ticks / their.cpu_ticks);
    }
    const auto count = static_cast<double>(operations);
    fmt::print("| {} | {:.1f} | {:.1f} | {:.2f} | {:.2f} | {:.2f} | {:.2f} |\n", name,
               median(our_times) / count, median(their_times) / count, median(ratios),
               std::ranges::min(ratios), std::ranges::max(ratios), median(cpu_ratios));
}

} // namespace bench
