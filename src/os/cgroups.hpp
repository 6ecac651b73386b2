#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace tenure::detail::os {

/// Empty for none.
using Limit = std::optional<std::size_t>;

inline Limit tighter(Limit one, Limit other) {
    return !other || (one && *one < *other) ? one : other;
}

struct GroupLimits {
    Limit memory{};
    Limit processors{}; ///< the quota, rounded up
};

/// The tightest limits of this process's control groups and their ancestors, in versions 1 and 2.
/// `root` goes before every path. A file that is missing or makes no sense sets no limit.
GroupLimits cgroup_limits(const std::string& root);

} // namespace tenure::detail::os
