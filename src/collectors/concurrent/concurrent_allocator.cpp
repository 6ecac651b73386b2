#include "collectors/concurrent/concurrent_allocator.hpp"

#include "os/rules.hpp"
#include "spaces/waste.hpp"
#include "threads/attachments.hpp"

namespace tenure::detail {

std::size_t ConcurrentAllocator::relocation_reserve(const Config& config) {
    const std::size_t wanted = (2 + 2 * std::size_t{config.conc_gc_threads}) * config.region_bytes;
    return std::min(wanted, align_down(config.max_heap_bytes / 16, config.region_bytes));
}

Space& ConcurrentAllocator::space_for(HeapThread& thread, RegionKind kind) {
    const Epochs view{thread.masks};
    if (!is_young(kind)) {
        return heap_.fixed[view.parity(colour::old_mark)];
    }
    return (is_movable(kind) ? heap_.edens : heap_.nurseries)[view.parity(colour::young_mark)];
}

void ConcurrentAllocator::restore_reserve_if_ample() {
    const std::size_t ample =
        full_reserve_bytes_ + std::max(full_reserve_bytes_, regions_.max_bytes() / 8);
    if (reserve_bytes_ != full_reserve_bytes_ && regions_.free_bytes() >= ample) {
        reserve_bytes_ = full_reserve_bytes_;
    }
}

Span ConcurrentAllocator::take(Space& space, std::size_t least, std::size_t wanted) {
    restore_reserve_if_ample();
    // pace() delays a thread only briefly for each buffer, so large ones would outrun it.
    if (is_tight()) {
        wanted = std::min(wanted, std::max(least, 256 * kib));
    }
    const Span taken = space.take(least, wanted, kept_free());
    demand_.after_taking(space.kind() == RegionKind::nursery ? taken.size() : 0);
    return taken;
}

Object ConcurrentAllocator::take_humongous(HeapThread& thread, std::size_t bytes) {
    const std::uint32_t birth =
        heap_.humongous_births[Epochs{thread.masks}.parity(colour::old_mark)];
    const Object object = regions_.take_humongous(bytes, birth, kept_free());
    demand_.after_taking(0);
    thread.unpaced_bytes += object ? bytes : 0;
    return object;
}

Duration ConcurrentAllocator::delay_for(std::size_t bytes, Instant now) {
    const std::size_t taken = regions_.taken_bytes();
    const bool young_is_due = demand_.young_runs() || demand_.is_young_wanted();
    // Only an old cycle frees humongous objects, and the ceiling rises with them until it does.
    if (bytes > std::max(regions_.humongous_bytes(), core_.config.tlab_size) &&
        (young_is_due || cycles_.major_runs()) && taken > demand_.largest_goal_bytes()) {
        return Pacing::longest_delay;
    }
    if (!young_is_due || !is_tight()) {
        return {};
    }
    const std::size_t limit =
        std::min(demand_.ceiling_bytes(), regions_.max_bytes() - reserve_bytes_);
    // The time that the program has taken by itself since then counts towards it.
    const Instant due =
        paced_until_.load() + demand_.pacing().time_for(bytes, minus_or_zero(limit, taken), now);
    const Duration delay = std::clamp<Duration>(due - now, {}, Pacing::longest_delay);
    paced_until_ = now + delay;
    return delay;
}

void ConcurrentAllocator::pace(std::size_t bytes) {
    Instant now = Clock::now();
    const Instant deadline = now + delay_for(bytes, now);
    if (deadline == now) {
        return;
    }
    const Suspension suspension;
    const std::uint64_t cycles_ended = demand_.young_ended_count();
    if (heap_.assists.help_until(deadline)) {
        const Instant start = std::exchange(now, Clock::now());
        core_.recorder.count_delay(Activity::allocation_assist, now - start);
    }
    if (const MemoryWaits::Waiter waiter{waits_};
        now < deadline && demand_.young_ended_count() == cycles_ended) {
        waiter.wait_at_most(deadline - now);
        core_.recorder.count_delay(Activity::allocation_pacing, Clock::now() - now);
    }
}

bool ConcurrentAllocator::has_room(const Request& request, std::size_t reserve) {
    if (request.kind == RegionKind::humongous) {
        return regions_.fits_humongous(request.bytes, reserve);
    }
    if (request.kind == RegionKind::nursery &&
        heap_.current_nursery().can_take(request.bytes, reserve)) {
        return true;
    }
    Space& space = request.kind == RegionKind::eden ? heap_.current_eden() : heap_.current_fixed();
    return space.can_take(request.bytes, reserve);
}

Outcome ConcurrentAllocator::stall(const Request& request) {
    if (has_room(request, kept_free())) {
        return Outcome::try_again;
    }
    Recorder& recorder = core_.recorder;
    const Recorder::Mark start = recorder.mark();
    ++waits_.stalled;
    const Outcome outcome = wait_for_room(request);
    --waits_.stalled;
    const HeapEvent stall =
        recorder.event(Event::Kind::stall, 0, Activity::allocation_stall, Cause::none, start);
    recorder.count_stall(stall.duration);
    recorder.publish(stall);
    return outcome;
}

// The thread waits for a whole young cycle, then for any old one, and then collects the heap
// itself.
Outcome ConcurrentAllocator::wait_for_room(const Request& request) {
    const std::uint64_t next_young = demand_.young_begun_count() + 1;
    for (MemoryWaits::Waiter waiter{waits_}; !has_room(request, kept_free()); waiter.wait()) {
        if (demand_.young_ended_count() >= next_young && heap_.old.lock.try_lock()) {
            const bool is_full = !collect_for(request);
            heap_.old.lock.unlock();
            waits_.wake(); // this thread too, so its next wait() returns at once
            if (is_full) {
                return Outcome::heap_full;
            }
        } else if (demand_.young_begun_count() < next_young) {
            demand_.want_young();
        }
    }
    return Outcome::try_again;
}

// Returns false if the heap is full: two complete collections made no room, not even with the
// reserve, and no other thread got the memory instead.
bool ConcurrentAllocator::collect_for(const Request& request) {
    TENURE_HOLDS(heap_.old.lock);
    const bool humongous = request.kind == RegionKind::humongous;
    const std::uint64_t allocated = core_.recorder.allocated_bytes();
    bool room = false;
    for (int attempt = 0; attempt < 2 && !room; ++attempt) {
        claimed_bytes_ = humongous ? regions_.run_bytes(request.bytes) : 0;
        const bool never_moves = !humongous && !is_movable(request.kind);
        cycles_.run_complete_major(Cause::allocation_stall, true, never_moves && attempt != 0);
        if (!has_room(request, reserve_bytes_)) {
            const std::lock_guard young{heap_.young.lock};
            release_all_waste(regions_,
                              {&heap_.current_eden(), &heap_.survivor_space, &heap_.old_space,
                               &heap_.current_nursery(), &heap_.current_fixed()});
        }
        room = has_room(request, reserve_bytes_);
        claimed_bytes_ = 0;
    }
    if (!room && has_room(request, 0)) {
        reserve_bytes_ = 0;
        return true;
    }
    return room ||
           (!humongous && core_.recorder.allocated_bytes() >= allocated + regions_.region_bytes());
}

} // namespace tenure::detail
