#include "os/machine.hpp"

#include "os/kernel_text.hpp"
#include "os/memory.hpp"

#include <array>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

namespace tenure::detail::os {
namespace {

/// `column` is where /proc/self/statm counts the pages that `resource` limits.
std::optional<std::size_t> spare_under(int resource, std::size_t column) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
        return std::nullopt;
    }
    const std::string usage = read_kernel_file("/proc/self/statm");
    const std::size_t used = positive_number(usage, column).value_or(0) * page_bytes();
    return minus_or_zero(limit.rlim_cur, used);
}

/// Without overcommit, every page that is mapped counts as used.
std::optional<std::size_t> spare_commitment() {
    if (positive_number(read_kernel_file("/proc/sys/vm/overcommit_memory")) != 2) {
        return std::nullopt;
    }
    const std::string figures = read_kernel_file("/proc/meminfo");
    const Limit limit = labelled_number(figures, "CommitLimit:");
    const std::size_t used = labelled_number(figures, "Committed_AS:").value_or(0);
    return limit ? Limit{minus_or_zero(*limit, used) * kib} : std::nullopt;
}

} // namespace

std::size_t physical_memory() {
    return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
}

unsigned available_processors() {
    // The call fails if the set is smaller than the kernel's, which has at most 8,192 members.
    std::array<cpu_set_t, 8192 / CPU_SETSIZE> allowed{};
    if (sched_getaffinity(0, sizeof allowed, allowed.data()) != 0) {
        return 1;
    }
    return static_cast<unsigned>(CPU_COUNT_S(sizeof allowed, allowed.data()));
}

GroupLimits container_limits() { return cgroup_limits(""); }

std::optional<std::size_t> spare_address_space() {
    return tighter(tighter(spare_under(RLIMIT_AS, 0), spare_under(RLIMIT_DATA, 5)),
                   spare_commitment());
}

} // namespace tenure::detail::os
