#pragma once

#include "blocks/block_addresses.hpp"
#include "os/memory.hpp"
#include "os/relaxed.hpp"

namespace tenure::detail::libgc {

using namespace blocks;

/// All that marking needs to know of a block. While a marking runs, a block can only go from free
/// to used, so a marker that has seen `granules` set can trust the rest.
struct BlockFormat {
    /// In place of `words_to_scan`: the object is large, or its descriptor is no plain length.
    static constexpr std::uint16_t described = 0xFFFF;

    /// The size of each object, or 0 if the block is free.
    [[nodiscard]] std::size_t object_bytes() const {
        // Acquire: pairs with the release in Spans::create(), which writes this field last.
        return std::size_t{__atomic_load_n(&granules, __ATOMIC_ACQUIRE)} * granule_bytes;
    }

    /// `offset` is from the start of the span. Exact in spans of up to eight blocks.
    [[nodiscard]] std::size_t slot_at(std::size_t offset) const {
        return offset * reciprocal >> 32;
    }

    std::uint32_t granules;
    std::uint32_t reciprocal;    ///< 2^32 over the size, rounded up; 0 for a large object
    std::uint32_t blocks_before; ///< in its span
    std::uint16_t words_to_scan;
    std::uint8_t kind;
    std::uint8_t size_class;
};

/// What allocation keeps for a span, at its first block.
struct SpanState {
    [[nodiscard]] std::size_t bitmap_words() const { return (slots + 63U) / 64; }

    SpanState* next; ///< in a list of spans that have free slots
    std::uint32_t blocks;
    std::uint16_t slots;
    std::uint16_t used_slots;
    bool is_listed;
    bool sweep_parity;
};

inline constexpr std::size_t bitmap_words_per_span = block_bytes / granule_bytes / 64;
using SpanBitmap = std::array<std::uint64_t, bitmap_words_per_span>;

/// One bit of a SpanBitmap. Reading one is relaxed: the bits are flags, and Tracer's essay says
/// what orders them.
struct SlotBit {
    SlotBit(SpanBitmap& bitmap, std::size_t slot)
        : word{bitmap[slot / 64]}, mask{std::uint64_t{1} << slot % 64} {}

    [[nodiscard]] bool is_set() const { return (load_relaxed(word) & mask) != 0; }
    void set() const { __atomic_fetch_or(&word, mask, __ATOMIC_SEQ_CST); }
    /// Returns whether it was set.
    bool clear() const { return (__atomic_fetch_and(&word, ~mask, __ATOMIC_SEQ_CST) & mask) != 0; }

    std::uint64_t& word;
    std::uint64_t mask;
};

/// A slot, in use or not. It is false if the address that was looked up is in no span.
struct Place {
    explicit operator bool() const { return bytes != 0; }
    [[nodiscard]] Span extent() const { return {start, start + bytes}; }

    Address start = 0;
    std::size_t bytes = 0;
    BlockIndex span = 0;
    std::size_t slot = 0;
    const BlockFormat* format = nullptr;
};

/// The heap's addresses, and flat tables over them. Objects that may hold pointers are in the first
/// half, whose writes are tracked, and the others in the second.
///
/// A slot has two bits. *Used* means that it has been handed out, to the program or to a thread's
/// free list. *White* means that it is used and no marking has reached it yet. So a marker tests
/// one bit, and never follows a stale pointer into a free slot.
class ArenaView : public BlockAddresses {
public:
    [[nodiscard]] BlockFormat& format(BlockIndex block) const { return formats_[block]; }
    [[nodiscard]] SpanState& state(BlockIndex span) const { return states_[span]; }
    [[nodiscard]] BlockIndex span_of(const SpanState& state) const {
        return static_cast<BlockIndex>(&state - states_);
    }
    [[nodiscard]] SpanBitmap& used(BlockIndex span) const { return used_[span]; }
    [[nodiscard]] SpanBitmap& white(BlockIndex span) const { return white_[span]; }
    [[nodiscard]] SlotBit used(const Place& place) const { return {used(place.span), place.slot}; }
    [[nodiscard]] SlotBit white(const Place& place) const {
        return {white(place.span), place.slot};
    }

    /// Needs no lock. The unused end of a span counts as one more slot, which is never used.
    [[nodiscard]] __attribute__((always_inline)) Place locate(Address address) const {
        if (!contains(address)) {
            return {};
        }
        const BlockFormat& found = format(block_of(address));
        const std::size_t bytes = found.object_bytes();
        if (bytes == 0) {
            return {};
        }
        const BlockIndex span = block_of(address) - found.blocks_before;
        const std::size_t slot = found.slot_at(address - start_of(span));
        return {start_of(span) + slot * bytes, bytes, span, slot, &found};
    }

    /// False only if `word` points to no white object. It has no branch that depends on the word,
    /// so it suits memory in which nearly all is marked. It may read a format that is being
    /// written, but a word that was stored before that cannot mean one of its objects.
    [[nodiscard]] __attribute__((always_inline)) bool may_be_white(Address word) const {
        // The first block is always free, and a free block has no white bits.
        const std::size_t offset = (word - base_) & -std::size_t{contains(word)};
        const BlockFormat& found = formats_[offset >> block_shift];
        const BlockIndex span = (offset >> block_shift) - load_relaxed(found.blocks_before);
        const std::size_t slot =
            (offset - (span << block_shift)) * load_relaxed(found.reciprocal) >> 32;
        return (load_relaxed(white_[span][slot / 64 % bitmap_words_per_span]) >> slot % 64 & 1) !=
               0;
    }

    [[nodiscard]] bool is_white(Address address) const {
        const Place place = locate(address);
        return place && white(place).is_set();
    }

protected:
    BlockFormat* formats_ = nullptr;
    SpanState* states_ = nullptr;
    SpanBitmap* used_ = nullptr;
    SpanBitmap* white_ = nullptr;
};

/// Owns the memory of an ArenaView.
class Arena : public ArenaView {
public:
    /// Throws std::system_error.
    Arena(std::size_t max_heap_bytes, bool executable);

private:
    os::Mapping memory_;
    os::Mapping tables_;
};

} // namespace tenure::detail::libgc
