#pragma once

#include <tenure/detail/map_keys.hpp>
#include <tenure/detail/tree_node.hpp>

// The search of one node of a B-tree for a key.

namespace tenure::detail {

enum class Bound : bool { lower, upper };

/// The first rank whose slot is not `before(slot)`. The node has an entry. The number of steps
/// depends only on its size, so the outcomes of the comparisons need no branches.
template <class Node, class Before>
TENURE_INLINE unsigned first_rank_not(const Node& node, Before before) {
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

    static constexpr std::uint64_t head = 0;

    void warm(const Node& node) const noexcept {
        constexpr std::size_t most_bytes = 1024;
        constexpr std::size_t bytes = Node::most_entries * sizeof(typename Entries::Slot);
        if constexpr (bytes <= most_bytes) {
            prefetch(node.slots(), bytes);
        }
    }

    template <Bound bound>
    [[nodiscard]] TENURE_INLINE unsigned rank_in(const Node& node) const {
        const auto* const slots = node.slots();
        return first_rank_not(node, [&](unsigned slot) -> bool {
            if constexpr (bound == Bound::lower) {
                return compare(Entries::key_of(slots[slot]), key);
            } else {
                return !compare(key, Entries::key_of(slots[slot]));
            }
        });
    }

    /// Whether the lower bound is the key itself.
    [[nodiscard]] bool is_at(const Node& node, unsigned rank) const {
        return !compare(key, Entries::key_of(node.at(rank)));
    }

    const Compare& compare;
    const Probe& key;
};

inline std::string_view text_of(const std::string& key) noexcept { return key; }

template <AnyString S>
std::string_view text_of(const Ref<S>& key) noexcept {
    return key->view();
}

/// Seeks a text by its head, and reads only the keys that have the same one.
template <class Entries>
struct TextSearch {
    using Node = TreeNode<Entries, true>;

    void warm(const Node& node) const noexcept { prefetch(&node, sizeof node); }

    template <Bound bound>
    [[nodiscard]] TENURE_INLINE unsigned rank_in(const Node& node) const {
        return first_rank_not(node, [&](unsigned slot) {
            if (node.head_in(slot) != head) [[likely]] {
                return node.head_in(slot) < head;
            }
            const auto order = compare_text(text_of(Entries::key_of(node.slots()[slot])), text);
            return bound == Bound::lower ? std::is_lt(order) : std::is_lteq(order);
        });
    }

    [[nodiscard]] bool is_at(const Node& node, unsigned rank) const {
        return node.head_at(rank) == head &&
               same_text(text_of(Entries::key_of(node.at(rank))), text);
    }

    std::string_view text;
    std::uint64_t head = head_of(text);
};

} // namespace tenure::detail
