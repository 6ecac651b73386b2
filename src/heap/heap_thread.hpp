#pragma once

#include "heap/latest_found.hpp"
#include "heap/scope_hooks.hpp"
#include "heap/scope_tally.hpp"
#include "references/cell_table.hpp"
#include "spaces/local_buffer.hpp"
#include "spaces/spare_buffers.hpp"
#include "threads/mutator.hpp"
#include "tracing/marker.hpp"
#include "tracing/relocator.hpp"

#include <tenure/detail/allocation.hpp>

namespace tenure::detail {

class HeapCore;
class RootPage;

/// What a thread needs to run the barriers of a concurrent collector.
struct BarrierBuffers {
    ShadeBuffer shaded_young;
    ShadeBuffer shaded_old;
    CopyBuffers copies;
};

/// What allocation and the barriers keep for each mutator. Only the record's current owner uses it:
/// the thread, or a collector that has claimed it.
class HeapThread : public Mutator {
public:
    HeapThread(Threads& threads, HeapCore& owner) : Mutator{threads}, core{owner} {}

    static HeapThread& of(Mutator& mutator) { return static_cast<HeapThread&>(mutator); }

    /// Zeroed young memory, or 0 if the collector must make room. For the thread itself.
    Address allocate_young(std::size_t bytes);

    /// Zeroed memory in the nursery, for an object of this alignment, or 0.
    Address allocate_in_nursery(std::size_t bytes, std::size_t alignment);

    /// Lets the inline path make `bytes` of objects with destructors, if the buffer has the room.
    void admit_destructors(std::size_t bytes) {
        nursery_window.limit_with_destructor =
            std::min(nursery_window.limit, nursery_window.top + bytes);
    }

    /// Whether an object that never moves should go to allocate_fixed(), though it could be young.
    [[nodiscard]] bool prefers_fixed(std::size_t bytes);

    /// Zeroed memory in the old space that never moves, for an object of this alignment, or 0.
    Address allocate_fixed(std::size_t bytes, std::size_t alignment);

    /// The object with a byte at `address`, if that is in one of the thread's young buffers. Such
    /// an object, even a dead one, is too new for any collector to have judged or moved. For the
    /// thread itself, in a slow path.
    [[nodiscard]] Object own_new_object_at(Address address);

    /// Until the next collection, the thread's objects can be found from an address more quickly.
    void note_starts_densely() { notes_densely_ = true; }

    /// Gives back the allocation buffers, which makes their regions walkable, and remembers the
    /// objects that the thread is constructing in the old generation.
    void retire_buffers();

    /// Calls `visit(std::span<const Address>)` with the words that pin objects for this thread.
    template <class Visit>
    void for_each_pinning(Visit visit) {
        visit(snapshot.words());
        if (scopes != nullptr) {
            visit(scopes->pins());
        }
    }

    // For scopes, on the thread itself.

    [[nodiscard]] bool is_in_scope() const { return watch.stores != 0; }

    [[nodiscard]] Address top_of(BufferKind kind) const {
        return kind == BufferKind::eden ? thread_block.top : nursery_window.top;
    }

    /// Frees the objects from `mark` to the top of a buffer.
    void rewind(BufferKind kind, Address mark);

    /// Ends the buffer before any word that ScopeHooks::lowest_haunted() finds in it.
    void avoid_haunted(BufferKind kind, Address frames_end = ~Address{0}) {
        if (const Span rest = rest_of(kind); !rest.empty()) {
            if (const Address word = scopes->lowest_haunted(rest, frames_end); word != 0)
                [[unlikely]] {
                cut_buffer_at(kind, word);
            }
        }
    }

    /// Ends a buffer. An open scope takes the rest of it.
    void leave_buffer(BufferKind kind);

    /// Frees objects that are in no buffer. They lie in one region.
    void recycle(BufferKind kind, Span dead);

    /// Allocates on in what was recycled last, if there is no buffer of that kind.
    void resume_in_recycled(BufferKind kind);

    void abandon_scopes() override;
    void note_pin(Address pointer) override;

    /// Has the next young collection scan all of `object`, if it is old.
    void remember_slots(Object object);

    /// Where the unused rest of one of the calling thread's buffers ends, if that begins at
    /// `start`, or else `start`.
    [[nodiscard]] Address end_of_own_unused(Address start) const;

    /// What the calling thread has taken from the heap but not used.
    [[nodiscard]] std::size_t own_unused_bytes() const;

    HeapCore& core;
    const Construction* constructing = nullptr;
    RootPage* root_page = nullptr; ///< where its new Roots go
    std::size_t allocations_since_stress = 0;
    std::size_t unpaced_bytes = 0; ///< taken since the last Allocator::pace()
    std::size_t remembered_slots = 0;
    CellTable::Cache cells;
    LatestFound latest_found;
    BarrierBuffers barrier;
    std::unique_ptr<ScopeHooks> scopes; ///< null until its first scope
    ScopeTally scope_tally;
    /// From here up, its frames have been checked for words that haunt its buffers, and no ended
    /// scope has had frames.
    Address unhaunted_from = ~Address{0};

    /// The processor on which it last took memory. A collector reads it, and resets it to -1.
    std::atomic<int> processor{-1};

private:
    /// Two places in a buffer at which objects start.
    struct Walked {
        Address first = 0;
        Address latest = 0; ///< where the last search ended
    };

    /// What the thread has of eden, or of the nursery. The buffer starts at the top of its window.
    struct Buffers {
        Address end = 0;
        Walked walked;
        Space* space = nullptr;
        SpareBuffers spare;
    };

    void forget_thread() override { constructing = nullptr; }
    Buffers& buffers(BufferKind kind) { return buffers_[kind]; }
    [[nodiscard]] Span rest_of(BufferKind kind) const { return {top_of(kind), buffers_[kind].end}; }
    [[nodiscard]] std::size_t next_buffer_bytes();
    Span take(Space& space, std::size_t least, std::size_t wanted);
    /// Memory for one object, which leaves the buffer as it is.
    Span take_apart(BufferKind kind, std::size_t bytes);
    [[nodiscard]] bool renew_buffer(BufferKind kind, std::size_t least, std::size_t wanted);
    Space& space_of(BufferKind kind);
    void enter_buffer(BufferKind kind, Span buffer);
    void cut_buffer_at(BufferKind kind, Address word);
    void keep_spare(BufferKind kind, Span piece);
    void close_buffer(BufferKind kind, Address top);
    void give_back(BufferKind kind, Span unused);
    void forget_objects(BufferKind kind, Span dead);

    /// The window opens eden's buffer, the TLAB, in steps. Each leaves an entry in the table of
    /// object starts.
    PerBuffer<Buffers> buffers_;
    std::size_t refills_ = 0;
    bool notes_densely_ = false;
    LocalBuffer fixed_;
};

} // namespace tenure::detail
