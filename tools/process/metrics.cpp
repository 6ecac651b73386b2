#include "observe/metrics_text.hpp"
#include "process/commands.hpp"
#include "process/counter_file.hpp"

#include <fmt/format.h>

namespace tenure::process {

void print_metrics(int process) {
    detail::PerfValues values = CounterFile{process}.read_live().values();
    // An older library kept only the figure that may fall a little.
    values.numbers.emplace("tenure.heap.allocatedPeak", values.numbers["tenure.heap.allocated"]);
    fmt::print("{}", detail::metrics_text(values));
}

} // namespace tenure::process
