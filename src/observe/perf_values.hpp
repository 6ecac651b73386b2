#pragma once

#include <tenure/detail/thread_block.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace tenure::detail {

/// The counters of one sample, by name.
struct PerfValues {
    std::map<std::string, std::uint64_t> numbers;
    std::map<std::string, std::string> texts;
};

/// Trusts nothing in `file`, and throws std::runtime_error with words that complete "FILE ...".
/// It is exported for the `tenure` command.
TENURE_API PerfValues read_perf_values(std::string_view file);

} // namespace tenure::detail
