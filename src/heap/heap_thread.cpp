#include "heap/heap_thread.hpp"

#include "heap/heap_core.hpp"
#include "os/placement.hpp"
#include "roots/conservative.hpp"

namespace tenure::detail {
namespace {

constexpr std::size_t window_bytes = 32 * kib;
constexpr std::size_t nursery_buffer_bytes = 32 * kib;
constexpr std::size_t fixed_buffer_bytes = 4 * kib;

Address zeroed(Address start, std::size_t bytes) {
    if (start != 0) {
        std::memset(pointer_to(start), 0, bytes);
    }
    return start;
}

/// Zeroes the `bytes` of an aligned object in `room`, and fills the rest.
Address aligned_in(Span room, std::size_t bytes) {
    const std::size_t alignment = room.size() - bytes + word_bytes;
    const Address aligned = align_up(room.start + word_bytes, alignment) - word_bytes;
    fill({room.start, aligned});
    fill({aligned + bytes, room.end});
    return zeroed(aligned, bytes);
}

std::size_t padded(std::size_t bytes, std::size_t alignment) {
    return bytes + minus_or_zero(alignment, word_bytes);
}

} // namespace

Span HeapThread::take(Space& space, std::size_t least, std::size_t wanted) {
    const Span taken = core.allocator().take(space, least, wanted);
    core.recorder.count_allocation(taken.size());
    unpaced_bytes += taken.size();
    processor = os::Placement::current_processor();
    return taken;
}

std::size_t HeapThread::next_buffer_bytes() {
    const std::size_t region_bytes = core.memory.regions.region_bytes();
    if (!core.config.use_tlab) {
        return 0;
    }
    if (core.config.tlab_size != 0) {
        return std::min(align_up(core.config.tlab_size, word_bytes), region_bytes);
    }
    // Each thread refills about 50 times between collections, so buffers waste about 1% of eden. If
    // one thread refills far more often, most of the others must be idle, so its TLABs grow.
    const unsigned busy = threads().attached_count() >> std::min<std::size_t>(refills_++ / 16, 31);
    const std::size_t share = core.allocator().eden_bytes() / 50 / std::max(1U, busy);
    return std::bit_floor(std::clamp(share, 2 * kib, std::min(4 * mib, region_bytes / 2)));
}

Address HeapThread::allocate_young(std::size_t bytes) {
    Address& top = thread_block.top;
    if (bytes > buffer_end_ - top) {
        Space& eden = core.allocator().space_for(*this, RegionKind::eden);
        const std::size_t buffer_bytes = next_buffer_bytes();
        if (bytes > buffer_bytes / 4) {
            return zeroed(take(eden, bytes, bytes).start, bytes);
        }
        window.start = top;
        retire_young();
        const Span buffer = take(eden, bytes, buffer_bytes);
        top = buffer.start;
        buffer_end_ = buffer.end;
        walked_eden_ = {buffer.start, buffer.start};
        buffer_space_ = &eden;
        if (buffer.empty()) {
            return 0;
        }
    }
    core.memory.starts.note(top);
    const std::size_t step = notes_densely_ ? ObjectStarts::stretch_bytes : window_bytes;
    // Under stress every allocation comes here, to be counted.
    window.end =
        core.config.gc_stress_interval == 0 ? std::min(buffer_end_, top + bytes + step) : 0;
    return zeroed(std::exchange(top, top + bytes), bytes);
}

Address HeapThread::allocate_in_nursery(std::size_t bytes, std::size_t alignment) {
    const std::size_t room = padded(bytes, alignment);
    Address& top = nursery_window.top;
    if (room > nursery_end_ - top) {
        Space& nursery = core.allocator().space_for(*this, RegionKind::nursery);
        const std::size_t buffer_bytes = std::min(nursery_buffer_bytes, next_buffer_bytes());
        if (room > buffer_bytes / 4) {
            const Span own = take(nursery, room, room);
            return own.empty() ? 0 : aligned_in(own, bytes);
        }
        retire_nursery();
        const Span buffer = take(nursery, room, buffer_bytes);
        if (buffer.empty()) {
            return 0;
        }
        // Under stress every allocation takes the slow path, to be counted.
        nursery_window = {buffer.start, core.config.gc_stress_interval == 0 ? buffer.end : 0};
        nursery_end_ = buffer.end;
        walked_nursery_ = {buffer.start, buffer.start};
        nursery_space_ = &nursery;
    }
    top += room;
    return aligned_in({top - room, top}, bytes);
}

// The top of a buffer that has been retired is 0.
Object HeapThread::own_new_object_at(Address address) {
    const bool in_eden = address >= walked_eden_.first && address < thread_block.top;
    if (!in_eden && (address < walked_nursery_.first || address >= nursery_window.top)) {
        return {};
    }
    Walked& walked = in_eden ? walked_eden_ : walked_nursery_;
    Address known_start = address >= walked.latest ? walked.latest : walked.first;
    const Object object = walk_to_object(core.memory, address, known_start);
    walked.latest = std::max(walked.latest, known_start);
    return object;
}

bool HeapThread::prefers_fixed(std::size_t bytes) {
    if (bytes <= nursery_end_ - nursery_window.top) {
        return false;
    }
    const Space& space = core.allocator().space_for(*this, RegionKind::nursery);
    return !is_young(space.kind()) ||
           core.memory.in_place.wants_gap_filled(
               core.allocator().space_for(*this, RegionKind::fixed), bytes);
}

Address HeapThread::allocate_fixed(std::size_t bytes, std::size_t alignment) {
    const std::size_t room = padded(bytes, alignment);
    Address start = fixed_.bump(room);
    if (start == 0) {
        Space& space = core.allocator().space_for(*this, RegionKind::fixed);
        const std::size_t buffer_bytes = core.config.use_tlab ? fixed_buffer_bytes : 0;
        const std::size_t unused = fixed_.remaining();
        start =
            fixed_.refill(space, room, buffer_bytes, [&](std::size_t least, std::size_t wanted) {
                if (fixed_.remaining() == 0) {
                    core.recorder.uncount_allocation(unused);
                }
                return take(space, least, wanted);
            });
    }
    return start == 0 ? 0 : aligned_in({start, start + room}, bytes);
}

void HeapThread::retire_nursery() {
    Span unused{nursery_window.top, std::exchange(nursery_end_, 0)};
    if (!unused.empty()) {
        core.recorder.uncount_allocation(unused.size());
        nursery_space_->give_back(unused);
    }
    nursery_window = {};
}

void HeapThread::retire_young() {
    Span unused{window.start, buffer_end_};
    if (!unused.empty()) {
        core.recorder.uncount_allocation(unused.size());
        buffer_space_->give_back(unused);
    }
    window = {};
    buffer_end_ = 0;
}

void HeapThread::retire_buffers() {
    refills_ = 0;
    notes_densely_ = false;
    retire_young();
    retire_nursery();
    core.recorder.uncount_allocation(fixed_.remaining());
    fixed_.retire();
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
    for (const Span rest :
         {Span{thread_block.top, buffer_end_}, Span{nursery_window.top, nursery_end_},
          fixed_.rest(), barrier.copies.survivor.rest(), barrier.copies.old.rest()}) {
        if (rest.start == start && !rest.empty()) {
            return rest.end;
        }
    }
    return start;
}

std::size_t HeapThread::own_unused_bytes() const {
    return buffer_end_ - thread_block.top + (nursery_end_ - nursery_window.top) +
           fixed_.remaining();
}

} // namespace tenure::detail
