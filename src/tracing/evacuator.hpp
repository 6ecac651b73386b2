#pragma once

#include "spaces/local_buffer.hpp"
#include "spaces/root_table.hpp"
#include "threads/worker_pool.hpp"
#include "tracing/conservative.hpp"
#include "tracing/work_queues.hpp"

namespace tenure::detail {

struct EvacuationPlan {
    unsigned tenuring_threshold = 0; ///< objects of this age or more are promoted
    std::size_t survivor_bytes = 0;  ///< and so is what does not fit in these
};

struct EvacuationResult {
    /// Copied, by age before the copy, whether promoted or not.
    std::array<std::size_t, Header::max_age + 1> bytes_by_age{};
    std::size_t survivor_bytes = 0;
    std::size_t promoted_bytes = 0;
    bool failed = false; ///< some object found no room, and stayed

    EvacuationResult& operator+=(const EvacuationResult& other);
};

/// Copies the live objects out of the young regions, in a pause, and frees the regions.
///
/// An object that is pinned, or finds no room, is "kept": it stays, is scanned like a copy, and the
/// rest of its region becomes holes. A kept object stays young.
class Evacuator {
public:
    struct Spaces {
        Space& eden;
        Space& survivor;
        Space& old;
    };

    Evacuator(HeapMemory& memory, RootTable& roots, WorkerPool& workers, Spaces spaces);

    /// The card table holds every old slot that points to a young object. Afterwards all the slots
    /// that it held are armed again.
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
    std::vector<std::uint8_t> collected_; ///< by region: young when the evacuation began
    WorkQueues queues_;

    EvacuationPlan plan_;
    ObjectList pinned_;
    std::atomic<std::size_t> survivor_room_{0};

    std::mutex results_lock_;
    EvacuationResult result_;
    ObjectList kept_;
};

} // namespace tenure::detail
