// How processor time and a collector's own memory grow from one million nodes to ten million.

#include "large_data.hpp"

#include <fmt/core.h>

#include <cstdio>

namespace {

std::string describe_extra(const large_data::Cost& cost) {
    const auto extra = static_cast<double>(cost.extra_bytes);
    return fmt::format("{:.1f} MB, {:.1f}%", extra / (1 << 20),
                       100 * extra / static_cast<double>(cost.heap_bytes));
}

} // namespace

int main() {
    fmt::print("| Data | Collector | Seconds, 1 million | 10 million | Ratio | Memory beyond the "
               "heap, 1 million | 10 million |\n| --- | --- | --- | --- | --- | --- | --- |\n");
    for (const large_data::Shape& shape : large_data::shapes) {
        for (const tenure::CollectorHelp& collector : tenure::collector_help()) {
            const large_data::Cost small = measure(shape, collector.flag, 1'000'000);
            const large_data::Cost large = measure(shape, collector.flag, 10'000'000);
            if (!small.intact || !large.intact) {
                fmt::print(stderr, "{} damaged the data: {}\n", collector.name, shape.name);
                return 1;
            }
            fmt::print("| {} | {} | {:.3f} | {:.2f} | {:.1f} | {} | {} |\n", shape.name,
                       collector.name, small.processor_seconds, large.processor_seconds,
                       large.processor_seconds / small.processor_seconds, describe_extra(small),
                       describe_extra(large));
            std::fflush(stdout);
        }
    }
}
