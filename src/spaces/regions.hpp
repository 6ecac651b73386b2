#pragma once

#include "config/config.hpp"
#include "object/object.hpp"
#include "os/futex.hpp"
#include "os/memory.hpp"
#include "os/relaxed.hpp"
#include "threads/fork_plan.hpp"

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

namespace tenure::detail {

enum class RegionKind : std::uint8_t {
    free,
    eden,
    survivor,
    old,
    fixed, ///< old, and its objects never move
    humongous,
    humongous_tail,
};

inline bool is_young(RegionKind kind) {
    return kind == RegionKind::eden || kind == RegionKind::survivor;
}

inline bool is_old(RegionKind kind) { return kind >= RegionKind::old; }

/// Whether it is tiled with objects and fillers, apart from buffers that threads are filling.
inline bool is_walkable(RegionKind kind) {
    return kind != RegionKind::free && kind < RegionKind::humongous;
}

/// A humongous object starts this far into its first region, which honours any alignment.
inline constexpr std::size_t humongous_offset = max_alignment - word_bytes;

struct Region {
    Span span;
    std::atomic<std::size_t> used{0}; ///< in objects and buffers; a humongous object's whole size
    /// The marking epoch in which it was taken. A concurrent marking ignores newer regions.
    std::atomic<std::uint32_t> birth{0};
    std::uint32_t head = 0; ///< of a humongous run: the index of its first region
    std::uint32_t run = 1;  ///< in the first region: the length of the run
    bool committed = false; ///< guarded by the lock
    bool zeroed = true;     ///< when it was taken
};

/// The heap's address range, cut into equal regions. It is twice -Xmx if a cage allows, so that
/// scattered regions seldom stand in the way of a humongous object; no more than -Xmx is ever in
/// use or committed.
class Regions {
public:
    /// `on_release` is told of memory that goes back to the system, with the lock held.
    Regions(const Config& config, std::function<void(Span)> on_release);

    [[nodiscard]] Span span() const { return span_; }
    [[nodiscard]] std::size_t region_bytes() const { return std::size_t{1} << shift_; }
    [[nodiscard]] unsigned shift() const { return shift_; }
    [[nodiscard]] std::size_t humongous_bytes() const { return region_bytes() / 2; }
    [[nodiscard]] std::size_t count() const { return regions_.size(); }
    /// No region from this index on has ever been used.
    [[nodiscard]] std::size_t high_water() const { return high_water_; }
    [[nodiscard]] Span touched() const {
        return {span_.start, span_.start + (high_water_ << shift_)};
    }

    [[nodiscard]] std::size_t index_of(Address address) const {
        return (address - span_.start) >> shift_;
    }
    Region& operator[](std::size_t index) { return regions_[index]; }
    Region& at(Address address) { return regions_[index_of(address)]; }

    // Acquire pairs with the release in set_kind(), which publishes the region's other fields.
    [[nodiscard]] RegionKind kind(std::size_t index) const {
        return kinds_[index].load(std::memory_order_acquire);
    }
    [[nodiscard]] RegionKind kind_at(Address address) const { return kind(index_of(address)); }
    void set_kind(std::size_t index, RegionKind kind) {
        kinds_[index].store(kind, std::memory_order_release);
    }

    [[nodiscard]] Object humongous_object(std::size_t index) const {
        return Object::starting_at(regions_[regions_[index].head].span.start + humongous_offset);
    }

    /// Takes one region, if that leaves at least `reserve` bytes free.
    Region* take(RegionKind kind, std::uint32_t birth, std::size_t reserve = 0);

    /// Takes a run of regions for an object of `bytes`, and starts it with a blank header.
    Object take_humongous(std::size_t bytes, std::uint32_t birth, std::size_t reserve = 0);
    [[nodiscard]] bool fits_humongous(std::size_t bytes);
    [[nodiscard]] std::size_t run_bytes(std::size_t object_bytes) const {
        return align_up(humongous_offset + object_bytes, region_bytes());
    }

    /// Frees a region, or the humongous run that it starts. Its side tables are clear.
    void free(std::size_t index);

    /// Gives free regions back to the system until `bytes` are committed or none is left.
    void uncommit_down_to(std::size_t bytes);

    void prepare_fork(ForkPlan& plan) {
        plan.hold(release_lock_);
        plan.hold(lock_);
    }

    /// For the Pager: faults in the next region that growth would take, if one is due.
    bool fault_in_next();

    /// Changes, and is woken, when some are.
    os::FutexWord growth_signal{0};
    std::atomic<int> growing_processor{-1}; ///< where the thread that changed it ran

    [[nodiscard]] std::size_t max_bytes() const { return limit_ << shift_; }
    [[nodiscard]] std::size_t taken_bytes() const { return taken_ << shift_; }
    [[nodiscard]] std::size_t free_bytes() const { return max_bytes() - taken_bytes(); }
    [[nodiscard]] std::size_t committed_bytes() const { return committed_ << shift_; }

    struct Usage {
        std::size_t young = 0;
        std::size_t old = 0;
        std::size_t survivor = 0;  ///< part of `young`
        std::size_t old_taken = 0; ///< the whole size of the old regions
        std::size_t humongous_taken = 0;
        [[nodiscard]] std::size_t total() const { return young + old; }
    };
    [[nodiscard]] Usage usage() const;

private:
    // The caller of these holds the lock.
    [[nodiscard]] std::size_t find_run(std::size_t length) const;
    void occupy(std::size_t index, std::uint32_t birth);
    void commit(Region& region);
    [[nodiscard]] bool plan_faults(std::size_t taken_index);
    bool uncommit_some(std::size_t at_most);

    const unsigned shift_;
    const std::size_t limit_;
    const std::size_t min_bytes_;
    const bool pre_touch_;
    const std::function<void(Span)> on_release_;
    os::Mapping mapping_;
    const Span span_;
    std::vector<Region> regions_;
    std::vector<std::atomic<RegionKind>> kinds_;

    std::mutex release_lock_; ///< keeps memory from being faulted in as it is given back; first
    std::mutex lock_;
    std::size_t fault_next_ = 0; ///< the regions from here to `fault_end_` are due
    std::size_t fault_end_ = 0;
    std::size_t search_from_ = 0; ///< no committed region below it is free
    std::atomic<std::size_t> high_water_{0};
    std::atomic<std::size_t> taken_{0};
    std::atomic<std::size_t> committed_{0};
};

} // namespace tenure::detail
