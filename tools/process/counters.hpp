#pragma once

#include "observe/perf_values.hpp"

namespace tenure::process {

/// One reading of a counter file, of which nothing is trusted.
class Counters {
public:
    /// Throws std::runtime_error with words that complete "FILE ...".
    explicit Counters(std::string_view file) : values_{detail::read_perf_values(file)} {}

    [[nodiscard]] const detail::PerfValues& values() const { return values_; }

    [[nodiscard]] bool has(const std::string& name) const { return values_.numbers.contains(name); }

    /// 0 if it is missing.
    [[nodiscard]] std::uint64_t number(const std::string& name) const;
    [[nodiscard]] double amount(const std::string& name) const {
        return static_cast<double>(number(name));
    }
    [[nodiscard]] double seconds(const std::string& name) const { return amount(name) / 1e9; }
    [[nodiscard]] double uptime() const { return seconds("sun.os.hrt.ticks"); }

    /// Escaped, so that a terminal only shows it. Empty if it is missing.
    [[nodiscard]] std::string text(const std::string& name) const;

private:
    detail::PerfValues values_;
};

} // namespace tenure::process
