#pragma once

#include "collectors/generational/generational_collector.hpp"
#include "collectors/parallel/pause_choice.hpp"

namespace tenure::detail {

/// Parallel, and Serial, which is the same with one worker and fixed sizes. Nothing is concurrent.
///
/// 1. When eden is full, a young pause copies its survivors.
/// 2. When the old generation would pass its limit, or a young pause runs out of room, a full pause
///    compacts the heap.
/// 3. Adaptive sizing leaves the young pauses out while full ones alone cost less.
class ParallelCollector final : public GenerationalCollector {
public:
    ParallelCollector(HeapCore& heap);

private:
    void collect_for(Pause& pause, const Request& request, std::string_view cause) override;
    void plan_next() override;
    void admit(const Request& request) override;
    [[nodiscard]] std::size_t capacity() const override { return sizes_.capacity(old_bytes_); }

    [[nodiscard]] std::size_t room_without_copies() const;

    const bool may_skip_young_ = sizes_.is_young_free() && !config.max_gc_pause_millis;
    PauseChoice choice_;
    bool next_is_full_ = false;
};

} // namespace tenure::detail
