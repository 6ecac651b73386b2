#pragma once

#include "os/mapped_vector.hpp"

namespace tenure::detail {

/// Which of a thread's open scopes an object belongs to: 1 for the outermost, and 0 for none.
using Depth = std::uint8_t;
inline constexpr Depth max_depth = 254;
inline constexpr Depth unused_depth = 255; ///< labels the unused rest of a buffer

/// A set of stretches of the heap, with a Depth for each word. Each stretch is tiled by objects and
/// fillers. One whose words all have the same depth needs no labels.
class Stretches {
public:
    struct Stretch {
        static constexpr std::size_t uniform = SIZE_MAX;

        Span span;
        std::size_t first_label = uniform;
        Depth depth = 0; ///< if it is uniform
    };

    [[nodiscard]] bool empty() const { return stretches_.empty(); }
    [[nodiscard]] std::span<const Stretch> all() const { return stretches_; }

    /// Without the unused ones.
    [[nodiscard]] std::size_t bytes() const { return bytes_; }

    /// Null if none has `address`.
    [[nodiscard]] Stretch* find(Address address) const {
        if (empty() || address < stretches_[0].span.start) {
            return nullptr;
        }
        Stretch* const stretch = first_after(address) - 1;
        return stretch->span.contains(address) ? stretch : nullptr;
    }

    [[nodiscard]] Depth depth_at(const Stretch& stretch, Address address) const {
        return stretch.first_label == Stretch::uniform ? stretch.depth
                                                       : *label_of(stretch, address);
    }

    /// `span` overlaps none of the others.
    void add(Span span, Depth depth);

    /// `part` lies in `stretch`.
    void relabel(Stretch& stretch, Span part, Depth depth);

    void clear();

    /// Calls `visit(Span, Depth)` for each run of words of one depth, lowest first.
    template <class Visit>
    void for_each_run(Visit visit) const {
        for (const Stretch& stretch : stretches_) {
            for (Span run{0, stretch.span.start}; run.end != stretch.span.end;) {
                run = {run.end, end_of_run(stretch, run.end)};
                visit(run, depth_at(stretch, run.start));
            }
        }
    }

private:
    [[nodiscard]] Stretch* first_after(Address address) const {
        return std::ranges::upper_bound(stretches_, address, {},
                                        [](const Stretch& each) { return each.span.start; });
    }

    [[nodiscard]] Depth* label_of(const Stretch& stretch, Address address) const {
        return labels_.begin() + stretch.first_label + (address - stretch.span.start) / word_bytes;
    }

    [[nodiscard]] Address end_of_run(const Stretch& stretch, Address start) const;
    [[nodiscard]] bool try_extend(Stretch& stretch, Span span, Depth depth);

    MappedVector<Stretch> stretches_; ///< by address
    MappedVector<Depth> labels_;
    std::size_t bytes_ = 0;
};

} // namespace tenure::detail
