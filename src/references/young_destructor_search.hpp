#pragma once

#include "references/finalizer_queue.hpp"
#include "spaces/heap_memory.hpp"
#include "threads/worker_pool.hpp"

#include <vector>

namespace tenure::detail {

/// Finds the objects in the nursery that have died and owe a destructor.
///
/// Most of the nursery may be such objects, and each must stay whole for its destructor, with all
/// that it refers to. Tracing them one by one would cost more than making them did. So they are
/// marked in address order, a few kilobytes at a time, and then scanned while those are in the
/// cache. Most of their slots lead to a neighbour that is marked already, and end there.
class YoungDestructorSearch {
public:
    YoungDestructorSearch(HeapMemory& memory, unsigned max_workers)
        : memory_{memory}, found_(max_workers) {}

    /// Prepares a search of the nursery's regions that were taken before the epoch `before`. Unless
    /// it `takes` the dead, they go on owing their destructors, for an old collection.
    void begin(std::uint32_t before, bool takes);

    /// Each worker's part. It marks the dead and calls `scan(Object)` for each. Nothing else may be
    /// marked until all workers are done, or it would pass for alive.
    template <class Scan>
    void work(unsigned worker, Scan&& scan) {
        FinalizerBatch& found = found_.at(worker);
        for (Span rest; !rest.empty() || !(rest = claim_region()).empty();) {
            const std::size_t objects = found.objects.size();
            const std::size_t arrays = found.arrays.size();
            rest.start = mark_some(rest, found);
            for (const FinalizerTask& task : std::span{found.objects}.subspan(objects)) {
                scan(task.object());
            }
            for (const FinalizerTask& task : std::span{found.arrays}.subspan(arrays)) {
                scan(task.object());
            }
        }
    }

    /// Hands over what was taken, once all that it reaches is marked.
    void move_to(FinalizerQueue& queue);

private:
    struct alignas(cache_line_bytes) Findings : FinalizerBatch {};

    /// Empty if none is left.
    Span claim_region();

    /// Searches the first few kilobytes of `rest`, and returns where it stopped.
    Address mark_some(Span rest, FinalizerBatch& found);

    HeapMemory& memory_;
    std::vector<Findings> found_; ///< by worker
    WorkCounter next_region_;
    std::uint32_t before_ = 0;
    bool takes_ = true;
};

} // namespace tenure::detail
