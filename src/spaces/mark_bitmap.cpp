#include "spaces/mark_bitmap.hpp"

namespace tenure::detail {

Address MarkBitmap::find(Address from, Address end, bool marked) const {
    for (Address at = align_down(from, block_bytes); at < end; at += block_bytes) {
        const std::uint64_t bits = (marked ? block(at) : ~block(at)) & bits_of({from, end}, at);
        if (bits != 0) {
            return at + static_cast<unsigned>(std::countr_zero(bits)) * word_bytes;
        }
    }
    return end;
}

MarkBitmap::Census MarkBitmap::count(Span region) const {
    Census census;
    std::uint64_t carry = 0;
    for (Address at = region.start; at < region.end; at += block_bytes) {
        const std::uint64_t bits = block(at);
        if (bits != 0) {
            census.objects += static_cast<unsigned>(std::popcount(bits & ~(bits << 1 | carry)));
            census.bytes += static_cast<unsigned>(std::popcount(bits)) * word_bytes;
        }
        carry = bits >> 63;
    }
    census.bytes += census.objects * word_bytes;
    return census;
}

} // namespace tenure::detail
