#pragma once

#include <tenure/detail/tree_node.hpp>

// The search of one node of a B-tree for a key.

namespace tenure::detail {

enum class Bound : bool { lower, upper };

struct RankFound {
    unsigned rank;
    bool is_key; ///< if so, the search need not go further down
};

/// Takes three steps at a time, to spare costly comparisons.
template <class Node, class Before>
TENURE_INLINE unsigned first_rank_from_left(const Node& node, Before before) {
    unsigned rank = 0;
    while (rank + 2 < node.size() && before(node.slot_of(rank + 2))) {
        rank += 3;
    }
    const unsigned last = std::min(rank + 2, node.size());
    while (rank < last && before(node.slot_of(rank))) {
        ++rank;
    }
    return rank;
}

/// The first rank whose slot is not `before(slot)`. The node has an entry.
///
/// In a large node the processor could not guess the outcomes of the comparisons, so they steer no
/// branch. But then each waits for the one before, and a small node is searched sooner from the
/// left.
template <class Node, class Before>
TENURE_INLINE unsigned first_rank_not(const Node& node, Before before) {
    constexpr unsigned small = 12;
    if (node.size() <= small) {
        return first_rank_from_left(node, before);
    }
    unsigned first = 0;
    for (unsigned count = node.size(); count > 1;) {
        const unsigned half = count / 2;
        first += half & -static_cast<unsigned>(before(node.slot_of(first + half - 1)));
        count -= half;
    }
    return first + static_cast<unsigned>(before(node.slot_of(first)));
}

/// Asks for all the cache lines of a search at once, where it would wait for one after another.
inline void prefetch(const void* start, std::size_t bytes) noexcept {
    constexpr std::size_t line_bytes = 64;
    for (std::size_t offset = 0; offset < bytes; offset += line_bytes) {
        __builtin_prefetch(static_cast<const char*>(start) + offset);
    }
}

/// Seeks a key with a container's comparison.
template <class Entries, class Compare, class Probe>
struct KeySearch {
    using Node = TreeNode<Entries, false>;

    void warm(const Node& node) const noexcept {
        constexpr std::size_t most_bytes = 1024;
        constexpr std::size_t bytes = Node::most_entries * sizeof(typename Entries::Slot);
        if constexpr (bytes <= most_bytes) {
            prefetch(node.slots(), bytes);
        }
    }

    template <Bound bound>
    [[nodiscard]] TENURE_INLINE RankFound rank_in(const Node& node) const {
        const auto* const slots = node.slots();
        const auto before = [&](unsigned slot) -> bool {
            if constexpr (bound == Bound::lower) {
                return compare(Entries::key_of(slots[slot]), key);
            } else {
                return !compare(key, Entries::key_of(slots[slot]));
            }
        };
        return {first_rank_not(node, before), false};
    }

    /// Whether the lower bound that a whole descent has led to is the key itself.
    [[nodiscard]] bool is_at(const Node& node, unsigned rank) const {
        return !compare(key, Entries::key_of(node.at(rank)));
    }

    const Compare& compare;
    const Probe& key;
};

/// Seeks a text by its head, and reads only the keys that have the same one.
template <class Entries>
struct TextSearch {
    using Node = TreeNode<Entries, true>;

    void warm(const Node& node) const noexcept { prefetch(&node, sizeof node); }

    template <Bound bound>
    [[nodiscard]] TENURE_INLINE RankFound rank_in(const Node& node) const {
        const auto& heads = node.heads();
        if (const auto place = heads.place_of(text); std::is_neq(place)) {
            return {std::is_lt(place) ? 0 : node.size(), false};
        }
        const std::uint64_t head = heads.head_of(text);
        const auto has_head = [&](unsigned rank) {
            return rank < node.size() && heads[node.slot_of(rank)] == head;
        };
        unsigned first = first_rank_not(node, [&](unsigned slot) { return heads[slot] < head; });
        if (!has_head(first)) {
            return {first, false};
        }
        for (unsigned last = has_head(first + 1) ? node.size() : first + 1; first < last;) {
            const unsigned middle = (first + last) / 2;
            const auto order = has_head(middle)
                                   ? compare_text(text_of(node.key_in(node.slot_of(middle))), text)
                                   : std::strong_ordering::greater;
            if (std::is_eq(order)) {
                return bound == Bound::lower ? RankFound{middle, true}
                                             : RankFound{middle + 1, false};
            }
            if (std::is_lt(order)) {
                first = middle + 1;
            } else {
                last = middle;
            }
        }
        return {first, false};
    }

    /// rank_in() would have said so.
    [[nodiscard]] bool is_at(const Node& /*node*/, unsigned /*rank*/) const { return false; }

    std::string_view text;
};

} // namespace tenure::detail
