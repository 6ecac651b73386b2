#include "workloads/settings.hpp"

#include <algorithm>
#include <array>

namespace workloads {
namespace {

constexpr std::uint64_t smallest_heap_mb = 64;
constexpr std::uint64_t heap_per_live_byte = 3;

/// Each level doubles a tree, and so the heap.
std::uint64_t scaled_from_depth_20(std::uint64_t heap_mb, unsigned depth) {
    return std::max(smallest_heap_mb, heap_mb << depth >> 20U);
}

} // namespace

std::string_view name_of(Workload workload) {
    constexpr std::array names{"binary-trees", "gcbench", "splay", "cache", "fragger"};
    return names.at(static_cast<std::size_t>(workload));
}

std::optional<std::uint64_t> default_heap_mb(const Settings& settings) {
    const std::uint64_t threads = settings.threads;
    switch (settings.workload) {
    case Workload::binary_trees:
        return scaled_from_depth_20(512 + 128 * (threads - 1), settings.depth);
    case Workload::gcbench:
        return scaled_from_depth_20(192 * threads, settings.depth);
    case Workload::splay:
        return std::max(smallest_heap_mb, heap_per_live_byte * settings.splay_live_mb);
    case Workload::cache:
        return std::max(smallest_heap_mb, heap_per_live_byte * settings.cache_live_mb);
    case Workload::fragger:
        break;
    }
    return std::nullopt;
}

unsigned per_thread(std::uint64_t total, const Settings& settings) {
    return static_cast<unsigned>(std::max<std::uint64_t>(1, total / settings.threads));
}

} // namespace workloads
