#pragma once

#include <tenure/array.hpp>

#include <bit>

namespace tenure::detail {

/// The open addressing of a hash table: which slots are taken, and where a hash leads. It knows
/// nothing of keys. Its owner keeps the entries in an array of capacity() slots.
///
/// Each slot has a tag byte, and a search tests a group of eight at once, as one word:
///
///     0000 0000   empty: a search ends at a group that has one
///     0000 0001   erased: free, but a search goes on
///     1hhh hhhh   taken, with seven bits of the hash
///
/// It is a view, for the stack. The number of groups is a power of two, and the owner takes at most
/// usable() empty slots, so every search ends.
class ProbeTable {
public:
    using Groups = Array<std::uint64_t>;

    static constexpr std::size_t none = SIZE_MAX;

    /// The groups of an empty table with at least `count` usable slots. Throws OutOfMemory.
    static Groups* make_groups(std::size_t count) {
        const std::size_t groups = count / usable_in_group + (count % usable_in_group != 0 ? 1 : 0);
        return make_array<std::uint64_t>(std::bit_ceil(groups));
    }

    explicit ProbeTable(Groups* groups) noexcept : groups_{groups} {}

    [[nodiscard]] std::size_t capacity() const noexcept { return groups_->size() * group_size; }
    [[nodiscard]] std::size_t usable() const noexcept { return groups_->size() * usable_in_group; }

    /// The taken slot for which `matches(index)` holds, or none.
    template <class Matches>
    [[nodiscard]] TENURE_INLINE std::size_t find(std::uint64_t hash, Matches matches) const {
        for (Path path{hash, groups_->size()};; path.advance()) {
            const std::uint64_t tags = (*groups_)[path.group];
            for (std::uint64_t found = like(tags, tag_of(hash)); found != 0; found &= found - 1) {
                if (const std::size_t index = first_of(path.group, found); matches(index)) {
                    return index;
                }
            }
            if (has_empty(tags)) {
                return none;
            }
        }
    }

    /// Where an entry with `hash` belongs, given that the table has no equal one.
    [[nodiscard]] std::size_t find_free(std::uint64_t hash) const noexcept {
        for (Path path{hash, groups_->size()};; path.advance()) {
            if (const std::uint64_t free = ~(*groups_)[path.group] & high_bits; free != 0) {
                return first_of(path.group, free);
            }
        }
    }

    /// The first taken slot at or after `index`, or none.
    [[nodiscard]] std::size_t next_taken(std::size_t index) const noexcept {
        std::uint64_t wanted = high_bits << shift_of(index);
        for (std::size_t group = index / group_size; group < groups_->size(); ++group) {
            if (const std::uint64_t taken = (*groups_)[group] & wanted; taken != 0) {
                return first_of(group, taken);
            }
            wanted = high_bits;
        }
        return none;
    }

    template <class Visit>
    void for_each_taken(Visit visit) const {
        for (std::size_t group = 0; group < groups_->size(); ++group) {
            for (std::uint64_t taken = (*groups_)[group] & high_bits; taken != 0;
                 taken &= taken - 1) {
                visit(first_of(group, taken));
            }
        }
    }

    [[nodiscard]] bool is_empty(std::size_t index) const noexcept {
        return (group_of(index) >> shift_of(index) & tag_mask) == empty;
    }

    void take(std::size_t index, std::uint64_t hash) const noexcept { set(index, tag_of(hash)); }

    /// Frees a slot. It becomes empty if no search can have gone past its group.
    void release(std::size_t index) const noexcept {
        set(index, has_empty(group_of(index)) ? empty : erased);
    }

    void clear() const noexcept { std::fill(groups_->begin(), groups_->end(), empty); }

private:
    static constexpr std::size_t group_size = 8;
    static constexpr std::size_t usable_in_group = 7;
    static constexpr std::uint64_t empty = 0;
    static constexpr std::uint64_t erased = 1;
    static constexpr std::uint64_t tag_mask = 0xFF;
    static constexpr std::uint64_t low_bits = 0x0101010101010101;
    static constexpr std::uint64_t high_bits = low_bits << 7;

    /// Steps of 1, 2, 3 and so on visit every one of a power of two of groups.
    struct Path {
        Path(std::uint64_t hash, std::size_t groups) : mask{groups - 1}, group{hash & mask} {}
        void advance() { group = (group + ++step) & mask; }

        std::size_t mask;
        std::size_t group;
        std::size_t step = 0;
    };

    static std::uint64_t tag_of(std::uint64_t hash) { return hash >> 57 | 0x80; }
    static std::size_t shift_of(std::size_t index) { return index % group_size * 8; }

    /// The high bit of each byte that is `tag`. A borrow may add a taken slot that is not.
    static std::uint64_t like(std::uint64_t tags, std::uint64_t tag) {
        const std::uint64_t difference = tags ^ tag * low_bits;
        return (difference - low_bits) & ~difference & high_bits;
    }

    static bool has_empty(std::uint64_t tags) { return (~(tags | tags << 7) & high_bits) != 0; }

    static std::size_t first_of(std::size_t group, std::uint64_t bytes) {
        return group * group_size + static_cast<std::size_t>(std::countr_zero(bytes)) / 8;
    }

    [[nodiscard]] std::uint64_t& group_of(std::size_t index) const {
        return (*groups_)[index / group_size];
    }

    void set(std::size_t index, std::uint64_t tag) const {
        std::uint64_t& tags = group_of(index);
        tags = (tags & ~(tag_mask << shift_of(index))) | tag << shift_of(index);
    }

    Groups* groups_;
};

} // namespace tenure::detail
