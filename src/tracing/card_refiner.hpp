#pragma once

#include "os/callback.hpp"
#include "spaces/heap_memory.hpp"
#include "threads/threads.hpp"
#include "threads/worker_pool.hpp"
#include "tracing/interrupt.hpp"

namespace tenure::detail {

/// Takes slots out of the card table while the program runs, so that a pause finds fewer.
///
/// 1. Start a new table, and arm the full one's slots that do not point to young objects.
/// 2. Handshake. A store that had passed its check before the arming has now erased it again.
/// 3. A slot that is still armed is settled: its next store will be remembered. The others go to
///    the new table.
///
/// The caller excludes pauses during each call.
class CardRefiner {
public:
    using Settled = Callback<void(Slot slot, Address target)>;

    CardRefiner(HeapMemory& memory, Threads& threads) : memory_{memory}, threads_{threads} {}

    void start();

    /// Calls `settled` for each settled slot that is not null, from any of the workers. Returns
    /// false if it was interrupted.
    bool run(WorkerPool& workers, const Interrupt& interrupt, const Settled& settled);

    /// In a pause: ends the pass, and puts the rest of its slots into the current table.
    void abandon(WorkerPool& workers);

    /// How many slots the last pass could not settle.
    [[nodiscard]] std::size_t kept_count() const { return kept_; }

private:
    void arm(std::size_t region);
    void settle(std::size_t region, const Settled& settled);
    [[nodiscard]] bool points_to_young(ColouredWord word) const;

    HeapMemory& memory_;
    Threads& threads_;
    CardTable* full_ = nullptr;
    bool armed_ = false;
    std::size_t region_count_ = 0; ///< no region from here on has a slot in the full table
    WorkCounter next_region_;
    std::atomic<std::size_t> kept_{0};
};

} // namespace tenure::detail
