#pragma once

#include "config/config.hpp"

#include <tenure/stats.hpp>

namespace tenure::detail {

/// -XX:+PrintHeapAtGC: the generations before and after a pause, in the format of JDK 8. They are
/// no ranges of addresses here, so the lines have none.
class LegacyHeap {
public:
    explicit LegacyHeap(const Config& config) : config_{config} {}

    /// Call it once for each young or full pause, with the text of that pause.
    [[nodiscard]] std::string around(const Event& event, const std::string& pause_text);

private:
    [[nodiscard]] std::string summary(const char* when, const HeapUse& use) const;

    const Config& config_;
    std::uint64_t pauses_ = 0;
    std::uint64_t full_pauses_ = 0;
};

} // namespace tenure::detail
