#include "spaces/atomic_bits.hpp"

#include <algorithm>
#include <bit>

namespace tenure::detail {
namespace {

std::size_t next_word(std::size_t bit) { return align_down(bit, 64) + 64; }

/// The bits of [first, end) that lie in the word of `first`.
std::uint64_t mask_from(std::size_t first, std::size_t end) {
    const std::size_t length = std::min(end, next_word(first)) - first;
    return ~std::uint64_t{0} >> (64 - length) << first % 64;
}

std::size_t ones_in(std::uint64_t bits) { return static_cast<unsigned>(std::popcount(bits)); }

} // namespace

AtomicBits::AtomicBits(std::size_t size, const char* purpose)
    : size_{size}, mapping_{next_word(size) / 8, purpose},
      words_{pointer_to<std::atomic<std::uint64_t>>(mapping_.span().start)} {}

std::size_t AtomicBits::count(std::size_t first, std::size_t end) const {
    std::size_t ones = 0;
    for (std::size_t bit = first; bit < end; bit = next_word(bit)) {
        ones += ones_in(word(bit / 64) & mask_from(bit, end));
    }
    return ones;
}

std::size_t AtomicBits::find(std::size_t first, std::size_t end, bool value) const {
    for (std::size_t bit = first; bit < end; bit = next_word(bit)) {
        const std::uint64_t bits = word(bit / 64);
        if (const std::uint64_t found = (value ? bits : ~bits) & mask_from(bit, end)) {
            return align_down(bit, 64) + static_cast<unsigned>(std::countr_zero(found));
        }
    }
    return end;
}

std::size_t AtomicBits::set(std::size_t first, std::size_t end) {
    std::size_t changed = 0;
    for (std::size_t bit = first; bit < end; bit = next_word(bit)) {
        if (const std::uint64_t mask = mask_from(bit, end); (~word(bit / 64) & mask) != 0) {
            changed += ones_in(~words_[bit / 64].fetch_or(mask) & mask);
        }
    }
    return changed;
}

std::size_t AtomicBits::clear(std::size_t first, std::size_t end) {
    std::size_t changed = 0;
    for (std::size_t bit = first; bit < end; bit = next_word(bit)) {
        if (const std::uint64_t mask = mask_from(bit, end); (word(bit / 64) & mask) != 0) {
            changed += ones_in(words_[bit / 64].fetch_and(~mask) & mask);
        }
    }
    return changed;
}

bool AtomicBits::clear_if_all_set(std::size_t first, std::size_t end) {
    for (std::size_t bit = first; bit < end; bit = next_word(bit)) {
        const std::uint64_t mask = mask_from(bit, end);
        std::uint64_t seen = word(bit / 64);
        do {
            if ((seen & mask) != mask) {
                set(first, bit);
                return false;
            }
        } while (!words_[bit / 64].compare_exchange_weak(seen, seen & ~mask));
    }
    return true;
}

} // namespace tenure::detail
