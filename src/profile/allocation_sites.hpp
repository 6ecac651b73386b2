#pragma once

#include "debug_info/call_stack.hpp"

#include <memory_resource>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

namespace tenure::detail {

/// Estimates, so they need not be whole.
struct Amount {
    Amount& operator+=(const Amount& other) {
        objects += other.objects;
        bytes += other.bytes;
        return *this;
    }

    double objects = 0;
    double bytes = 0;
};

/// What one call stack has allocated of one type.
struct AllocationSite {
    std::vector<Address> frames; ///< return addresses, innermost first
    std::string type;
    Amount allocated{};
    Amount alive{};
};

/// Sums samples by their stack and type. It has no lock.
class AllocationSites {
public:
    struct Sample {
        std::size_t site = 0;
        Amount amount;
    };

    // Recursion makes endless different stacks. These two limits keep the table small.

    /// From this many sites on, recursion is folded.
    static constexpr std::size_t most_with_recursion = 4096;
    /// From this many on, a new site has only the innermost frames.
    static constexpr std::size_t most_with_all_frames = 65536;
    static constexpr std::size_t innermost_frames = 12;

    /// Throws std::bad_alloc.
    Sample add(CallStack& stack, std::string_view type, Amount amount);

    /// A copy, in which nothing is alive yet. A Sample has an index in it.
    [[nodiscard]] std::vector<AllocationSite> all() const;

private:
    struct Key {
        bool operator==(const Key& other) const;

        std::span<const Address> frames;
        std::string_view type;
    };

    struct Hash {
        std::size_t operator()(const Key& key) const;
    };

    [[nodiscard]] Key lasting_copy(Key key);

    // Packed, since the page faults of new sites are most of what a short run pays.
    std::pmr::monotonic_buffer_resource arena_{64 * kib, std::pmr::new_delete_resource()};
    std::pmr::unordered_map<Key, Sample, Hash> sums_{&arena_};
    std::set<std::string, std::less<>> types_;
};

} // namespace tenure::detail
