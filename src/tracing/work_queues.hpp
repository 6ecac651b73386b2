#pragma once

#include "os/futex.hpp"
#include "os/mapped_vector.hpp"
#include "os/relaxed.hpp"
#include "os/work_probe.hpp"
#include "tracing/interrupt.hpp"

#include <array>
#include <vector>

namespace tenure::detail {

/// Work stealing with private stacks. Pushing and popping need no atomics: while some worker is
/// idle, a busy one moves part of its oldest work to a box from which any worker may steal.
class WorkQueues {
public:
    using Stack = MappedVector<Address>;

    explicit WorkQueues(unsigned workers) : queues_(workers) {}

    Stack& stack(unsigned worker) { return queues_[worker].stack; }

    /// A worker calls it before it claims any work.
    void enter() { ++active_; }

    /// For one that is interrupted while it has work. That stays on its stack until regroup().
    void leave() { --active_; }

    void share_if_wanted(unsigned worker, const Stack& own) {
        if constexpr (probes_work) {
            // Whenever it has work to spare, a worker would share if another were idle. Reading
            // the probe's clock each time would cost far more than the work.
            if (thread_local unsigned chances = 0; own.size() > 1 && ++chances % 2048 == 0) {
                probe<&WorkProbe::end_piece>();
            }
        }
        if (load_relaxed(idle_) != 0 && own.size() > 1) [[unlikely]] {
            share(queues_[worker]);
        }
    }

    /// For a worker with nothing left to do or claim. Refills its stack, or returns false when all
    /// work is done or it is interrupted.
    bool steal(unsigned worker, const Interrupt& interrupt);

    /// After the workers have returned: moves any work that they left to the first stack, and gives
    /// back the memory of the empty ones.
    void regroup();

private:
    static constexpr std::uint32_t box_capacity = 256;
    static constexpr std::uint32_t being_emptied = ~std::uint32_t{0};

    struct alignas(cache_line_bytes) Queue {
        Stack stack;
        alignas(cache_line_bytes) std::atomic<std::uint32_t> boxed{0};
        std::array<Address, box_capacity> box{};
    };

    void share(Queue& own);
    bool try_steal(unsigned worker);

    std::vector<Queue> queues_;
    alignas(cache_line_bytes) unsigned idle_ = 0; ///< only a hint, so read relaxed
    /// Workers that hold work, plus boxes that do. Zero ends the task.
    alignas(cache_line_bytes) std::atomic<unsigned> active_{0};
};

} // namespace tenure::detail
