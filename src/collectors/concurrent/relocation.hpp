#pragma once

#include "collectors/concurrent/memory_waits.hpp"
#include "collectors/concurrent/phase_changes.hpp"
#include "collectors/concurrent/survival.hpp"

namespace tenure::detail {

/// Phases 4 and 5 of concurrent_collector.hpp, for both generations. Each function follows that
/// generation's marking, under its lock.
class ConcurrentRelocation {
public:
    ConcurrentRelocation(ColouredHeap& heap, PhaseChanges& changes, MemoryWaits& waits)
        : heap_{heap}, core_{heap.core}, memory_{heap.memory}, changes_{changes}, waits_{waits} {}

    void relocate_young(const Cycle& cycle);

    /// It takes the young lock for its flip. Returns the size of what the marking found.
    std::size_t relocate_old(const Cycle& cycle);

    [[nodiscard]] bool expects_lasting_eden() const {
        return survival_.expects_eden_to_last(memory_.regions.taken_bytes());
    }

private:
    /// One generation's marked regions, sorted by its workers into those to evacuate and the rest.
    class Selection {
    public:
        void clear();
        void evacuate(RelocationSet::Candidate candidate);
        void keep(std::size_t region);

        /// Sparsest first: those free the most memory for the least copying.
        std::span<const RelocationSet::Candidate> ranked();
        [[nodiscard]] std::span<const std::size_t> staying() const { return staying_; }

    private:
        std::mutex lock_;
        MappedVector<RelocationSet::Candidate> candidates_;
        MappedVector<std::size_t> staying_; ///< these are swept
    };

    void select_young(const Cycle& cycle, std::size_t region, const MarkBitmap::Census& live);
    void select_old(const Cycle& cycle, std::size_t region, SurvivalForecast::Tally& found);
    [[nodiscard]] bool is_sparse(const Cycle& cycle, std::size_t region,
                                 std::size_t live_bytes) const;
    [[nodiscard]] bool is_due_for_captured(const Cycle& cycle, std::size_t region,
                                           std::size_t live_bytes);
    [[nodiscard]] bool gives_room_to_fixed(std::size_t region);
    void flip(const Cycle& cycle, Generation& generation);
    template <class Task>
    void share_young(const Task& task);
    void evacuate_young();
    void sweep_young(std::size_t region, BarrierBuffers& buffers);
    void evacuate_old();

    ColouredHeap& heap_;
    HeapCore& core_;
    HeapMemory& memory_;
    PhaseChanges& changes_;
    MemoryWaits& waits_;
    Selection young_regions_;
    Selection old_regions_;
    std::atomic<std::size_t> given_to_fixed_{0}; ///< regions, in this cycle
    SurvivalForecast survival_;
};

} // namespace tenure::detail
