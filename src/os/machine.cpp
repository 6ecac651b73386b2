#include "os/machine.hpp"

#include "os/address.hpp"
#include "os/kernel_text.hpp"

#include <algorithm>
#include <array>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

namespace tenure::detail::os {
namespace {

std::size_t bytes_in_pages(std::size_t pages) {
    return pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

/// `column` is where /proc/self/statm counts the pages that `resource` limits.
std::optional<std::size_t> spare_under(int resource, std::size_t column) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
        return std::nullopt;
    }
    const std::string usage = read_kernel_file("/proc/self/statm");
    const std::size_t used = bytes_in_pages(positive_number(usage, column).value_or(0));
    return limit.rlim_cur - std::min<std::size_t>(used, limit.rlim_cur);
}

/// Without overcommit, every page that is mapped counts as used.
std::optional<std::size_t> spare_commitment() {
    if (positive_number(read_kernel_file("/proc/sys/vm/overcommit_memory")) != 2) {
        return std::nullopt;
    }
    const std::string figures = read_kernel_file("/proc/meminfo");
    const auto kilobytes = [&](const char* label) {
        const std::size_t digits = figures.find_first_of("0123456789", figures.find(label));
        return positive_number(std::string_view{figures}.substr(std::min(digits, figures.size())));
    };
    const std::optional<std::size_t> limit = kilobytes("CommitLimit:");
    return limit ? Limit{minus_or_zero(*limit, kilobytes("Committed_AS:").value_or(0)) * kib}
                 : std::nullopt;
}

} // namespace

std::size_t physical_memory() {
    return bytes_in_pages(static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)));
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
