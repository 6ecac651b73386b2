#pragma once

#include "os/address.hpp"
#include "os/output.hpp"

#include <tenure/options.hpp>
#include <tenure/stats.hpp>

// What both log formats say of the generations.

namespace tenure::detail {

/// HotSpot's names.
struct GenerationNames {
    const char* young;
    const char* old;
    std::array<const char*, 3> full_steps;
};

inline GenerationNames names_of(Collector collector) {
    if (collector == Collector::parallel) {
        return {"PSYoungGen", "ParOldGen", {"Marking Phase", "Summary Phase", "Compaction Phase"}};
    }
    const char* const mark = "Phase 1: Mark live objects";
    if (collector == Collector::g1) {
        return {"", "", {mark, "Phase 2: Prepare compaction", "Phase 4: Compact heap"}};
    }
    const bool cms = collector == Collector::cms;
    return {cms ? "ParNew" : "DefNew",
            cms ? "CMS" : "Tenured",
            {mark, "Phase 2: Compute new object addresses", "Phase 4: Move objects"}};
}

inline HeapUse::Space young_of(const HeapUse& use) {
    return {use.eden.used + use.survivor.used, use.eden.capacity + use.survivor.capacity};
}

inline std::size_t heap_capacity(const Event& event) {
    return young_of(event.after).capacity + event.after.old.capacity;
}

inline std::vector<std::string> age_rows(const Ages& ages) {
    std::vector<std::string> rows;
    std::size_t total = 0;
    for (std::size_t age = 0; age < ages.bytes.size(); ++age) {
        if (ages.bytes[age] != 0) {
            rows.push_back(os::text("- age %3zu: %10zu bytes, %10zu total", age, ages.bytes[age],
                                    total += ages.bytes[age]));
        }
    }
    return rows;
}

} // namespace tenure::detail
