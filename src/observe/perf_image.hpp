#pragma once

#include "observe/perf_format.hpp"
#include "os/clock.hpp"

#include <string>
#include <string_view>

namespace tenure::detail {

/// Builds the bytes of a counter file. Readers remember offsets, so each image of one file must add
/// the same counters in the same order.
class PerfImage {
public:
    void add_number(std::string_view name, perf::Unit unit, std::uint64_t value);
    void add_bytes(std::string_view name, std::uint64_t value) {
        add_number(name, perf::Unit::bytes, value);
    }
    void add_count(std::string_view name, std::uint64_t value) {
        add_number(name, perf::Unit::events, value);
    }
    void add_time(std::string_view name, Duration value) {
        add_number(name, perf::Unit::ticks, static_cast<std::uint64_t>(value.count()));
    }

    /// Cuts `value` to fit in `room` with its terminator.
    void add_text(std::string_view name, std::string_view value, std::size_t room = 48);

    /// A whole number of pages, as the JDK demands. Readers wait while it is not `ready`.
    [[nodiscard]] std::string file(bool ready) const;

private:
    void add(std::string_view name, perf::EntryHeader entry, std::string_view value,
             std::size_t room);

    std::string entries_;
    std::uint32_t count_ = 0;
};

} // namespace tenure::detail
