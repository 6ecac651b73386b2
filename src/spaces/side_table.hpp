#pragma once

#include "os/memory.hpp"

namespace tenure::detail {

/// One `T`, zero at first, for every 2^Shift bytes of the heap.
template <class T, unsigned Shift>
class SideTable {
public:
    static constexpr std::size_t covered_bytes = std::size_t{1} << Shift;

    SideTable(Span heap, const char* purpose)
        // One entry to spare, for the address just past the heap.
        : mapping_{((heap.size() >> Shift) + 1) * sizeof(T), purpose},
          biased_{mapping_.span().start - (heap.start >> Shift) * sizeof(T)} {
        // A debugger needs no side table to read objects, and khugepaged would refill what
        // release() gives back.
        os::include_in_core(mapping_.span(), false);
        os::use_huge_pages(mapping_.span(), false);
    }

    T& operator[](Address address) const {
        return *pointer_to<T>(biased_ + (address >> Shift) * sizeof(T));
    }

    /// `span` is aligned, and no other thread is using its entries.
    void clear(Span span) const {
        __builtin_memset(&(*this)[span.start], 0, (span.size() >> Shift) * sizeof(T));
    }

    /// Gives back the memory behind entries that are zero or no longer matter.
    void release(Span span) const {
        os::release_pages({address_of(&(*this)[span.start]), address_of(&(*this)[span.end])});
    }

private:
    os::Mapping mapping_;
    Address biased_;
};

/// One bit for each word of the heap, in blocks of 64.
using WordBits = SideTable<std::uint64_t, 9>;
inline constexpr std::size_t block_bytes = WordBits::covered_bytes;

inline unsigned bit_index(Address address) { return address / word_bytes % 64; }
inline std::uint64_t bit_of(Address address) { return std::uint64_t{1} << bit_index(address); }

/// The bits of the block at `block` that stand for words of `span`, which overlaps it.
inline std::uint64_t bits_of(Span span, Address block) {
    const std::uint64_t from = span.start > block ? ~(bit_of(span.start) - 1) : ~std::uint64_t{0};
    return span.end < block + block_bytes ? from & (bit_of(span.end) - 1) : from;
}

/// Calls `visit(address)` for the word of each bit, lowest first.
template <class Visit>
void for_each_bit(std::uint64_t bits, Address block, Visit&& visit) {
    for (; bits != 0; bits &= bits - 1) {
        visit(block + static_cast<unsigned>(__builtin_ctzll(bits)) * word_bytes);
    }
}

} // namespace tenure::detail
