#pragma once

#include "spaces/card_table.hpp"
#include "spaces/immortal_words.hpp"
#include "spaces/in_place_promotion.hpp"
#include "spaces/mark_bitmap.hpp"
#include "spaces/object_starts.hpp"
#include "spaces/raw_words.hpp"
#include "spaces/regions.hpp"
#include "spaces/remembered_sets.hpp"
#include "spaces/sanitizer.hpp"

namespace tenure::detail {

/// The regions and the side tables that describe them.
class HeapMemory {
public:
    /// What freed memory holds under stress. As a pointer it faults, as a Ref it has no valid
    /// colour, and as a number it stands out.
    static constexpr int poison_byte = 0xDB;

    explicit HeapMemory(const Config& config);
    ~HeapMemory();

    /// Frees a region, or the humongous run that it starts. Its mark bits are clear.
    void free_region(std::size_t index);

    /// Turns dead memory in a walkable region into one filler.
    void free_chunks(Span dead);

    /// For a thread that has allocated, and can be stopped again.
    void note_growth() { leak_roots_.cover(regions.touched().size()); }

    /// The table that takes the slots of old objects that may point to young ones, or that were
    /// written since they were last armed.
    CardTable& remembered() { return cards[current_cards_]; }

    /// Starts a new table, and returns the full one for the caller to drain.
    CardTable& swap_cards() { return cards[current_cards_.fetch_xor(1)]; }

    /// Calls `visit(Object)` for each object of a region in which no thread holds a buffer.
    template <class Visit>
    void for_each_object(std::size_t index, Visit&& visit) {
        const RegionKind kind = regions.kind(index);
        if (kind == RegionKind::humongous) {
            visit(regions.humongous_object(index));
        } else if (is_walkable(kind)) {
            const Span span = regions[index].span;
            for (Address start = span.start; start < span.end; start += chunk_bytes(start)) {
                if (!Object::starting_at(start).header().is_filler()) {
                    visit(Object::starting_at(start));
                }
            }
        }
    }

    /// Calls `visit(Object)` for the marked objects of a region that are captured.
    template <class Visit>
    void for_each_captured(std::size_t index, Visit&& visit) {
        if (regions[index].has_captured) {
            marks.for_each_live(regions[index].span, [&](Span live) {
                if (const Object object = Object::starting_at(live.start);
                    object.header().is_captured()) {
                    visit(object);
                }
            });
        }
    }

    Regions regions;
    ObjectStarts starts;
    MarkBitmap marks;
    std::array<CardTable, 2> cards;
    /// Slots of old objects that a collector has noted for later. Freeing memory takes them out.
    CardTable noted;
    RememberedSets sets;
    RawWords raw_words{regions};
    ImmortalWords immortals{regions};
    InPlacePromotion in_place;

private:
    /// `dead` lies in one region.
    void poison(Span dead) const;

    sanitizer::LeakRoots leak_roots_{regions.span()};
    const bool poisons_;
    std::atomic<unsigned> current_cards_{0};
};

} // namespace tenure::detail
