#pragma once

#include "heap/latest_found.hpp"
#include "heap/scope_tally.hpp"
#include "heap/thread_buffers.hpp"
#include "references/cell_table.hpp"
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

    [[nodiscard]] bool is_in_scope() const { return watch.stores != 0; }

    void abandon_scopes() override;
    void note_pin(Address pointer) override;

    /// Has the next young collection scan all of `object`, if it is old.
    void remember_slots(Object object);

    /// Where the unused rest of one of the calling thread's buffers ends, if that begins at
    /// `start`, or else `start`.
    [[nodiscard]] Address end_of_own_unused(Address start) const;

    HeapCore& core;
    ThreadBuffers buffers{*this};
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

    /// The processor on which it last took memory. A collector reads it, and resets it to -1.
    std::atomic<int> processor{-1};

private:
    void forget_thread() override { constructing = nullptr; }
};

} // namespace tenure::detail
