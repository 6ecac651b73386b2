#pragma once

#include "object/object.hpp"

#include <array>
#include <atomic>

namespace tenure::detail {

/// A header and a link; also the smallest object.
inline constexpr std::size_t min_hole_bytes = 2 * word_bytes;

// A hole's link lies where a dead object's first field did, so the sanitizer forbids it to others.

__attribute__((no_sanitize("address"))) inline Address next_hole(Address hole) {
    return *reinterpret_cast<const Address*>(hole + word_bytes);
}

__attribute__((no_sanitize("address"))) inline void set_next_hole(Address hole, Address next) {
    *reinterpret_cast<Address*>(hole + word_bytes) = next;
}

/// Segregated free lists of *holes*: fillers that are on offer for allocation. The lists are linked
/// through the holes, and take no lock.
///
/// Each list is a Treiber stack, so a thread that stalls keeps from the others only the holes in
/// its hands. A list's head also counts the removals. A thread that read a link before its hole was
/// taken, and perhaps offered again, therefore fails its compare-and-swap (the ABA problem).
class HoleLists {
public:
    explicit HoleLists(Span heap);

    /// `hole` is a filler of at least `min_hole_bytes`.
    void add(Span hole);

    /// Removes a hole of at least `least` bytes, and `wanted` if it can. Empty if it finds none.
    [[nodiscard]] Span remove(std::size_t least, std::size_t wanted);

    /// If true, remove() would find a hole of `bytes`. It reads no hole, so it is safe even while
    /// the regions are being collected. It overlooks holes that are under 1.5 times `bytes`.
    [[nodiscard]] bool surely_has(std::size_t bytes) const;

    /// Removes each hole of about `bytes` or more, and calls `visit(Span)`, which may add it again.
    template <class Visit>
    void remove_each(std::size_t bytes, Visit&& visit) {
        for (unsigned size_class = class_of(bytes); size_class < class_count; ++size_class) {
            for (Address hole = detach(size_class); hole != 0;) {
                const Span span = extent_of(hole);
                hole = next_hole(hole);
                visit(span);
            }
        }
    }

    /// No other thread adds or removes meanwhile.
    void clear();

private:
    static constexpr unsigned class_count = 64;

    static unsigned class_of(std::size_t bytes);
    static Span extent_of(Address hole) {
        return {hole, hole + Object::starting_at(hole).header().filler_bytes()};
    }

    // A head has its first hole's number in the low bits, or 0, and the count of removals in the
    // others: at least 25 bits. A hole's number is one more than its offset into the heap, in
    // words.
    [[nodiscard]] Address first_in(std::uint64_t head) const {
        const std::uint64_t number = head & number_mask_;
        return number == 0 ? 0 : origin_ + number * word_bytes;
    }
    [[nodiscard]] std::uint64_t with_first(std::uint64_t head, Address hole) const {
        return (head & ~number_mask_) | (hole == 0 ? 0 : (hole - origin_) / word_bytes);
    }
    [[nodiscard]] std::uint64_t after_removal(std::uint64_t head, Address next) const {
        return with_first(head + number_mask_ + 1, next);
    }
    [[nodiscard]] bool is_empty(unsigned size_class) const {
        return (heads_[size_class] & number_mask_) == 0;
    }

    void push(unsigned size_class, Address hole);
    [[nodiscard]] Address pop(unsigned size_class);
    [[nodiscard]] Address detach(unsigned size_class);
    [[nodiscard]] Span remove_from(unsigned size_class, std::size_t bytes, unsigned max_probes);

    const Address origin_;
    const std::uint64_t number_mask_;
    std::array<std::atomic<std::uint64_t>, class_count> heads_{};
};

} // namespace tenure::detail
