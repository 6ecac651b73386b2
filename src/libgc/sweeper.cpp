#include "libgc/sweeper.hpp"

#include <cstring>

namespace tenure::detail::libgc {

void Sweeper::begin() {
    for (std::size_t zone = 0; zone < left_.size(); ++zone) {
        left_[zone] = {spans_.zones()[zone].first(), spans_.zones()[zone].end()};
    }
}

void Sweeper::step() {
    constexpr unsigned spans_per_step = 256;
    for (Blocks& blocks : left_) {
        for (unsigned count = 0; count < spans_per_step && blocks.any(); ++count) {
            const BlockFormat& format = arena_.format(blocks.next);
            if (format.granules == 0) {
                ++blocks.next;
                continue;
            }
            // A span that was made during the sweep may have begun before this block.
            const BlockIndex span = blocks.next - format.blocks_before;
            blocks.next = span + arena_.state(span).blocks;
            if (!spans_.is_swept(span)) {
                sweep(span);
            }
        }
    }
}

void Sweeper::finish() {
    while (has_work()) {
        step();
    }
}

void Sweeper::sweep(BlockIndex span) {
    SpanState& state = arena_.state(span);
    SpanBitmap& white = arena_.white(span);
    const bool disclaims = kinds[arena_.format(span).kind].disclaim != nullptr;
    for (std::size_t word = 0; word < state.bitmap_words(); ++word) {
        if (white[word] != 0) {
            const std::uint64_t dead = disclaims ? disclaim(span, word, white[word]) : white[word];
            if (poisons_) {
                poison(span, word, dead);
            }
            white[word] = 0;
            arena_.used(span)[word] &= ~dead;
            state.used_slots = static_cast<std::uint16_t>(state.used_slots - std::popcount(dead));
        }
    }
    spans_.note_swept(span);
}

std::uint64_t Sweeper::disclaim(BlockIndex span, std::size_t word, std::uint64_t dead) const {
    const BlockFormat& format = arena_.format(span);
    for (std::uint64_t left = dead; left != 0; left &= left - 1) {
        const std::size_t slot = word * 64 + static_cast<std::size_t>(std::countr_zero(left));
        const Address object = arena_.start_of(span) + slot * format.object_bytes();
        if (kinds[format.kind].disclaim(pointer_to(object)) != 0) {
            dead &= ~(std::uint64_t{1} << slot % 64);
        }
    }
    // A procedure may have marked or freed another of them.
    return dead & arena_.white(span)[word];
}

void Sweeper::poison(BlockIndex span, std::size_t word, std::uint64_t dead) const {
    const std::size_t bytes = arena_.format(span).object_bytes();
    for (; dead != 0; dead &= dead - 1) {
        const std::size_t slot = word * 64 + static_cast<std::size_t>(std::countr_zero(dead));
        std::memset(pointer_to(arena_.start_of(span) + slot * bytes), 0xDB,
                    std::min(bytes, largest_small_bytes));
    }
}

} // namespace tenure::detail::libgc
