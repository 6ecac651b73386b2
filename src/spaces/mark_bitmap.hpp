#pragma once

#include "object/object.hpp"
#include "os/relaxed.hpp"
#include "spaces/side_table.hpp"

namespace tenure::detail {

/// Marks every word of a live object but its header. Each object is then one run of bits, so the
/// bitmap alone gives starts, sizes and gaps. A humongous object has only its first word marked.
///
/// It is clear outside a collection. Relaxed accesses are enough: a mark bit publishes no other
/// data, and the end of a marking orders the bits before their readers.
class MarkBitmap {
public:
    explicit MarkBitmap(Span heap) : bits_{heap, "the mark bitmap"} {}

    /// `word` is an object's address, or one inside an object that is not humongous.
    [[nodiscard]] bool is_marked(Address word) const { return (block(word) & bit_of(word)) != 0; }
    [[nodiscard]] std::uint64_t block(Address address) const {
        return load_relaxed(bits_[address]);
    }
    void prefetch(Address address) const { __builtin_prefetch(&bits_[address], 1); }

    /// Marks `body`, and returns false if another call did. `Shared`: other threads mark too.
    template <bool Shared>
    [[nodiscard]] TENURE_INLINE bool mark(Span body) const {
        const unsigned first = bit_index(body.start);
        const std::size_t words = body.size() / word_bytes;
        const bool fits = first + words < 64;
        const std::uint64_t run = fits ? (std::uint64_t{1} << words) - 1 : ~std::uint64_t{0};
        if ((add<Shared>(body.start, run << first) >> first & 1) != 0) {
            return false;
        }
        if (!fits) [[unlikely]] {
            for (Address at = align_down(body.start, block_bytes) + block_bytes; at < body.end;
                 at += block_bytes) {
                add<Shared>(at, bits_of(body, at));
            }
        }
        return true;
    }

    /// The bits of a block at which a run begins. The first word of a region is never marked.
    [[nodiscard]] std::uint64_t run_starts(Address at, std::uint64_t bits) const {
        const bool continues = (bits & 1) != 0 && block(at - block_bytes) >> 63 != 0;
        return bits & ~(bits << 1 | static_cast<std::uint64_t>(continues));
    }

    /// The first address in [from, end) whose bit equals `marked`, or `end`, which is aligned.
    [[nodiscard]] Address find(Address from, Address end, bool marked) const;

    /// Calls `visit(Span)` with the extent of each marked object in a walkable region, in order.
    template <class Visit>
    void for_each_live(Span region, Visit&& visit) const {
        for_each_run<false>(region, visit);
    }

    /// The same, but neighbours are joined into one span.
    template <class Visit>
    void for_each_live_stretch(Span region, Visit&& visit) const {
        for_each_run<true>(region, visit);
    }

    struct Census {
        std::size_t objects = 0;
        std::size_t bytes = 0;
    };
    [[nodiscard]] Census count(Span region) const;

    void clear(Span span) const { bits_.clear(span); }
    void release(Span span) const { bits_.release(span); }

private:
    template <bool Joined, class Visit>
    void for_each_run(Span region, Visit& visit) const {
        Address open = 0;
        std::uint64_t carry = 0;
        for (Address at = region.start; at < region.end; at += block_bytes) {
            std::uint64_t bits = block(at);
            if constexpr (Joined) {
                // A header is the word before a marked one.
                const Address next = at + block_bytes;
                bits |= bits >> 1 | (next < region.end ? block(next) << 63 : 0);
            }
            for_each_bit(bits ^ (bits << 1 | carry), at, [&](Address edge) {
                if (open == 0) {
                    open = Joined ? edge : edge - word_bytes;
                } else {
                    visit(Span{std::exchange(open, 0), edge});
                }
            });
            carry = bits >> 63;
        }
        if (open != 0) {
            visit(Span{open, region.end});
        }
    }

    template <bool Shared>
    TENURE_INLINE std::uint64_t add(Address at, std::uint64_t bits) const {
        if constexpr (Shared) {
            return __atomic_fetch_or(&bits_[at], bits, __ATOMIC_SEQ_CST);
        } else {
            const std::uint64_t before = block(at);
            store_relaxed(bits_[at], before | bits);
            return before;
        }
    }

    WordBits bits_;
};

} // namespace tenure::detail
