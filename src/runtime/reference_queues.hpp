#pragma once

#include "references/cell_outbox.hpp"
#include "references/stripe_lock.hpp"

#include <tenure/reference.hpp>

#include <array>

namespace tenure::detail {

/// Keeps the linked lists of a heap's ReferenceQueues. A queue may move, so its lock is here: one
/// of many, which it is given when it is made. The caller is a running mutator.
class ReferenceQueues {
public:
    explicit ReferenceQueues(CellOutbox& pending) : pending_{pending} {}

    [[nodiscard]] std::size_t choose_lock() { return queues_made_++ % locks_.size(); }

    /// Adds the references that collections have cleared to their queues.
    void deliver();

    // Both deliver first, so they see all that a finished collection has cleared.

    /// Returns false if `reference` has no queue, or was added before.
    bool append(Reference& reference);
    Reference* take_first(ReferenceQueue& queue);

    /// The caller is not a running mutator.
    void prepare_fork(ForkPlan& plan);

private:
    struct alignas(cache_line_bytes) Lock : StripeLock {};

    bool link(Reference& reference);

    CellOutbox& pending_;
    /// Taken before a queue's lock, and only while a collection has left something to deliver.
    StripeLock delivery_;
    std::atomic<bool> delivering_{false};
    std::atomic<std::size_t> queues_made_{0};
    std::array<Lock, 32> locks_;
};

} // namespace tenure::detail
