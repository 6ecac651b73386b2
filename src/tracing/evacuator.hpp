#pragma once

#include "spaces/local_buffer.hpp"
#include "spaces/root_table.hpp"
#include "threads/worker_pool.hpp"
#include "tracing/conservative.hpp"
#include "tracing/work_queues.hpp"

namespace tenure::detail {

/// What a region is to one evacuation.
enum class Fate : std::uint8_t {
    outside,
    watched, ///< outside, and the observer is told of each reference into it
    from_young,
    from_old,
};

/// Lets a collector keep its own records up to date. Called from all workers at once.
class EvacuationObserver {
public:
    virtual void on_watched(Word* slot, Address target) = 0;

protected:
    ~EvacuationObserver() = default;
};

class Marker;

struct EvacuationPlan {
    unsigned tenuring_threshold = 0; ///< objects of this age or more are promoted
    std::size_t survivor_bytes = 0;  ///< and so is what does not fit in these
    bool arm_survivors = false;      ///< the first store to a young survivor takes the slow path
    EvacuationObserver* observer = nullptr;
    Marker* promotions = nullptr; ///< is offered each promoted object
};

struct EvacuationResult {
    /// Copied out of young regions, by age before the copy, whether promoted or not.
    std::array<std::size_t, Header::max_age + 1> bytes_by_age{};
    std::size_t survivor_bytes = 0;
    std::size_t promoted_bytes = 0; ///< copied to the old generation, from either
    std::size_t scanned_slots = 0;  ///< from the card table
    bool failed = false;            ///< some object found no room, and stayed

    EvacuationResult& operator+=(const EvacuationResult& other);
};

/// Copies the live objects out of a set of regions, in a pause, and frees the regions.
///
/// An object that is pinned, or finds no room, is "kept": it stays, is scanned like a copy, and the
/// rest of its region becomes holes. A kept young object stays young.
class Evacuator {
public:
    struct Spaces {
        Space& eden;
        Space& survivor;
        Space& old;
    };

    Evacuator(HeapMemory& memory, RootTable& roots, WorkerPool& workers, Spaces spaces);

    /// Young regions need no call. Evacuation resets the fate of those that it empties.
    void set_fate(std::size_t region, Fate fate) { fates_[region] = fate; }
    [[nodiscard]] Fate fate(std::size_t region) const { return fates_[region]; }

    /// All young regions are collected. The card table holds every slot elsewhere that points into
    /// a collected region; afterwards those slots are armed again.
    EvacuationResult run(const EvacuationPlan& plan, const StackWords& stacks);

private:
    template <bool Shared>
    class Worker;

    void choose_regions();
    void free_regions();

    HeapMemory& memory_;
    RootTable& roots_;
    WorkerPool& workers_;
    Spaces spaces_;
    std::vector<Fate> fates_;
    WorkQueues queues_;

    EvacuationPlan plan_;
    ObjectList pinned_;
    std::atomic<std::size_t> survivor_room_{0};

    std::mutex results_lock_;
    EvacuationResult result_;
    ObjectList kept_;
};

} // namespace tenure::detail
