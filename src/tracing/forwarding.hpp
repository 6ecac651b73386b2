#pragma once

#include "spaces/heap_memory.hpp"

#include <atomic>

namespace tenure::detail {

/// The new addresses of one region's objects. It lives outside the region, and keeps a copy of its
/// marks, so the region can be reused while stale references to it remain.
///
/// The objects whose addresses lie in one block of the mark bitmap are a *group*. A group moves as
/// one, less its pinned objects, and is packed in order. So it needs a single entry, from which
/// each object's address follows by counting mark bits, as in Kermany and Petrank, "The Compressor"
/// (PLDI 2006). The table takes 3.9% of the region, however many objects that has.
///
/// An object is *settled* once it is pinned or its group has moved. That happens once.
class Forwarding {
public:
    /// A bit for each object of a group that stays where it is.
    using Pins = std::uint32_t;

    /// The size of a table for a region of `region_bytes`.
    static std::size_t bytes_for(std::size_t region_bytes);

    /// Builds the table of a marked region at `place`, which has bytes_for() bytes.
    static Forwarding* build(Address place, const HeapMemory& memory, std::size_t region);

    /// The final address of a live object, or 0 if it is not settled.
    [[nodiscard]] Address settled_address(Address object) const {
        const Block& block = block_at(object);
        const Word entry = block.entry;
        if ((entry & state_bits) != moved) {
            return address_beside_pins(object, entry);
        }
        // Each run of mark bits before the object is an object's body, and needs one more word for
        // a header.
        const std::uint64_t before = own_marks(block) & (bit_of(object) - 1);
        return entry - moved +
               word_bytes * static_cast<unsigned>(std::popcount(before | before << 1));
    }

    /// Settles a live object where it is, unless its group has moved. Returns its final address.
    Address pin(Address object);

    /// The live object that has a word, other than its header, at `address`.
    [[nodiscard]] Object live_object_at(Address address) const;

    // For moving a group, which is named by any address in its block.

    /// Its pinned objects so far, or nothing if it has moved or is sliding.
    [[nodiscard]] std::optional<Pins> pins_if_unmoved(Address group) const;

    /// Calls `visit(Span)` with the old extent of each of its objects but `left_out`, in order.
    template <class Visit>
    void for_each_in_group(Address group, Pins left_out, Visit&& visit) const {
        const Address at = align_down(group, block_bytes);
        for (std::uint64_t marks = own_marks(block_at(at)); marks != 0;) {
            // Adding the lowest bit carries to the end of its run.
            const std::uint64_t carried = marks + (marks & -marks);
            const Address object = at + word_bytes * static_cast<unsigned>(std::countr_zero(marks));
            if ((left_out & pin_bit(object)) == 0) {
                const Address end =
                    carried == 0
                        ? end_of_run(at + block_bytes)
                        : at + word_bytes * static_cast<unsigned>(std::countr_zero(carried));
                visit(Span{object - word_bytes, end});
            }
            marks &= carried;
        }
    }

    /// Publishes copies of the objects but `pins`, packed from `start` on. Fails if another thread
    /// has moved the group or pinned more of it since those were read.
    [[nodiscard]] bool try_move(Address group, Pins pins, Address start);

    /// Claims a group that has no pins, to move it over itself. Threads wait for its objects until
    /// end_slide().
    [[nodiscard]] bool try_begin_slide(Address group);
    void end_slide(Address group, Address start);

    /// A thread must hold the region while it reads an object's old copy. That fails after close().
    [[nodiscard]] bool try_hold() {
        if ((holders_.fetch_add(1) & closed_bit) == 0) {
            return true;
        }
        let_go();
        return false;
    }
    void let_go() { --holders_; }

    /// Returns once no other thread reads the region, or will.
    void close();

    const std::size_t region;
    const RegionKind from;
    std::atomic<bool> finished{false}; ///< the region has no old copies any more

private:
    struct Block {
        std::uint64_t marks;
        /// A state in its low bits. Above them, an `unmoved` group has its Pins, and one that has
        /// moved has the new address of its first object that did.
        std::atomic<Word> entry;
    };

    static constexpr Word state_bits = 3;
    static constexpr Word unmoved = 0;
    static constexpr Word moved = 1;
    static constexpr Word moved_but_pins = 2; ///< which are then in `left_behind_`
    static constexpr Word sliding = 3;
    static constexpr unsigned pins_shift = 32;

    static constexpr std::uint32_t closed_bit = 1U << 31;

    Forwarding(std::size_t index, Span span, RegionKind kind, Block* blocks,
               std::atomic<Pins>* left_behind)
        : region{index}, from{kind}, span_{span}, blocks_{blocks}, left_behind_{left_behind} {}

    /// An object has at least two words, so no two share a bit.
    static Pins pin_bit(Address object) { return Pins{1} << (bit_index(object) / 2); }

    /// A block's marks, less those of an object that reaches into it from an earlier group. The
    /// first word of a region is never marked, so a block with that bit has one before it.
    static std::uint64_t own_marks(const Block& block) {
        const bool continues = (block.marks & 1) != 0 && (&block - 1)->marks >> 63 != 0;
        return continues ? block.marks & (block.marks + 1) : block.marks;
    }

    [[nodiscard]] std::size_t index_of(Address address) const {
        return (address - span_.start) / block_bytes;
    }
    [[nodiscard]] Block& block_at(Address address) const { return blocks_[index_of(address)]; }
    [[nodiscard]] Address end_of_run(Address block_start) const;
    [[nodiscard]] Address address_beside_pins(Address object, Word entry) const;

    const Span span_;
    Block* const blocks_;
    std::atomic<Pins>* const left_behind_;
    std::atomic<std::uint32_t> holders_{0};
};

} // namespace tenure::detail
