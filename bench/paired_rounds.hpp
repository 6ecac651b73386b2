#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <string_view>
#include <vector>

// Times Tenure beside the standard library. The two take turns, so that both meet the same noise.

namespace bench {

inline void print_heading(std::string_view peer) {
    fmt::print("| Case | Tenure, ns | `{}`, ns | Ratio, median | Least | Most |\n"
               "| --- | --- | --- | --- | --- | --- |\n",
               peer);
}

/// Keeps the optimiser from dropping the work that led to `value`.
template <class T>
void use(const T& value) {
    asm volatile("" : : "r"(value) : "memory");
}

template <class Work>
__attribute__((noinline)) double nanoseconds(Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::nano>{std::chrono::steady_clock::now() - start}
        .count();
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
    for (unsigned round = 0; round < rounds; ++round) {
        if (round % 2 == 0) {
            our_times.push_back(nanoseconds(ours));
            their_times.push_back(nanoseconds(theirs));
        } else {
            their_times.push_back(nanoseconds(theirs));
            our_times.push_back(nanoseconds(ours));
        }
        ratios.push_back(our_times.back() / their_times.back());
    }
    const auto count = static_cast<double>(operations);
    fmt::print("| {} | {:.1f} | {:.1f} | {:.2f} | {:.2f} | {:.2f} |\n", name,
               median(our_times) / count, median(their_times) / count, median(ratios),
               std::ranges::min(ratios), std::ranges::max(ratios));
}

} // namespace bench
