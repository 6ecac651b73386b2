#include "os/cgroups.hpp"

#include "os/kernel_text.hpp"

#include <algorithm>
#include <charconv>

namespace tenure::detail::os {
namespace {

/// A line of /proc/self/mountinfo.
struct Mount {
    std::string top_group; ///< the group that appears at `point`
    std::string point;
    std::string_view type;
    std::string_view options;
};

bool lists(std::string_view list, char separator, std::string_view name) {
    return std::ranges::count(split_at(list, separator), name) != 0;
}

/// The kernel writes white space and backslashes as a backslash and three octal digits.
std::string unescaped(std::string_view path) {
    std::string plain;
    while (!path.empty()) {
        auto code = static_cast<unsigned char>(path.front());
        const bool escaped = code == '\\' && path.size() >= 4;
        if (escaped) {
            std::from_chars(path.data() + 1, path.data() + 4, code, 8);
        }
        plain += static_cast<char>(code);
        path.remove_prefix(escaped ? 4 : 1);
    }
    return plain;
}

std::vector<Mount> cgroup_mounts(std::string_view table) {
    std::vector<Mount> mounts;
    for (const std::string_view line : split_at(table, '\n')) {
        // Any number of optional fields come before the dash.
        const std::size_t dash = line.find(" - cgroup");
        if (dash == std::string_view::npos) {
            continue;
        }
        const auto place = split_at(line.substr(0, dash), ' ');
        const auto system = split_at(line.substr(dash + 3), ' ');
        if (place.size() >= 5 && system.size() >= 3) {
            mounts.push_back({unescaped(place[3]), unescaped(place[4]), system[0], system[2]});
        }
    }
    return mounts;
}

/// From /proc/self/cgroup, whose lines are "number:controllers:group". Version 2 lists none.
std::optional<std::string_view> own_group(std::string_view table, std::string_view controller) {
    for (const std::string_view line : split_at(table, '\n')) {
        const auto parts = split_at(line, ':');
        if (parts.size() >= 3 && lists(parts[1], ',', controller)) {
            return line.substr(parts[0].size() + parts[1].size() + 2);
        }
    }
    return std::nullopt;
}

std::vector<std::string_view> steps_of(std::string_view path) {
    std::vector<std::string_view> steps = split_at(path, '/');
    std::erase(steps, "");
    return steps;
}

/// The folders of `group` and of those of its ancestors that `mount` shows, outermost first.
std::vector<std::string> folders_of(std::string_view group, const Mount& mount) {
    const auto top = steps_of(mount.top_group);
    const auto own = steps_of(group);
    const auto [top_rest, own_rest] = std::ranges::mismatch(top, own);
    // Both paths start at the root of the cgroup namespace, and leave it by "..".
    if (std::find(own_rest, own.end(), "..") != own.end()) {
        return {};
    }
    std::vector<std::string> folders{mount.point};
    if (top_rest != top.end()) {
        // A mount from above the namespace shows an ancestor, but hides the way down from it.
        return top.back() == ".." ? folders : std::vector<std::string>{};
    }
    std::for_each(own_rest, own.end(), [&](std::string_view step) {
        folders.push_back((folders.back() + '/').append(step));
    });
    return folders;
}

Limit processors_for(Limit quota, Limit period) {
    return quota && period ? Limit{(*quota - 1) / *period + 1} : std::nullopt;
}

Limit version_1_memory(const std::string& folder) {
    // This figure also covers ancestors that a container cannot see.
    const Limit inherited =
        labelled_number(read_kernel_file(folder + "/memory.stat"), "hierarchical_memory_limit ");
    return tighter(positive_number(read_kernel_file(folder + "/memory.limit_in_bytes")), inherited);
}

Limit version_1_processors(const std::string& folder) {
    return processors_for(positive_number(read_kernel_file(folder + "/cpu.cfs_quota_us")),
                          positive_number(read_kernel_file(folder + "/cpu.cfs_period_us")));
}

Limit version_2_memory(const std::string& folder) {
    // Past memory.high the kernel throttles the group and swaps it out, instead of killing it.
    return tighter(positive_number(read_kernel_file(folder + "/memory.max")),
                   positive_number(read_kernel_file(folder + "/memory.high")));
}

Limit version_2_processors(const std::string& folder) {
    const std::string share = read_kernel_file(folder + "/cpu.max");
    return processors_for(positive_number(share, 0), positive_number(share, 1));
}

} // namespace

GroupLimits cgroup_limits(const std::string& root) {
    const std::string groups = read_kernel_file(root + "/proc/self/cgroup");
    const std::string mount_table = read_kernel_file(root + "/proc/self/mountinfo");
    const std::vector<Mount> mounts = cgroup_mounts(mount_table);

    const auto tightest = [&](std::string_view controller, auto* in_version_1, auto* in_version_2) {
        // A controller belongs to version 2 unless a hierarchy of version 1 has it.
        const auto old_group = own_group(groups, controller);
        const auto group = old_group ? old_group : own_group(groups, "");
        Limit limit;
        for (const Mount& mount : mounts) {
            const bool has_controller =
                old_group ? lists(mount.options, ',', controller) : mount.type == "cgroup2";
            if (!group || !has_controller) {
                continue;
            }
            for (const std::string& folder : folders_of(*group, mount)) {
                limit = tighter(limit, (old_group ? in_version_1 : in_version_2)(root + folder));
            }
        }
        return limit;
    };
    return {.memory = tightest("memory", version_1_memory, version_2_memory),
            .processors = tightest("cpu", version_1_processors, version_2_processors)};
}

} // namespace tenure::detail::os
