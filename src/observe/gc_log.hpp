#pragma once

#include "config/config.hpp"
#include "os/clock.hpp"

#include <tenure/stats.hpp>

namespace tenure::detail {

/// -Xlog:gc: a line for each collection on standard output, in HotSpot's unified format.
class GcLog {
public:
    explicit GcLog(const Config& config);

    void write(const Event& event);

private:
    __attribute__((format(printf, 2, 3))) void line(const char* format, ...) const;

    void write_generational(const Event& event) const;
    void write_like_zgc(const Event& event);

    const Instant start_ = Clock::now();
    const Collector collector_;
    const bool logs_collections_;
    const std::size_t max_bytes_;
    Duration longest_stall_{}; ///< since the last line that reported it
};

} // namespace tenure::detail
