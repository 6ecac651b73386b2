#pragma once

#include "collectors/concurrent/cycles.hpp"

namespace tenure::detail {

/// Grants memory while cycles run beside the program. As it runs short, threads are first slowed
/// down by helping the cycle, and then stalled.
class ConcurrentAllocator final : public Allocator {
public:
    /// What the program leaves free for relocation. Relocation can do without it, by compacting in
    /// place, but is much faster with a few free regions.
    static std::size_t relocation_reserve(const Config& config);

    ConcurrentAllocator(ColouredHeap& heap, Cycles& cycles, CycleDemand& demand, MemoryWaits& waits)
        : heap_{heap}, core_{heap.core}, regions_{heap.memory.regions}, cycles_{cycles},
          demand_{demand}, waits_{waits} {}

    Space& space_for(HeapThread& thread, RegionKind kind) override;
    Span take(Space& space, std::size_t least, std::size_t wanted) override;
    Object take_humongous(HeapThread& thread, std::size_t bytes) override;
    [[nodiscard]] std::size_t eden_bytes() const override { return demand_.ceiling_bytes() / 4; }
    void pace(std::size_t bytes) override;

    /// As CollectorPolicy::make_room().
    Outcome stall(const Request& request);

private:
    [[nodiscard]] bool is_tight() const {
        return regions_.taken_bytes() >= demand_.pacing_start_bytes();
    }
    [[nodiscard]] Duration delay_for(std::size_t bytes, Instant now);
    [[nodiscard]] std::size_t kept_free() const { return reserve_bytes_ + claimed_bytes_; }
    void restore_reserve_if_ample();
    [[nodiscard]] bool has_room(const Request& request, std::size_t reserve);
    [[nodiscard]] Outcome wait_for_room(const Request& request);
    [[nodiscard]] bool collect_for(const Request& request);

    ColouredHeap& heap_;
    HeapCore& core_;
    Regions& regions_;
    Cycles& cycles_;
    CycleDemand& demand_;
    MemoryWaits& waits_;
    const std::size_t full_reserve_bytes_ = relocation_reserve(core_.config);

    /// 0 from when nothing else would satisfy a request, until memory is ample again.
    std::atomic<std::size_t> reserve_bytes_{full_reserve_bytes_};

    /// Kept free for a humongous request while its thread collects, or small ones would starve it.
    std::atomic<std::size_t> claimed_bytes_{0};

    /// When the last paced thread was, or will be, let go on. A race costs one delay its accuracy.
    std::atomic<Instant> paced_until_{Instant{}};
};

} // namespace tenure::detail
