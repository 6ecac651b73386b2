#pragma once

#include "object/colour.hpp"

namespace tenure::detail {

/// The current bit of each pair of colours. A flip makes every word that has the other one stale.
class Epochs {
public:
    static constexpr Word young_bits = colour::young_remap | colour::young_mark;
    static constexpr Word old_bits = colour::old_remap | colour::old_mark;
    static constexpr Word remap_bits = colour::young_remap | colour::old_remap;
    static constexpr Word all_bits = young_bits | old_bits;

    /// The low bit of each pair.
    Epochs() : good_{present_bit | (all_bits & 0xAAAA)} {}
    explicit Epochs(const Masks& masks) : good_{masks.good} {}

    [[nodiscard]] Epochs flipped(Word pairs) const { return Epochs{Masks{.good = good_ ^ pairs}}; }

    /// The bit of each of these pairs that is current.
    [[nodiscard]] Word good_among(Word pairs) const { return pairs & good_; }

    [[nodiscard]] Word stale_bits(ColouredWord word) const { return stale_among(word.bits()); }

    /// The bit of each of these pairs that is not current.
    [[nodiscard]] Word stale_among(Word pairs) const { return pairs & all_bits & ~good_; }

    static bool has_young_bits(ColouredWord word) {
        return word.has_any(young_bits) && !word.is_immediate();
    }

    /// Which bit of `pair` is current: 0 for the low one. It indexes paired spaces and card tables.
    [[nodiscard]] unsigned parity(Word pair) const { return (good_ & pair & 0xAAAA) != 0 ? 0 : 1; }

    /// A healed word has only the colours of its target's generation, so the other generation's
    /// flips do not make it stale.
    [[nodiscard]] Word colour_for(bool young_target) const {
        return good_ & ~(young_target ? old_bits : young_bits);
    }

    /// With `marked_loads`, a load also makes sure that its target is marked.
    [[nodiscard]] Masks masks(bool marked_loads) const {
        return {.load_bad = stale_among(marked_loads ? all_bits : remap_bits),
                .store_bad = stale_among(all_bits) | colour::unlogged,
                .good = good_};
    }

private:
    Word good_;
};

} // namespace tenure::detail
