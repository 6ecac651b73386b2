#include "profile/allocation_sites.hpp"

#include <algorithm>

namespace tenure::detail {

std::size_t AllocationSites::find(std::span<const Address> frames, std::string_view type,
                                  bool may_add) {
    const std::hash<std::string_view> hash_of;
    const std::size_t hash =
        hash_of({reinterpret_cast<const char*>(frames.data()), frames.size_bytes()}) ^
        hash_of(type);
    for (auto [entry, end] = by_hash_.equal_range(hash); entry != end; ++entry) {
        const AllocationSite& site = sites_[entry->second];
        if (site.type == type && std::ranges::equal(site.frames, frames)) {
            return entry->second;
        }
    }
    const std::size_t index = sites_.size();
    if (may_add) {
        sites_.push_back({{frames.begin(), frames.end()}, std::string{type}});
        by_hash_.emplace(hash, index);
    }
    return index;
}

AllocationSites::Sample AllocationSites::add(CallStack& stack, std::string_view type,
                                             Amount amount) {
    if (sites_.size() >= most_with_recursion) {
        stack.fold_recursion();
    }
    const std::span<const Address> frames = stack.frames();
    std::size_t index = find(frames, type, sites_.size() < most_with_all_frames);
    if (index == sites_.size()) {
        index = find(frames.first(std::min(frames.size(), innermost_frames)), type, true);
    }
    sites_[index].allocated += amount;
    return {index, amount};
}

} // namespace tenure::detail
