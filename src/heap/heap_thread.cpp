#include "heap/heap_thread.hpp"

#include "heap/heap_core.hpp"

namespace tenure::detail {

void HeapThread::retire_buffers() {
    buffers.retire();
    if (is_in_scope()) {
        scopes->meet_collection();
    }
    barrier.copies.retire();
    for (const Construction* open = constructing; open != nullptr; open = open->outer()) {
        remember_slots(Object{address_of(open->object())});
    }
}

void HeapThread::remember_slots(Object object) {
    if (is_old(core.memory.regions.kind_at(object.address()))) {
        core.barriers().cards_for(*this).add_all_slots(object);
    }
}

Address HeapThread::end_of_own_unused(Address start) const {
    // A collector that stops the thread may retire its buffers.
    const BetweenPauses scope;
    const auto [eden, nursery, fixed] = buffers.rests();
    for (const Span rest :
         {eden, nursery, fixed, barrier.copies.survivor.rest(), barrier.copies.old.rest()}) {
        if (rest.start == start && !rest.empty()) {
            return rest.end;
        }
    }
    return start;
}

void HeapThread::abandon_scopes() {
    buffers.unhaunted_from = ~Address{0}; // the next scope may be on another stack
    if (is_in_scope()) {
        scopes->abandon();
    }
}

void HeapThread::note_pin(Address pointer) {
    if (scopes != nullptr) {
        const Uninterrupted scope;
        poll();
        if (is_in_scope()) {
            scopes->note_pin(pointer);
        }
        reopen_fast_paths();
    }
}

} // namespace tenure::detail
