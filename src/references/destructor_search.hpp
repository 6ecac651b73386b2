#pragma once

#include "references/finalizer_queue.hpp"
#include "spaces/heap_memory.hpp"
#include "threads/worker_pool.hpp"

#include <functional>
#include <vector>

namespace tenure::detail {

/// Walks the regions of objects that never move for those that owe a destructor. Each worker has a
/// list of its own. One search runs at a time.
class DestructorSearch {
public:
    using RegionFilter = std::function<bool(std::size_t region)>;
    using Keep = std::function<void(Address object)>;

    DestructorSearch(HeapMemory& memory, unsigned max_workers)
        : memory_{memory}, found_(max_workers) {}

    /// Lists the unmarked ones in the regions that `wanted` accepts, and returns their size. The
    /// calling thread then gives each to `keep`, which has it marked with all that it refers to.
    std::size_t find_dead(WorkerPool& workers, const RegionFilter& wanted, const Keep& keep);

    /// Lists them all, dead or alive, and returns whether there was any.
    bool find_all();

    /// Hands over what was listed.
    void move_to(FinalizerQueue& queue) { queue.add(found_); }

private:
    struct alignas(cache_line_bytes) Findings : FinalizerBatch {};

    std::size_t search(std::size_t region, bool only_unmarked, FinalizerBatch& found);

    HeapMemory& memory_;
    std::vector<Findings> found_; ///< by worker
};

} // namespace tenure::detail
