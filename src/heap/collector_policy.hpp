// What a collector supplies. docs/adding-a-collector.md goes through it.
#pragma once

#include "events/cause.hpp"
#include "os/callback.hpp"
#include "spaces/space.hpp"
#include "threads/fork_plan.hpp"
#include "tracing/verifier.hpp"

namespace tenure::detail {

class HeapThread;

/// Grants or refuses memory to the program's threads. Refusing is how a collector asks to run.
///
/// The caller is a running mutator that cannot be stopped, so nothing here waits, throws or calls
/// malloc.
class Allocator {
public:
    /// Where the thread's new objects go. `kind` is eden, or for those that never move, nursery
    /// or fixed. A collector that has no nursery returns the fixed space for both.
    virtual Space& space_for(HeapThread& thread, RegionKind kind) = 0;

    /// Between `least` and `wanted` bytes of a space that space_for() returned, or nothing.
    virtual Span take(Space& space, std::size_t least, std::size_t wanted) = 0;

    /// A humongous object with a blank header, or null.
    virtual Object take_humongous(HeapThread& thread, std::size_t bytes) = 0;

    /// Roughly how much is allocated between two young collections. It sizes the TLABs.
    [[nodiscard]] virtual std::size_t eden_bytes() const = 0;

    /// May delay a mutator for the `bytes` that it has just taken. This caller can be stopped.
    virtual void pace(std::size_t /*bytes*/) {}

protected:
    ~Allocator() = default;
};

/// The slow paths of the load and store barriers. As in an Allocator, nothing here waits, throws or
/// calls malloc.
///
/// `word` was read from `slot` and has a bit of the thread's mask. Each function returns the
/// current address of its target.
class Barriers {
public:
    /// For a load, of a Ref or a Root. Leaves a word in the slot that passes the barrier.
    virtual Address heal(HeapThread& thread, Slot slot, ColouredWord word) = 0;

    /// For a store that is about to overwrite `word`.
    virtual Address before_store(HeapThread& thread, Slot slot, ColouredWord word) = 0;

    /// From read_cell(): the thread must let the collection go on, and ask again.
    static constexpr Address undecided = 1;

    /// For a word of a cell that is not null. Its target then stays alive. Returns 0 if a
    /// collection has found the target dead and has yet to clear the word, or `undecided`.
    virtual Address read_cell(HeapThread& /*thread*/, Slot /*slot*/, ColouredWord word) {
        return word.good_target();
    }

    /// The card table in which `thread` remembers slots of old objects.
    virtual CardTable& cards_for(const HeapThread& thread) = 0;

protected:
    ~Barriers() = default;
};

/// An allocation that the Allocator has refused.
struct Request {
    RegionKind kind = RegionKind::eden; ///< eden, nursery, fixed or humongous
    std::size_t bytes = 0;
    std::uint64_t collections_before = 0; ///< the count just before the attempt
};

enum class Outcome { try_again, heap_full, overhead_limit };

enum class Scope { young, whole };

/// When and how a heap is collected. Any number of threads may call at once, and none of them is a
/// running mutator of this heap.
class CollectorPolicy : public VerifyRules {
public:
    CollectorPolicy() = default;
    virtual ~CollectorPolicy() = default;
    CollectorPolicy(const CollectorPolicy&) = delete;
    CollectorPolicy& operator=(const CollectorPolicy&) = delete;

    // Each is asked for once, and lasts as long as the policy.
    virtual Allocator& allocator() = 0;
    virtual Barriers& barriers() = 0;

    /// Collects, or waits for a collection, until the request is worth trying again.
    virtual Outcome make_room(const Request& request) = 0;

    /// Returns once a collection that began after the call has ended.
    virtual void collect(Scope scope, Cause cause) = 0;

    /// Calls `action` with all threads stopped and the heap walkable. It is not counted as a pause.
    virtual void inspect(const Callback<void()>& action) = 0;

    /// For a fork: takes the locks that keep collections out, and plans for the collector's
    /// threads.
    virtual void hold_collections(ForkPlan& plan) = 0;

    /// Ends any concurrent cycle that could free what the heap's end hands to the finalizers.
    virtual void stop_cycles() {}
};

} // namespace tenure::detail
