#include "profile/allocation_sites.hpp"

#include <algorithm>

namespace tenure::detail {

bool AllocationSites::Key::operator==(const Key& other) const {
    return std::ranges::equal(frames, other.frames) && type == other.type;
}

std::size_t AllocationSites::Hash::operator()(const Key& key) const {
    const std::hash<std::string_view> hash_of;
    return hash_of({reinterpret_cast<const char*>(key.frames.data()), key.frames.size_bytes()}) ^
           hash_of(key.type);
}

AllocationSites::Key AllocationSites::lasting_copy(Key key) {
    auto* const frames =
        static_cast<Address*>(arena_.allocate(key.frames.size_bytes(), alignof(Address)));
    std::ranges::copy(key.frames, frames);
    auto type = types_.find(key.type);
    if (type == types_.end()) {
        type = types_.emplace(key.type).first;
    }
    return {{frames, key.frames.size()}, *type};
}

AllocationSites::Sample AllocationSites::add(CallStack& stack, std::string_view type,
                                             Amount amount) {
    if (sums_.size() >= most_with_recursion) {
        stack.fold_recursion();
    }
    Key key{stack.frames(), type};
    auto site = sums_.find(key);
    if (site == sums_.end() && sums_.size() >= most_with_all_frames) {
        key.frames = key.frames.first(std::min(key.frames.size(), innermost_frames));
        site = sums_.find(key);
    }
    if (site == sums_.end()) {
        site = sums_.emplace(lasting_copy(key), Sample{sums_.size(), {}}).first;
    }
    site->second.amount += amount;
    return {site->second.site, amount};
}

std::vector<AllocationSite> AllocationSites::all() const {
    std::vector<AllocationSite> sites(sums_.size());
    for (const auto& [key, sum] : sums_) {
        sites[sum.site] = {
            {key.frames.begin(), key.frames.end()}, std::string{key.type}, sum.amount};
    }
    return sites;
}

} // namespace tenure::detail
