#pragma once

#include "os/futex.hpp"
#include "spaces/cell_table.hpp"
#include "threads/fork_plan.hpp"

namespace tenure::detail {

/// Cells that a collection hands to the program's side. Whoever takes one cannot be stopped.
class CellOutbox {
public:
    explicit CellOutbox(os::FutexWord& signal) : signal_{signal} {}

    void add(std::span<Cell* const> cells) {
        if (!cells.empty()) {
            {
                const std::lock_guard lock{lock_};
                cells_.append(cells);
            }
            ++signal_;
            os::wake_all(signal_);
        }
    }

    [[nodiscard]] std::size_t size() {
        const std::lock_guard lock{lock_};
        return cells_.size();
    }

    /// Returns null if it is empty.
    Cell* take() {
        const std::lock_guard lock{lock_};
        if (cells_.size() != 1) {
            return cells_.empty() ? nullptr : cells_.pop_back();
        }
        Cell* const last = cells_[0];
        cells_.reset();
        return last;
    }

    void prepare_fork(ForkPlan& plan) { plan.hold(lock_); }

private:
    os::FutexWord& signal_;
    std::mutex lock_;
    MappedVector<Cell*> cells_;
};

/// Where collections leave work for the thread that serves references, and for ReferenceQueues.
struct CellOutboxes {
    os::FutexWord signal{0}; ///< changes, and is woken, after every addition
    CellOutbox references{signal};
    CellOutbox strings{signal};
    std::atomic<std::uint64_t> entry_clearings{0}; ///< changes after WeakMap entries have died
};

} // namespace tenure::detail
