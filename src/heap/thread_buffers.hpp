#pragma once

#include "heap/scope_hooks.hpp"
#include "spaces/local_buffer.hpp"
#include "spaces/spare_buffers.hpp"
#include "threads/mutator.hpp"

#include <optional>

namespace tenure::detail {

class HeapCore;
class HeapThread;

/// The memory that one thread allocates from: its buffers in eden, in the nursery and among the
/// fixed objects, and what its scopes have freed. Unless noted, the caller is that thread.
class ThreadBuffers {
public:
    explicit ThreadBuffers(HeapThread& thread);

    /// Zeroed young memory, or 0 if the collector must make room.
    Address allocate_young(std::size_t bytes);

    /// Zeroed memory in the nursery, for an object of this alignment, or 0.
    Address allocate_in_nursery(std::size_t bytes, std::size_t alignment);

    /// Lets the inline path make `bytes` of objects with destructors, if the buffer has the room.
    void admit_destructors(std::size_t bytes) {
        nursery_window_.limit_with_destructor =
            std::min(nursery_window_.limit, nursery_window_.top + bytes);
    }

    /// Whether an object that never moves should go to allocate_fixed(), though it could be young.
    [[nodiscard]] bool prefers_fixed(std::size_t bytes);

    /// Zeroed memory in the old space that never moves, for an object of this alignment, or 0.
    Address allocate_fixed(std::size_t bytes, std::size_t alignment);

    /// The object with a byte at `address`, if that is in one of the thread's young buffers. Such
    /// an object, even a dead one, is too new for any collector to have judged or moved. For a slow
    /// path.
    [[nodiscard]] Object own_new_object_at(Address address);

    /// Until the next collection, the thread's objects can be found from an address more quickly.
    void note_starts_densely() { notes_densely_ = true; }

    /// Gives all back. For whoever owns the thread's record.
    void retire();

    /// The unused rest of each of the three buffers.
    [[nodiscard]] std::array<Span, 3> rests() const {
        return {rest_of(BufferKind::eden), rest_of(BufferKind::nursery), fixed_.rest()};
    }

    /// What the thread has taken from the heap but not used.
    [[nodiscard]] std::size_t unused_bytes() const;

    /// The bytes of that kind before the profiler's next sample point, if it has set one.
    [[nodiscard]] std::optional<std::size_t> sample_distance(BufferKind kind) const {
        const std::size_t distance = buffers_[kind].sample_point - top_of(kind);
        return distance < no_sample_point / 2 ? std::optional{distance} : std::nullopt;
    }

    /// The inline path will stop there.
    void set_sample_distance(BufferKind kind, std::size_t distance);

    // For scopes.

    [[nodiscard]] Address top_of(BufferKind kind) const {
        return kind == BufferKind::eden ? thread_block.top : nursery_window_.top;
    }

    /// Frees the objects from `mark` to the top of a buffer.
    void rewind(BufferKind kind, Address mark);

    /// Ends the buffer before any word that ScopeHooks::lowest_haunted() finds in it.
    void avoid_haunted(BufferKind kind, Address frames_end = ~Address{0});

    /// Ends a buffer. An open scope takes the rest of it.
    void leave_buffer(BufferKind kind);

    /// Frees objects that are in no buffer. They lie in one region.
    void recycle(BufferKind kind, Span dead);

    /// Allocates on in what was recycled last, if there is no buffer of that kind.
    void resume_in_recycled(BufferKind kind);

    /// From here up, the thread's frames have been checked for words that haunt the buffers, and no
    /// ended scope has had frames.
    Address unhaunted_from = ~Address{0};

private:
    /// Allocation brings the top closer to it, but would take decades to come half of the way.
    static constexpr Address no_sample_point = Address{1} << 63;

    /// Two places in a buffer at which objects start.
    struct Walked {
        Address first = 0;
        Address latest = 0; ///< where the last search ended
    };

    /// What the thread has of eden, or of the nursery. The buffer starts at the top of its window.
    struct Buffers {
        Address end = 0;
        Address sample_point = no_sample_point; ///< keeps its distance when the top jumps
        Walked walked;
        Space* space = nullptr;
        SpareBuffers spare;
    };

    Buffers& buffers(BufferKind kind) { return buffers_[kind]; }
    [[nodiscard]] Span rest_of(BufferKind kind) const { return {top_of(kind), buffers_[kind].end}; }
    [[nodiscard]] std::size_t next_buffer_bytes();
    Span take(Space& space, std::size_t least, std::size_t wanted);
    /// Memory for one object, which leaves the buffer as it is.
    Span take_apart(BufferKind kind, std::size_t bytes);
    [[nodiscard]] bool renew_buffer(BufferKind kind, std::size_t least, std::size_t wanted);
    Space& space_of(BufferKind kind);
    void enter_buffer(BufferKind kind, Span buffer);
    void move_top(BufferKind kind, Address top);
    void end_window_by(BufferKind kind, Address limit);
    void cut_buffer_at(BufferKind kind, Address word);
    void keep_spare(BufferKind kind, Span piece);
    void close_buffer(BufferKind kind, Address top);
    void give_back(BufferKind kind, Span unused);
    void forget_objects(BufferKind kind, Span dead);

    HeapThread& thread_;
    HeapCore& core_;
    Span& window_;
    NurseryWindow& nursery_window_;

    /// The window opens eden's buffer, the TLAB, in steps. Each leaves an entry in the table of
    /// object starts.
    PerBuffer<Buffers> buffers_;
    std::size_t refills_ = 0;
    bool notes_densely_ = false;
    LocalBuffer fixed_;
};

} // namespace tenure::detail
