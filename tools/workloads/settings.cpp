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

std::uint64_t heap_for_live(unsigned live_mb) {
    return std::max(smallest_heap_mb, heap_per_live_byte * live_mb);
}

} // namespace

std::string_view name_of(Workload workload) {
    constexpr std::array names{"binary-trees", "gcbench", "splay",  "persistent-map",
                               "window",       "cache",   "fragger"};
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
        return heap_for_live(settings.splay.live_mb);
    case Workload::persistent_map:
        return heap_for_live(settings.persistent_map.live_mb);
    case Workload::window:
        return heap_for_live(settings.window.live_mb);
    case Workload::cache:
        return heap_for_live(settings.cache_live_mb);
    case Workload::fragger:
        break;
    }
    return std::nullopt;
}

unsigned per_thread(std::uint64_t total, const Settings& settings) {
    return static_cast<unsigned>(std::max<std::uint64_t>(1, total / settings.threads));
}

} // namespace workloads
