#include "tracing/relocator.hpp"

#include "tracing/sweep.hpp"

namespace tenure::detail {
namespace {

// A thread that found no room may have settled the object in place, and be writing to it. This copy
// then loses the race to settle the group, and is thrown away.
__attribute__((no_sanitize("thread"))) void copy_words(Address to, Address from,
                                                       std::size_t bytes) {
    for (std::size_t offset = 0; offset < bytes; offset += word_bytes) {
        *reinterpret_cast<Word*>(to + offset) =
            *reinterpret_cast<const volatile Word*>(from + offset);
    }
}

} // namespace

void Relocator::prepare(WorkerPool& workers, std::span<const RelocationSet::Candidate> candidates,
                        bool promote_all) {
    stop_copying();
    promote_all_ = promote_all;
    set.build(workers, candidates);
    for (Forwarding* const table : set.tables()) {
        memory_.for_each_captured(table->region,
                                  [&](Object object) { table->pin(object.address()); });
    }
}

void Relocator::start_copying(const StackWords& stacks) {
    for (const Address address : stacks.addresses()) {
        if (Forwarding* const table = set.find(StaleAddress{address})) {
            if (const Object object = table->live_object_at(address)) {
                table->pin(object.address());
            }
        }
    }
    copying_ = true;
}

// Settles a whole group, or returns false if there is no room. Eden's survivors stay young for one
// more cycle.
TENURE_INLINE bool Relocator::try_copy(Forwarding& table, Address group, CopyBuffers& buffers) {
    const std::size_t buffer_bytes = std::min(32 * kib, memory_.regions.region_bytes() / 8);
    while (const std::optional<Forwarding::Pins> pins = table.pins_if_unmoved(group)) {
        std::size_t bytes = 0;
        table.for_each_in_group(group, *pins, [&](Span live) { bytes += live.size(); });
        if (bytes == 0) {
            break;
        }
        bool old = table.from != RegionKind::eden || promote_all_;
        Address start = old ? buffers.old.allocate(spaces_.old, bytes, buffer_bytes) : 0;
        if (start == 0 && is_young(table.from)) {
            old = false;
            start = buffers.survivor.allocate(spaces_.survivor, bytes, buffer_bytes);
        }
        if (start == 0) {
            return false;
        }
        Address end = start;
        table.for_each_in_group(group, *pins, [&](Span live) {
            copy_words(std::exchange(end, end + live.size()), live.start, live.size());
        });
        if (table.try_move(group, *pins, start)) {
            break;
        }
        (old ? buffers.old : buffers.survivor)
            .undo(old ? spaces_.old : spaces_.survivor, {start, end});
    }
    return true;
}

Address Relocator::settle(Forwarding& table, Address object, CopyBuffers& buffers) {
    if (copying_ && table.try_hold()) {
        static_cast<void>(try_copy(table, object, buffers));
        table.let_go();
    }
    return table.pin(object);
}

// A group with a pinned object stays as it is: packed from `start`, it might overwrite that.
void Relocator::slide(Forwarding& table, Address group, Address start) {
    if (!table.try_begin_slide(group)) {
        table.for_each_in_group(group, 0, [&](Span live) { table.pin(live.start + word_bytes); });
        return;
    }
    Address end = start;
    table.for_each_in_group(group, 0, [&](Span live) {
        memory_.regions.recommit({end, end + live.size()});
        std::memmove(pointer_to(end), pointer_to(live.start), live.size());
        move_cards(live, std::exchange(end, end + live.size()));
    });
    table.end_slide(group, start);
}

void Relocator::remove_cards(Span dead) {
    for (CardTable& cards : memory_.cards) {
        cards.remove(dead);
    }
}

void Relocator::move_cards(Span from, Address start) {
    for (CardTable& cards : memory_.cards) {
        if (start == from.start || !cards.is_dirty(memory_.regions.index_of(from.start))) {
            continue;
        }
        // The cards are moved in rising order, since an object that slid down may overlap its old
        // place.
        for (Address at = align_down(from.start, block_bytes); at < from.end; at += block_bytes) {
            if (const std::uint64_t slots = cards.block(at) & bits_of(from, at); slots != 0) {
                cards.remove_block(at, slots);
                for_each_bit(slots, at,
                             [&](Address slot) { cards.add(Slot{slot}.moved(from.start, start)); });
            }
        }
    }
}

void Relocator::evacuate(Forwarding& table, CopyBuffers& buffers, Space& holes,
                         const Callback<void(Object)>& promoted) {
    const Span span = memory_.regions[table.region].span;
    const bool young = is_young(table.from);
    ObjectList residents;
    bool in_place = false;
    Address occupied_end = span.start;
    Address dead_start = span.start;

    const auto finish_object = [&](Span live) {
        const Object moved{table.settled_address(live.start + word_bytes)};
        if (span.contains(moved.address())) {
            residents.push_back(moved);
            memory_.starts.note(moved.start());
            occupied_end = moved.start() + live.size();
        } else if (!young) {
            move_cards(live, moved.start());
        } else if (is_old(memory_.regions.kind_at(moved.address()))) {
            promoted(moved);
        }
    };
    for (Address group = span.start; group < span.end; group += block_bytes) {
        if (memory_.marks.block(group) == 0) {
            continue;
        }
        if (!young) {
            table.for_each_in_group(group, 0, [&](Span live) {
                remove_cards({std::exchange(dead_start, live.end), live.start});
            });
        }
        if (!in_place && !try_copy(table, group, buffers)) {
            in_place = true;
            table.close();
            memory_.starts.clear(span);
            sanitizer::allow(span);
        }
        if (in_place) {
            slide(table, group, occupied_end);
        }
        table.for_each_in_group(group, 0, finish_object);
    }

    table.close();
    table.finished = true;
    memory_.marks.clear(span);
    // Sliding into released pages has made them resident, so the vacated pages are released, to
    // stay within -Xmx.
    if (Regions& regions = memory_.regions;
        in_place && regions.taken_bytes() > regions.max_bytes()) {
        regions.release_pages({occupied_end + min_hole_bytes, span.end});
        regions.settle_releases();
    }
    // After sliding, the rest of this region is the only free memory, so the next region's
    // survivors are copied there.
    Space& refill = young && in_place ? spaces_.survivor : holes;
    memory_.regions.set_kind(table.region, refill.kind());
    free_all_but(memory_, table.region, residents, &refill);
}

} // namespace tenure::detail
