#pragma once

#include "os/callback.hpp"
#include "references/finalizer_queue.hpp"
#include "spaces/heap_memory.hpp"
#include "threads/worker_pool.hpp"

#include <vector>

namespace tenure::detail {

/// Walks the regions of objects that never move for those that owe a destructor. Each worker has a
/// list of its own. One search runs at a time.
class DestructorSearch {
public:
    using RegionFilter = Callback<bool(std::size_t region)>;
    using Offer = Callback<void(std::span<const Address> objects)>;

    DestructorSearch(HeapMemory& memory, unsigned max_workers)
        : memory_{memory}, found_(max_workers) {}

    /// Lists the unmarked objects that owe a destructor in the regions that `wanted` accepts, and
    /// returns their size. The workers also give them to `offer`, in batches, to be marked later
    /// with all that they reach.
    std::size_t find_dead(WorkerPool& workers, const RegionFilter& wanted, const Offer& offer);

    /// Lists them all, dead or alive, and returns whether there was any.
    bool find_all();

    /// Hands over what was listed.
    void move_to(FinalizerQueue& queue) { queue.add(found_); }

private:
    struct alignas(cache_line_bytes) Findings : FinalizerBatch {};

    /// Lists the objects that owe a destructor and for which `takes(Object)` holds.
    template <class Takes>
    void search(std::size_t region, FinalizerBatch& found, Takes takes);

    HeapMemory& memory_;
    std::vector<Findings> found_; ///< by worker
};

} // namespace tenure::detail
