#pragma once

#include "os/clock.hpp"

#include <tenure/stats.hpp>

namespace tenure::detail {

/// -Xlog:gc: a line for each collection on standard output, in HotSpot's unified format.
class GcLog {
public:
    explicit GcLog(std::string_view collector_name);

    void write(const Event& event) const;

private:
    __attribute__((format(printf, 2, 3))) void line(const char* format, ...) const;

    const Instant start_ = Clock::now();
};

} // namespace tenure::detail
