#pragma once

#include "os/futex.hpp"
#include "references/cell_table.hpp"
#include "threads/fork_plan.hpp"

namespace tenure::detail {

/// Cells that a collection hands to mutators for further work. A pause takes the lock, so a mutator
/// takes it only while it cannot be stopped.
class CellOutbox {
public:
    explicit CellOutbox(os::FutexWord& signal) : signal_{signal} {}

    void add(std::span<Cell* const> cells) {
        if (!cells.empty()) {
            {
                const std::lock_guard lock{lock_};
                cells_.append(cells);
                size_ = cells_.size();
            }
            ++signal_;
            os::wake_all(signal_);
        }
    }

    [[nodiscard]] std::size_t size() const { return size_; }

    /// Moves cells to the front of `taken`, and returns those. None if it is empty.
    std::span<Cell*> take(std::span<Cell*> taken) {
        const std::lock_guard lock{lock_};
        taken = taken.first(std::min(taken.size(), cells_.size()));
        for (Cell*& cell : taken) {
            cell = cells_.pop_back();
        }
        size_ = cells_.size();
        if (cells_.empty() && !taken.empty()) {
            cells_.reset();
        }
        return taken;
    }

    void prepare_fork(ForkPlan& plan) { plan.hold(lock_); }

private:
    os::FutexWord& signal_;
    std::mutex lock_;
    MappedVector<Cell*> cells_;
    std::atomic<std::size_t> size_{0};
};

/// Where collections leave work for ReferenceQueues, string deduplication and WeakMaps.
struct CellOutboxes {
    os::FutexWord signal{0};       ///< the futex for both outboxes, bumped after every addition
    CellOutbox references{signal}; ///< pending: to be added to their queues
    CellOutbox strings{signal};    ///< old enough to be deduplicated
    std::atomic<std::uint64_t> entry_clearings{0}; ///< changes after WeakMap entries have died
};

} // namespace tenure::detail
