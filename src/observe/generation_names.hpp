#pragma once

#include "os/address.hpp"
#include "os/output.hpp"

#include <tenure/stats.hpp>

#include <vector>

// What both log formats say of the generations.

namespace tenure::detail {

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
