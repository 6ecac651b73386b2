#pragma once

#include "object/colour.hpp"

#include <tenure/detail/words.hpp>

namespace tenure::detail {

/// Added to the address or the offset of a narrow slot. Only the compressed build has those: its
/// Refs and AtomicRefs. A Value, a slot of the C API, a Root and a cell are always wide.
inline constexpr Address narrow_tag = compressed_refs ? 1 : 0;

/// The target of a narrow word, given any address in the same heap.
inline Address narrow_target(NarrowWord word, Address in_heap) {
    const Address quarters = word & ~narrow_unlogged;
    return quarters == 0 ? 0 : align_down(in_heap, cage_bytes) + quarters * 4;
}

/// The place of a reference. It is read and written as a ColouredWord, whatever its width. A
/// narrow one that is read must be in the heap.
class Slot {
public:
    Slot() = default;
    Slot(const Word* word) : tagged_{address_of(word)} {}
    Slot(const NarrowWord* word) : tagged_{address_of(word) | narrow_tag} {}
    explicit Slot(Address tagged) : tagged_{tagged} {}

    [[nodiscard]] Address tagged() const { return tagged_; }
    [[nodiscard]] Address address() const { return tagged_ & ~narrow_tag; }
    [[nodiscard]] bool is_narrow() const { return (tagged_ & narrow_tag) != 0; }
    [[nodiscard]] std::size_t bytes() const { return is_narrow() ? 4 : word_bytes; }

    /// The same slot in a copy of its object.
    [[nodiscard]] Slot moved(Address from, Address to) const { return Slot{tagged_ - from + to}; }

    // For pauses: these read the slot without atomics, and assume that its word is not stale.

    [[nodiscard]] ColouredWord get() const {
        return is_narrow() ? widened(narrow()) : ColouredWord{wide()};
    }
    [[nodiscard]] bool holds_immediate() const { return !is_narrow() && is_immediate(wide()); }
    [[nodiscard]] Address target() const {
        return is_narrow() ? narrow_target(narrow(), tagged_) : ColouredWord{wide()}.good_target();
    }

    void point_to(Address target, Word colour) const {
        if (is_narrow()) {
            write_in_pause(narrow(), narrowed(target, colour));
        } else {
            write_in_pause(wide(), ColouredWord{target, colour}.bits());
        }
    }

    // Also for pauses, and only for a slot that holds no immediate.

    [[nodiscard]] Word colour() const {
        return is_narrow() ? narrow_colour(narrow()) : ColouredWord{wide()}.colour();
    }

    /// target(), if that is known not to be null.
    [[nodiscard]] Address object() const {
        return is_narrow()
                   ? align_down(tagged_, cage_bytes) + Address{narrow() & ~narrow_unlogged} * 4
                   : wide() >> colour_bits;
    }

    /// `arming` is 0 or colour::unlogged.
    void add_arming(Word arming) const {
        if (is_narrow()) {
            write_in_pause(narrow(), narrow() | narrowed(0, arming));
        } else {
            write_in_pause(wide(), wide() | arming);
        }
    }

    friend ColouredWord load_slot(Slot slot);
    friend ColouredWord load_slot_in_order(Slot slot);
    friend void store_slot(Slot slot, ColouredWord word);
    friend bool replace_slot(Slot slot, ColouredWord expected, ColouredWord word);

private:
    template <int Order>
    [[nodiscard]] ColouredWord load() const {
        return is_narrow() ? widened(__atomic_load_n(&narrow(), Order))
                           : ColouredWord{__atomic_load_n(&wide(), Order)};
    }

    /// Atomic, since a dozing thread may wake and read the slot. Relaxed pairs with nothing: that
    /// thread's masks are tripped, so it drops the word, waits for the pause, and reads again.
    template <class T>
    static void write_in_pause(T& place, T word) {
        __atomic_store_n(&place, word, __ATOMIC_RELAXED);
    }

    template <class T>
    static bool exchange_if(T& place, T expected, T desired) {
        return __atomic_compare_exchange_n(&place, &expected, desired, false, __ATOMIC_SEQ_CST,
                                           __ATOMIC_SEQ_CST);
    }

    static NarrowWord narrowed(Address target, Word colour) {
        return narrow_word_of(pointer_to(target)) |
               ((colour & colour::unlogged) != 0 ? narrow_unlogged : 0);
    }
    static NarrowWord narrowed(ColouredWord word) {
        return narrowed(word.bits() >> colour_bits, word.bits());
    }

    static Word narrow_colour(NarrowWord word) {
        return present_bit | (word & narrow_unlogged) * colour::unlogged;
    }
    [[nodiscard]] ColouredWord widened(NarrowWord word) const {
        return {narrow_target(word, tagged_), narrow_colour(word)};
    }

    [[nodiscard]] Word& wide() const { return *pointer_to<Word>(tagged_); }
    [[nodiscard]] NarrowWord& narrow() const {
        return *pointer_to<NarrowWord>(tagged_ - narrow_tag);
    }

    Address tagged_ = 0;
};

// The acquire in load_slot() pairs with the release in store_slot() and in the inline store
// barrier, so whoever reads a reference also sees its target's bytes.

inline ColouredWord load_slot(Slot slot) { return slot.load<__ATOMIC_ACQUIRE>(); }
inline ColouredWord load_slot_in_order(Slot slot) { return slot.load<__ATOMIC_SEQ_CST>(); }

inline void store_slot(Slot slot, ColouredWord word) {
    if (slot.is_narrow()) {
        __atomic_store_n(&slot.narrow(), Slot::narrowed(word), __ATOMIC_RELEASE);
    } else {
        __atomic_store_n(&slot.wide(), word.bits(), __ATOMIC_RELEASE);
    }
}

inline bool replace_slot(Slot slot, ColouredWord expected, ColouredWord word) {
    return slot.is_narrow()
               ? Slot::exchange_if(slot.narrow(), Slot::narrowed(expected), Slot::narrowed(word))
               : Slot::exchange_if(slot.wide(), expected.bits(), word.bits());
}

} // namespace tenure::detail
