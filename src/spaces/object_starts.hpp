#pragma once

#include "object/object.hpp"
#include "os/relaxed.hpp"
#include "spaces/side_table.hpp"

namespace tenure::detail {

/// Lets a walk begin near an address. Each 4 KB of the heap may record one place in it where an
/// object or a filler starts; a region's start always is one. Allocation notes buffers, not
/// objects.
///
/// Any such place will do, so racing writers are harmless. Accesses are relaxed, since a pause or a
/// handshake orders the writers before the readers.
class ObjectStarts {
    using Entries = SideTable<std::uint16_t, 12>;

public:
    static constexpr std::size_t stretch_bytes = Entries::covered_bytes;

    explicit ObjectStarts(Span heap) : entries_{heap, "the table of object starts"} {}

    void note(Address start) const {
        if (load_relaxed(entries_[start]) == 0) {
            store_relaxed(entries_[start], start % stretch_bytes + 1);
        }
    }

    /// `span` has become a single chunk, so no start inside it is valid any more.
    void forget_inside(Span span) const {
        for (Address stretch = align_down(span.start, stretch_bytes); stretch < span.end;
             stretch += stretch_bytes) {
            if (span.contains(recorded_in(stretch))) {
                store_relaxed(entries_[stretch], 0);
            }
        }
    }

    void clear(Span region) const { entries_.clear(region); }
    void release(Span span) const { entries_.release(span); }

    /// The highest known start that is at most `address`. `floor` is a known start, and the lowest
    /// answer.
    [[nodiscard]] Address at_or_before(Address address, Address floor) const {
        for (Address stretch = align_down(address, stretch_bytes); stretch + stretch_bytes > floor;
             stretch -= stretch_bytes) {
            const Address start = recorded_in(stretch);
            if (start > floor && start <= address) {
                return start;
            }
        }
        return floor;
    }

private:
    [[nodiscard]] Address recorded_in(Address stretch) const {
        const std::uint16_t entry = load_relaxed(entries_[stretch]);
        return entry == 0 ? 0 : stretch + entry - 1;
    }

    Entries entries_;
};

} // namespace tenure::detail
