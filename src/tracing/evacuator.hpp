#pragma once

#include "events/steps.hpp"
#include "references/weak_processor.hpp"
#include "roots/conservative.hpp"
#include "roots/root_table.hpp"
#include "spaces/local_buffer.hpp"
#include "threads/worker_pool.hpp"
#include "tracing/in_place_sweeper.hpp"
#include "tracing/work_queues.hpp"

namespace tenure::detail {

struct EvacuationPlan {
    unsigned tenuring_threshold = 0;            ///< objects of this age or more are promoted
    std::size_t survivor_bytes = 0;             ///< and so is what does not fit in these
    bool arm_survivors = false;                 ///< for SATB: stores to survivors must shade too
    std::span<const std::size_t> old_regions{}; ///< watched regions to evacuate as well
    /// A watched humongous object is freed if nothing refers to it, unless it was born before this.
    std::uint32_t spared_epoch = 0;
};

struct EvacuationResult {
    /// Young objects copied, by age before the copy, whether promoted or not.
    std::array<std::size_t, Header::max_age + 1> bytes_by_age{};
    /// Those that stay young, by age after the copy.
    std::array<std::size_t, Header::max_age + 1> survivors_by_age{};
    std::size_t survivor_bytes = 0;
    std::size_t promoted_bytes = 0;
    std::size_t old_bytes = 0;   ///< copied out of old regions
    std::size_t swept_bytes = 0; ///< marked in the nursery, alive or dead, and left young
    std::size_t remembered_slots = 0;
    Duration scanning{}; ///< the time that went to those slots
    Duration copying{};
    StepTimes steps;
    bool failed = false; ///< some object found no room, and stayed

    EvacuationResult& operator+=(const EvacuationResult& other);
};

/// Copies the live objects out of the young regions and some old ones, in a pause, and frees the
/// regions. It adds the old slots that it meets to the remembered sets of watched regions.
///
/// This is a parallel form of Cheney's copying collector (1970), depth first and with work
/// stealing. An object that is pinned or captured, or finds no room, is "kept": it stays, is
/// scanned like a copy, and the rest of its region becomes holes. A kept object stays in its
/// generation, unless InPlacePromotion promotes its region.
///
/// Objects in the nursery are marked where they are, and their regions are swept.
class Evacuator {
public:
    struct Spaces {
        Space& eden;
        Space& survivor;
        Space& old;
        Space& nursery;
        Space& fixed;
    };

    Evacuator(HeapMemory& memory, RootTable& roots, WorkerPool& workers, Spaces spaces,
              const WeakProcessor::Parts& parts, WorkerPool& cell_workers);

    /// The card table holds every old slot that points to a young object. Afterwards all the slots
    /// that it held are armed again.
    EvacuationResult run(const EvacuationPlan& plan, const StackWords& stacks);

    /// What the stacks pinned in the last run, in the regions that it collected.
    [[nodiscard]] const ObjectList& pinned() const { return pinned_; }

private:
    template <bool Shared>
    class Worker;

    enum class Fate : std::uint8_t { stays, watched, young, old, swept };

    /// A worker's lists last from pause to pause: mmap() would have to wait for the kernel's lock
    /// on the address space, which a thread in a page fault holds.
    struct alignas(cache_line_bytes) Lists {
        ObjectList kept;
        ObjectList dead;             ///< marked for their destructors, and yet to be scanned
        MappedVector<Address> woken; ///< objects to copy that no slot leads to
        MappedVector<Slot> noted;    ///< old slots that point into watched regions
    };

    void choose_regions();
    void gather_remembered_sets();
    template <class Work>
    void run_workers(Work&& work);
    void copy_live_objects();
    void copy_wanted();
    void process_cells();
    Address dead_target(Slot slot);
    void keep_for_destructors();
    void free_regions();
    void free_region(std::size_t region);
    void free_dead_humongous(const StackWords& stacks);

    HeapMemory& memory_;
    RootTable& roots_;
    Finalizers& finalizers_;
    WorkerPool& workers_;
    Spaces spaces_;
    InPlaceSweeper in_place_{memory_};
    std::vector<Fate> fates_; ///< by region
    /// For each watched region: whether a Root or a young object points into it. Workers set this
    /// and `in_cell_` with relaxed stores, since both are read only after WorkerPool::run() has
    /// returned.
    std::vector<std::uint8_t> reached_;
    std::vector<std::uint8_t> in_cell_; ///< a cell points into it
    Waiters waiters_;
    WeakProcessor weak_;
    MappedVector<Address> wanted_; ///< what cells and the finalizers' queue keep alive
    WorkQueues queues_;
    std::vector<Lists> lists_;

    EvacuationPlan plan_;
    MappedVector<std::size_t> collected_; ///< the regions that are evacuated
    ObjectList pinned_;
    bool has_nursery_ = false;
    std::atomic<std::size_t> survivor_room_{0};

    std::mutex results_lock_;
    EvacuationResult result_;
    ObjectList kept_;
};

} // namespace tenure::detail
