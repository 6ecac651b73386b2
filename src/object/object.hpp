#pragma once

#include "object/header.hpp"
#include "object/layout.hpp"
#include "object/slot.hpp"

#include <bit>
#include <compare>
#include <cstring>

namespace tenure::detail {

/// An object's current address, as the program sees it: just past the header. A ColouredWord, in
/// contrast, may be stale.
class Object {
public:
    Object() = default;
    explicit Object(Address address) : address_{address} {}
    static Object starting_at(Address start) { return Object{start + word_bytes}; }

    explicit operator bool() const { return address_ != 0; }
    auto operator<=>(const Object&) const = default;

    [[nodiscard]] Address address() const { return address_; }
    [[nodiscard]] Address start() const { return address_ - word_bytes; }
    [[nodiscard]] Span extent() const { return {start(), start() + size()}; }

    // Acquire pairs with the release in set_header(), which publishes the body.
    [[nodiscard]] Header header() const { return {__atomic_load_n(bits(), __ATOMIC_ACQUIRE)}; }
    void set_header(Header header) const {
        __atomic_store_n(bits(), header.bits, __ATOMIC_RELEASE);
    }
    void set_flag(std::uint64_t flag) const { __atomic_fetch_or(bits(), flag, __ATOMIC_SEQ_CST); }
    void clear_flag(std::uint64_t flag) const {
        __atomic_fetch_and(bits(), ~flag, __ATOMIC_SEQ_CST);
    }

    /// On failure, `expected` becomes the header that was found.
    bool replace_header(Header& expected, Header header) const {
        return __atomic_compare_exchange_n(bits(), &expected.bits, header.bits, false,
                                           __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    }

    [[nodiscard]] const Layout& layout() const { return layouts[header().type()]; }
    [[nodiscard]] std::size_t& length(const Layout& layout) const {
        return pointer_to<std::size_t>(address_)[layout.length_word];
    }
    [[nodiscard]] std::size_t length() const { return length(layout()); }

    /// With the header.
    [[nodiscard]] std::size_t size() const { return size(layout()); }
    [[nodiscard]] std::size_t size(const Layout& layout) const {
        if (layout.element_bytes == 0) [[likely]] {
            return layout.bytes;
        }
        return align_up(layout.bytes + length(layout) * layout.element_bytes, word_bytes);
    }

    /// For zeroed memory. The slots of an array, or of a type without a constructor, get their
    /// first colour here.
    void initialise_slots(const Layout& layout, std::size_t element_count, Word null) const {
        if (layout.element_bytes != 0) {
            length(layout) = element_count;
        }
        if (layout.element_bytes != 0 || layout.info->defined != nullptr) {
            for_each_slot(layout, [&](Slot slot) { slot.point_to(0, null); });
        }
    }

    [[nodiscard]] bool has_references() const {
        const Layout& own = layout();
        return own.reference_mask != 0 || own.shape != Layout::Shape::masked;
    }

    /// Calls `visit(Slot)` for each reference, last first, so that a stack pops them in order.
    template <class Visit>
    TENURE_INLINE void for_each_slot(const Layout& layout, Visit&& visit) const {
        if (layout.shape >= Layout::Shape::reference_array) [[unlikely]] {
            for_each_element_slot(layout, 0, length(layout), visit);
        }
        for_each_field_slot(layout, visit);
    }

    /// Visits only the slots that are not in an array's elements.
    template <class Visit>
    TENURE_INLINE void for_each_field_slot(const Layout& layout, Visit&& visit) const {
        if (compressed_refs && layout.has_narrow_slots) {
            for_each_masked<true>(layout.reference_mask, visit);
        } else {
            for_each_masked<false>(layout.reference_mask, visit);
        }
        if (layout.shape != Layout::Shape::masked) [[unlikely]] {
            if (layout.shape == Layout::Shape::listed ||
                (layout.shape == Layout::Shape::fields_and_references &&
                 layout.reference_mask == 0)) {
                for_each_listed(layout, address_, visit);
            }
        }
    }

    template <class Visit>
    TENURE_INLINE void for_each_slot(Visit&& visit) const {
        for_each_slot(layout(), visit);
    }

    /// The references in the elements [first, last) of an array that has some.
    template <class Visit>
    TENURE_INLINE void for_each_element_slot(const Layout& layout, std::size_t first,
                                             std::size_t last, Visit&& visit) const {
        const Address elements = start() + layout.bytes;
        if (layout.shape == Layout::Shape::struct_array) {
            for (std::size_t i = last; i-- > first;) {
                for_each_listed(layout, elements + i * layout.element_bytes, visit);
            }
        } else if (compressed_refs && layout.has_narrow_slots) {
            for (std::size_t i = last; i-- > first;) {
                visit(nth_slot<true>(elements, i));
            }
        } else {
            for (std::size_t i = last; i-- > first;) {
                visit(nth_slot<false>(elements, i));
            }
        }
    }

private:
    /// The tag is spelt out, so that an inlined visitor is compiled for one width.
    template <bool Narrow>
    TENURE_INLINE static Slot nth_slot(Address first, std::size_t index) {
        return Slot{Narrow ? (first + index * sizeof(NarrowWord)) | narrow_tag
                           : (first + index * word_bytes) & ~narrow_tag};
    }

    template <bool Narrow, class Visit>
    TENURE_INLINE void for_each_masked(std::uint64_t mask, Visit& visit) const {
        while (mask != 0) {
            const auto index = static_cast<unsigned>(63 - std::countl_zero(mask));
            mask ^= std::uint64_t{1} << index;
            visit(nth_slot<Narrow>(address_, index));
        }
    }

    template <class Visit>
    TENURE_INLINE static void for_each_listed(const Layout& layout, Address base, Visit& visit) {
        const Offsets& offsets = layout.info->reference_offsets;
        for (std::size_t i = offsets.size(); i-- > 0;) {
            visit(Slot{base + offsets[i]});
        }
    }

    [[nodiscard]] std::uint64_t* bits() const { return pointer_to<std::uint64_t>(start()); }

    Address address_ = 0;
};

/// Makes unused memory walkable.
inline void fill(Span unused) {
    if (!unused.empty()) {
        Object::starting_at(unused.start).set_header(Header::filler(unused.size()));
    }
}

/// The size of the object or filler that begins at `start`.
inline std::size_t chunk_bytes(Address start) {
    const Object cell = Object::starting_at(start);
    const Header header = cell.header();
    return header.is_filler() ? header.filler_bytes() : cell.size(layouts[header.type()]);
}

/// Copies all but the header of an object of `bytes` to a place that does not overlap it.
TENURE_INLINE void copy_body(Object to, Object from, std::size_t bytes) {
    const std::size_t body = bytes - word_bytes;
    const auto copy = [=](std::size_t offset, std::size_t count) {
        std::memcpy(pointer_to(to.address() + offset), pointer_to(from.address() + offset), count);
    };
    if (body < 16) {
        copy(0, word_bytes);
    } else if (body <= 32) {
        copy(0, 16);
        copy(body - 16, 16);
    } else if (body <= 64) {
        copy(0, 32);
        copy(body - 32, 32);
    } else {
        copy(0, body);
    }
}

} // namespace tenure::detail
