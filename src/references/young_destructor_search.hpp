#pragma once

#include "references/finalizer_queue.hpp"
#include "spaces/heap_memory.hpp"
#include "threads/worker_pool.hpp"

#include <vector>

namespace tenure::detail {

/// Finds the objects in the nursery that have died and owe a destructor.
///
/// Most of the nursery may be such objects, and each must stay whole for its destructor, with all
/// that it refers to. Tracing them one by one would cost more than making them did. So one pass in
/// address order marks them, and a second reads their slots, most of which then lead to a marked
/// object and end there.
class YoungDestructorSearch {
public:
    YoungDestructorSearch(HeapMemory& memory, unsigned max_workers)
        : memory_{memory}, found_(max_workers) {}

    /// The first pass, over the nursery's regions that were taken before the epoch `before`.
    /// Nothing else marks in those meanwhile. Returns whether it found any object.
    ///
    /// Unless it `takes` them, the objects go on owing their destructors, for an old collection.
    bool mark_dead(WorkerPool& workers, std::uint32_t before, bool takes);

    /// The second pass. Each worker calls it until it returns false, and it calls `scan(Object)`
    /// for some of those objects.
    template <class Scan>
    bool scan_some(Scan&& scan) {
        constexpr std::size_t step = 2048;
        constexpr std::size_t look_ahead = 16;
        std::size_t piece = next_piece_.claim();
        for (const Findings& found : found_) {
            for (const DestructorList* const list : {&found.objects, &found.arrays}) {
                const std::size_t size = list->size();
                if (const std::size_t pieces = (size + step - 1) / step; piece >= pieces) {
                    piece -= pieces;
                    continue;
                }
                const FinalizerTask* const tasks = list->begin();
                for (std::size_t i = piece * step; i < std::min(size, (piece + 1) * step); ++i) {
                    if (i + look_ahead < size) {
                        __builtin_prefetch(pointer_to(tasks[i + look_ahead].object().start()));
                    }
                    scan(tasks[i].object());
                }
                return true;
            }
        }
        return false;
    }

    /// Hands over what was taken, once all that it reaches is marked.
    void move_to(FinalizerQueue& queue);

private:
    struct alignas(cache_line_bytes) Findings : FinalizerBatch {};

    void search(std::size_t region, FinalizerBatch& found);

    HeapMemory& memory_;
    std::vector<Findings> found_; ///< by worker
    WorkCounter next_piece_;
    bool takes_ = true;
};

} // namespace tenure::detail
