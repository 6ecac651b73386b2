#include "object/layout.hpp"
#include "observe/metrics_text.hpp"
#include "runtime/heap_state.hpp"

namespace tenure {

// By way of a counter file's bytes, so that the text is the one that `tenure metrics` prints.
std::string Heap::metrics() const {
    using namespace detail;
    const HeapCore& core = HeapState::core_of(*this);
    const CounterSource source{[this] { return stats(); },
                               [&core] { return core.recorder.uptime(); }, static_type_count};
    const PerfCounters counters{core.config, source, HeapState::tally_of(*this)};
    return metrics_text(read_perf_values(counters.sample().file(true)));
}

} // namespace tenure
