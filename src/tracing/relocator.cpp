#include "tracing/relocator.hpp"

#include "tracing/sweep.hpp"

namespace tenure::detail {
namespace {

// A thread that found no room may have settled the object in place, and be writing to it. This copy
// then loses the race for the entry, and is thrown away.
__attribute__((no_sanitize("thread"))) void copy_words(Address to, Address from,
                                                       std::size_t bytes) {
    for (std::size_t offset = 0; offset < bytes; offset += word_bytes) {
        *reinterpret_cast<Word*>(to + offset) =
            *reinterpret_cast<const volatile Word*>(from + offset);
    }
}

/// Tries to settle an entry as `address`. Returns the address that won.
Address propose(Forwarding::Entry& entry, Address address) {
    Address settled = 0;
    if (entry.compare_exchange_strong(settled, address)) {
        return address;
    }
    for (os::Backoff backoff; settled == Forwarding::sliding; settled = entry) {
        backoff.wait();
    }
    return settled;
}

} // namespace

void Relocator::prepare(WorkerPool& workers, std::span<const RelocationSet::Candidate> candidates,
                        bool promote_all) {
    stop_copying();
    promote_all_ = promote_all;
    set.build(workers, candidates);
    for (Forwarding* const table : set.tables()) {
        memory_.for_each_captured(table->region, [&](Object object) {
            propose(table->entry(object.address()), object.address());
        });
    }
}

void Relocator::start_copying(const StackWords& stacks) {
    for (const Address address : stacks.addresses()) {
        if (const Forwarding* const table = set.find(StaleAddress{address})) {
            if (const Object object = table->live_object_at(address)) {
                propose(table->entry(object.address()), object.address());
            }
        }
    }
    copying_ = true;
}

// Returns 0 if there is no room. Eden's survivors stay young for one more cycle.
TENURE_INLINE Address Relocator::try_copy(const Forwarding& table, Object object, std::size_t bytes,
                                          CopyBuffers& buffers) {
    const std::size_t buffer_bytes = std::min(32 * kib, memory_.regions.region_bytes() / 8);
    bool old = table.from != RegionKind::eden || promote_all_;
    Address start = old ? buffers.old.allocate(spaces_.old, bytes, buffer_bytes) : 0;
    if (start == 0 && is_young(table.from)) {
        old = false;
        start = buffers.survivor.allocate(spaces_.survivor, bytes, buffer_bytes);
    }
    if (start == 0) {
        return 0;
    }
    copy_words(start, object.start(), bytes);
    const Address settled = propose(table.entry(object.address()), start + word_bytes);
    if (settled != start + word_bytes) {
        (old ? buffers.old : buffers.survivor)
            .undo(old ? spaces_.old : spaces_.survivor, {start, start + bytes});
    }
    return settled;
}

Address Relocator::settle(Forwarding& table, Object object, CopyBuffers& buffers) {
    Address settled = 0;
    if (copying_ && table.try_hold()) {
        settled = try_copy(table, object, object.size(), buffers);
        table.let_go();
    }
    return settled != 0 ? settled : propose(table.entry(object.address()), object.address());
}

Address Relocator::slide(const Forwarding& table, Span live, Address start) {
    Forwarding::Entry& entry = table.entry(live.start + word_bytes);
    Address settled = 0;
    if (!entry.compare_exchange_strong(settled, Forwarding::sliding)) {
        return settled;
    }
    memory_.regions.recommit({start, start + live.size()});
    std::memmove(pointer_to(start), pointer_to(live.start), live.size());
    move_cards(live, start);
    entry = start + word_bytes;
    return start + word_bytes;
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

    memory_.marks.for_each_live(span, [&](Span live) {
        if (!young) {
            memory_.cards[0].remove({dead_start, live.start});
            memory_.cards[1].remove({std::exchange(dead_start, live.end), live.start});
        }
        const Object object = Object::starting_at(live.start);
        Address settled = table.entry(object.address());
        if (settled == 0 && !in_place) {
            settled = try_copy(table, object, live.size(), buffers);
            if (settled == 0) {
                in_place = true;
                table.close();
                memory_.starts.clear(span);
                sanitizer::allow(span);
            }
        }
        if (settled == 0) {
            settled = slide(table, live, occupied_end);
        }

        const Object moved{settled};
        if (span.contains(settled)) {
            residents.push_back(moved);
            memory_.starts.note(moved.start());
            occupied_end = moved.start() + live.size();
        } else if (!young) {
            move_cards(live, moved.start());
        } else if (is_old(memory_.regions.kind_at(settled))) {
            promoted(moved);
        }
    });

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
