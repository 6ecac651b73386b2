#include "heap/thread_buffers.hpp"

#include "heap/heap_core.hpp"
#include "heap/object_room.hpp"
#include "os/placement.hpp"
#include "roots/conservative.hpp"

namespace tenure::detail {
namespace {

constexpr std::size_t window_bytes = 32 * kib;
constexpr std::size_t nursery_buffer_bytes = 32 * kib;
constexpr std::size_t fixed_buffer_bytes = 4 * kib;

} // namespace

ThreadBuffers::ThreadBuffers(HeapThread& thread)
    : thread_{thread}, core_{thread.core}, window_{thread.window}, nursery_window_{
                                                                       thread.nursery_window} {}

Span ThreadBuffers::take(Space& space, std::size_t least, std::size_t wanted) {
    const Span taken = core_.allocator().take(space, least, wanted);
    core_.recorder.count_allocation(taken.size());
    thread_.unpaced_bytes += taken.size();
    thread_.processor = os::Placement::current_processor();
    return taken;
}

std::size_t ThreadBuffers::next_buffer_bytes() {
    const std::size_t region_bytes = core_.memory.regions.region_bytes();
    if (!core_.config.use_tlab) {
        return 0;
    }
    if (core_.config.tlab_size != 0) {
        return std::min(align_up(core_.config.tlab_size, word_bytes), region_bytes);
    }
    // Each thread refills about 50 times between collections, so buffers waste about 1% of eden. If
    // one thread refills far more often, most of the others must be idle, so its TLABs grow.
    const unsigned busy =
        thread_.threads().attached_count() >> std::min<std::size_t>(refills_++ / 16, 31);
    const std::size_t share = core_.allocator().eden_bytes() / 50 / std::max(1U, busy);
    return std::bit_floor(std::clamp(share, 2 * kib, std::min(4 * mib, region_bytes / 2)));
}

Space& ThreadBuffers::space_of(BufferKind kind) {
    Space& space = core_.allocator().space_for(
        thread_, kind == BufferKind::eden ? RegionKind::eden : RegionKind::nursery);
    buffers(kind).space = &space;
    return space;
}

Span ThreadBuffers::take_apart(BufferKind kind, std::size_t bytes) {
    Span piece = buffers(kind).spare.cut(bytes);
    if (piece.empty()) {
        piece = take(space_of(kind), bytes, bytes);
    }
    if (!piece.empty() && thread_.is_in_scope()) {
        thread_.scopes->add_apart(kind, piece);
    }
    return piece;
}

bool ThreadBuffers::renew_buffer(BufferKind kind, std::size_t least, std::size_t wanted) {
    while (rest_of(kind).size() < least) {
        leave_buffer(kind);
        Span buffer = buffers(kind).spare.remove(least);
        if (buffer.empty()) {
            buffer = take(space_of(kind), least, wanted);
        }
        if (buffer.empty()) {
            return false;
        }
        enter_buffer(kind, buffer);
    }
    return true;
}

void ThreadBuffers::enter_buffer(BufferKind kind, Span buffer) {
    buffers(kind).end = buffer.end;
    buffers(kind).walked = {buffer.start, buffer.start};
    // Under stress every allocation takes the slow path, to be counted.
    const Address limit = core_.config.gc_stress_interval == 0 ? buffer.end : 0;
    if (kind == BufferKind::eden) {
        window_.end = std::min(limit, buffer.start + window_bytes);
    } else {
        nursery_window_ = {nursery_window_.top, limit};
    }
    move_top(kind, buffer.start);
    if (thread_.is_in_scope()) {
        thread_.scopes->enter_buffer(kind, buffer.start);
        avoid_haunted(kind);
    } else {
        unhaunted_from = ~Address{0};
    }
}

void ThreadBuffers::avoid_haunted(BufferKind kind, Address frames_end) {
    if (const Span rest = rest_of(kind); !rest.empty()) {
        if (const Address word = thread_.scopes->lowest_haunted(rest, frames_end); word != 0)
            [[unlikely]] {
            cut_buffer_at(kind, word);
        }
    }
}

void ThreadBuffers::cut_buffer_at(BufferKind kind, Address word) {
    keep_spare(kind, {word + word_bytes, std::exchange(buffers(kind).end, word)});
    give_back(kind, {word, word + word_bytes});
    end_window_by(kind, word);
}

void ThreadBuffers::end_window_by(BufferKind kind, Address limit) {
    if (kind == BufferKind::eden) {
        window_.end = std::min(window_.end, limit);
    } else {
        nursery_window_.limit = std::min(nursery_window_.limit, limit);
        nursery_window_.limit_with_destructor =
            std::min(nursery_window_.limit_with_destructor, limit);
    }
}

void ThreadBuffers::move_top(BufferKind kind, Address top) {
    Address& own = kind == BufferKind::eden ? thread_block.top : nursery_window_.top;
    end_window_by(kind, buffers(kind).sample_point += top - std::exchange(own, top));
}

void ThreadBuffers::set_sample_distance(BufferKind kind, std::size_t distance) {
    if (kind == BufferKind::nursery && core_.config.gc_stress_interval == 0) {
        nursery_window_.limit = buffers(kind).end; // the last point may have narrowed it
    }
    end_window_by(kind, buffers(kind).sample_point = top_of(kind) + distance);
}

void ThreadBuffers::keep_spare(BufferKind kind, Span piece) {
    if (buffers(kind).spare.try_add(piece, core_.memory.regions.region_bytes())) {
        // The piece that follows may have joined it, and then starts nowhere.
        core_.memory.starts.forget_inside({piece.end, piece.end + word_bytes});
    } else {
        give_back(kind, piece);
    }
}

void ThreadBuffers::leave_buffer(BufferKind kind) {
    const Span rest = rest_of(kind);
    if (thread_.is_in_scope()) {
        fill(rest);
        thread_.scopes->leave_buffer(kind, rest);
    } else {
        give_back(kind, rest);
    }
    enter_buffer(kind, {});
}

void ThreadBuffers::give_back(BufferKind kind, Span unused) {
    if (!unused.empty()) {
        core_.recorder.uncount_allocation(unused.size());
        buffers(kind).space->give_back(unused);
    }
}

Address ThreadBuffers::allocate_young(std::size_t bytes) {
    Address& top = thread_block.top;
    const Address& end = buffers(BufferKind::eden).end;
    if (bytes > end - top) {
        const std::size_t buffer_bytes = next_buffer_bytes();
        if (bytes > buffer_bytes / 4) {
            return zeroed(take_apart(BufferKind::eden, bytes).start, bytes);
        }
        if (!renew_buffer(BufferKind::eden, bytes, buffer_bytes)) {
            return 0;
        }
    }
    core_.memory.starts.note(top);
    const std::size_t step = notes_densely_ ? ObjectStarts::stretch_bytes : window_bytes;
    window_.end = core_.config.gc_stress_interval == 0 ? std::min(end, top + bytes + step) : 0;
    return zeroed(std::exchange(top, top + bytes), bytes);
}

Address ThreadBuffers::allocate_in_nursery(std::size_t bytes, std::size_t alignment) {
    const std::size_t room = padded(bytes, alignment);
    Address& top = nursery_window_.top;
    if (room > buffers(BufferKind::nursery).end - top) {
        const std::size_t buffer_bytes = std::min(nursery_buffer_bytes, next_buffer_bytes());
        if (room > buffer_bytes / 4) {
            const Span own = take_apart(BufferKind::nursery, room);
            return own.empty() ? 0 : aligned_in(own, bytes);
        }
        if (!renew_buffer(BufferKind::nursery, room, buffer_bytes)) {
            return 0;
        }
    }
    top += room;
    return aligned_in({top - room, top}, bytes);
}

void ThreadBuffers::forget_objects(BufferKind kind, Span dead) {
    core_.memory.starts.forget_inside({dead.start + word_bytes, dead.end});
    if (kind == BufferKind::nursery) {
        core_.memory.raw_words.remove(dead);
    }
    if (core_.config.gc_stress_interval != 0) [[unlikely]] {
        std::memset(pointer_to(dead.start), HeapMemory::poison_byte, dead.size());
    }
    thread_.latest_found = {};
}

void ThreadBuffers::rewind(BufferKind kind, Address mark) {
    forget_objects(kind, {mark, top_of(kind)});
    Address& latest = buffers(kind).walked.latest;
    latest = std::min(latest, mark);
    if (kind == BufferKind::eden) {
        // A narrower window keeps the known starts dense. It changes seldom, since that costs.
        window_.end = window_.end > mark + 2 * window_bytes ? mark + window_bytes : window_.end;
    }
    move_top(kind, mark);
}

void ThreadBuffers::recycle(BufferKind kind, Span dead) {
    forget_objects(kind, dead);
    keep_spare(kind, dead);
}

void ThreadBuffers::resume_in_recycled(BufferKind kind) {
    if (buffers(kind).end == 0) {
        enter_buffer(kind, buffers(kind).spare.remove(0));
    }
}

// The top of a buffer that has been retired is 0.
Object ThreadBuffers::own_new_object_at(Address address) {
    const auto is_in = [&](BufferKind kind) {
        return address >= buffers(kind).walked.first && address < top_of(kind);
    };
    if (!is_in(BufferKind::eden) && !is_in(BufferKind::nursery)) {
        return {};
    }
    Walked& walked =
        buffers(is_in(BufferKind::eden) ? BufferKind::eden : BufferKind::nursery).walked;
    Address known_start = address >= walked.latest ? walked.latest : walked.first;
    const Object object = walk_to_object(core_.memory, address, known_start);
    walked.latest = std::max(walked.latest, known_start);
    return object;
}

bool ThreadBuffers::prefers_fixed(std::size_t bytes) {
    if (bytes <= buffers(BufferKind::nursery).end - nursery_window_.top) {
        return false;
    }
    const Space& space = core_.allocator().space_for(thread_, RegionKind::nursery);
    return !is_young(space.kind()) ||
           (!thread_.is_in_scope() &&
            core_.memory.in_place.wants_gap_filled(
                core_.allocator().space_for(thread_, RegionKind::fixed), bytes));
}

Address ThreadBuffers::allocate_fixed(std::size_t bytes, std::size_t alignment) {
    const std::size_t room = padded(bytes, alignment);
    Address start = fixed_.bump(room);
    if (start == 0) {
        Space& space = core_.allocator().space_for(thread_, RegionKind::fixed);
        const std::size_t buffer_bytes = core_.config.use_tlab ? fixed_buffer_bytes : 0;
        const std::size_t unused = fixed_.remaining();
        start =
            fixed_.refill(space, room, buffer_bytes, [&](std::size_t least, std::size_t wanted) {
                if (fixed_.remaining() == 0) {
                    core_.recorder.uncount_allocation(unused);
                }
                return take(space, least, wanted);
            });
    }
    return start == 0 ? 0 : aligned_in({start, start + room}, bytes);
}

void ThreadBuffers::close_buffer(BufferKind kind, Address top) {
    Buffers& own = buffers(kind);
    if (thread_.is_in_scope()) {
        thread_.scopes->leave_buffer(kind, {top, top});
    }
    own.sample_point -= top;
    give_back(kind, {top, std::exchange(own.end, 0)});
    own.spare.remove_each([&](Span spare) { give_back(kind, spare); });
}

void ThreadBuffers::retire() {
    refills_ = 0;
    notes_densely_ = false;
    close_buffer(BufferKind::eden, std::exchange(window_, {}).start);
    close_buffer(BufferKind::nursery, std::exchange(nursery_window_, {}).top);
    core_.recorder.uncount_allocation(fixed_.remaining());
    fixed_.retire();
}

std::size_t ThreadBuffers::unused_bytes() const {
    std::size_t bytes = fixed_.remaining();
    for (const BufferKind kind : buffer_kinds) {
        bytes += rest_of(kind).size() + buffers_[kind].spare.bytes();
    }
    return bytes;
}

} // namespace tenure::detail
