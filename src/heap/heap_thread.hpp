#pragma once

#include "heap/latest_found.hpp"
#include "references/cell_table.hpp"
#include "spaces/local_buffer.hpp"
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

    /// The processor on which it last took memory. A collector reads it, and resets it to -1.
    std::atomic<int> processor{-1};

private:
    /// Two places in a buffer at which objects start.
    struct Walked {
        Address first = 0;
        Address latest = 0; ///< where the last search ended
    };

    void forget_thread() override { constructing = nullptr; }
    void retire_young();
    void retire_nursery();
    [[nodiscard]] std::size_t next_buffer_bytes();
    Span take(Space& space, std::size_t least, std::size_t wanted);

    /// The TLAB runs from the window's start to here. The window opens it in steps, each of which
    /// leaves an entry in the table of object starts.
    Address buffer_end_ = 0;
    Walked walked_eden_;
    Walked walked_nursery_;
    std::size_t refills_ = 0;
    bool notes_densely_ = false;
    Space* buffer_space_ = nullptr;
    Address nursery_end_ = 0; ///< of the buffer that starts at the nursery window's top
    Space* nursery_space_ = nullptr;
    LocalBuffer fixed_;
};

} // namespace tenure::detail
