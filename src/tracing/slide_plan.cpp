#include "tracing/slide_plan.hpp"

#include "os/rules.hpp"

#include <algorithm>

namespace tenure::detail {
namespace {

Address first_object_in(Address block, std::uint64_t starts) {
    return block + static_cast<unsigned>(std::countr_zero(starts)) * word_bytes;
}

const Object* first_pin_from(const ObjectList& pinned, Address address) {
    return std::lower_bound(pinned.begin(), pinned.end(), Object{address});
}

} // namespace

SlidePlan::SlidePlan(HeapMemory& memory)
    : memory_{memory}, bases_{memory.regions.span(), "the compaction table"},
      slides_(memory.regions.count()) {}

Address SlidePlan::end_of(Address object) const {
    return memory_.marks.find(object, memory_.regions.at(object).span.end, false);
}

void SlidePlan::build(WorkerPool& workers, std::span<const std::size_t> regions,
                      const ObjectList& pinned) {
    for (const std::size_t region : regions) {
        Step step{.region = region};
        find_obstacles(step, pinned);
        steps_.push_back(step);
        slides_[region] = 1;
    }
    workers.for_each_index(steps_.size(), [&](std::size_t step) { measure(steps_[step], pinned); });

    next_obstacle_ = 0;
    enter_step(0);
    for (Step& step : steps_) {
        route(step);
    }
    while (destination_ < steps_.size()) {
        skip_to_next_free();
    }
    workers.for_each_index(steps_.size(), [&](std::size_t step) { write_bases(steps_[step]); });
}

void SlidePlan::find_obstacles(Step& step, const ObjectList& pinned) {
    const Span span = span_of(step);
    step.obstacles.first = obstacles_.size();
    for (const Object* pin = first_pin_from(pinned, span.start);
         pin != pinned.end() && pin->address() < span.end;) {
        const Address block = align_down(pin->address(), block_bytes);
        const std::uint64_t starts = memory_.marks.run_starts(block, memory_.marks.block(block));
        for_each_bit(starts, block, [&](Address object) {
            const Span extent{object - word_bytes, end_of(object)};
            obstacles_.push_back(extent);
            step.used += extent.size();
        });
        pin = first_pin_from(pinned, block + block_bytes);
    }
    step.obstacles.end = obstacles_.size();
}

void SlidePlan::measure(Step& step, const ObjectList& pinned) {
    const Span span = span_of(step);
    memory_.starts.clear(span);
    step.first_block = align_down(memory_.marks.find(span.start, span.end, true), block_bytes);
    const Object* pin = first_pin_from(pinned, span.start);
    std::size_t bytes = 0;
    for (Address block = step.first_block; block < span.end; block += block_bytes) {
        bases_[block] = bytes;
        const std::uint64_t bits = memory_.marks.block(block);
        const std::uint64_t starts = memory_.marks.run_starts(block, bits);
        if (starts == 0) {
            continue;
        }
        while (pin != pinned.end() && pin->address() < block) {
            ++pin;
        }
        const Address block_end = block + block_bytes;
        if (pin != pinned.end() && pin->address() < block_end) {
            continue;
        }
        // Marked words, a header for each object, and what the last one has in later blocks.
        const int words = std::popcount(bits >> std::countr_zero(starts)) + std::popcount(starts);
        bytes += static_cast<unsigned>(words) * word_bytes;
        bytes += bits >> 63 != 0 ? end_of(block_end - word_bytes) - block_end : 0;
    }
    step.moving_bytes = bytes;
}

// The block of the first group that ends more than `bytes` into the region's moving groups.
Address SlidePlan::first_block_beyond(const Step& step, std::size_t bytes) const {
    const Address* const first = &bases_[step.first_block];
    const Address* const end = &bases_[span_of(step).end];
    const Address* const after = std::upper_bound(first, end, bytes);
    return step.first_block + static_cast<std::size_t>(after - first - 1) * block_bytes;
}

// A group always fits where it is, so the cursor never passes it, and objects only move down.
void SlidePlan::route(Step& step) {
    step.moves.first = moves_.size();
    for (std::size_t routed = 0; routed < step.moving_bytes;) {
        const std::size_t reach = routed + (end_of_free() - cursor_);
        const bool all_fit = step.moving_bytes <= reach;
        const Address end_block = all_fit ? span_of(step).end : first_block_beyond(step, reach);
        const std::size_t bytes = (all_fit ? step.moving_bytes : bases_[end_block]) - routed;
        if (bytes != 0) {
            TENURE_RULE(steps_[destination_].region <= step.region, "objects slide down");
            step.destinations = {routed == 0 ? destination_ : step.destinations.first,
                                 destination_ + 1};
            moves_.push_back({end_block, routed, {cursor_, cursor_ + bytes}});
            steps_[destination_].filled = true;
            steps_[destination_].used += bytes;
            cursor_ += bytes;
            routed += bytes;
        }
        if (!all_fit) {
            skip_to_next_free();
        }
    }
    step.moves.end = moves_.size();
}

Address SlidePlan::end_of_free() const {
    const Step& step = steps_[destination_];
    return next_obstacle_ < step.obstacles.end ? obstacles_[next_obstacle_].start
                                               : span_of(step).end;
}

void SlidePlan::skip_to_next_free() {
    Step& step = steps_[destination_];
    if (const Span gap{cursor_, end_of_free()}; !gap.empty()) {
        gaps_.push_back(gap);
    }
    step.gaps.end = gaps_.size();
    if (next_obstacle_ < step.obstacles.end) {
        cursor_ = obstacles_[next_obstacle_++].end;
    } else {
        enter_step(destination_ + 1);
    }
}

void SlidePlan::enter_step(std::size_t step) {
    destination_ = step;
    if (step < steps_.size()) {
        cursor_ = span_of(steps_[step]).start;
        steps_[step].gaps.first = gaps_.size();
    }
}

void SlidePlan::write_bases(const Step& step) {
    const Address end = span_of(step).end;
    const Move* move = moves_of(step).data();
    for (Address block = step.first_block; block < end; block += block_bytes) {
        const std::size_t before = std::exchange(bases_[block], 0);
        const Address next = block + block_bytes;
        if (before == (next < end ? bases_[next] : step.moving_bytes)) {
            continue; // no group begins here, or it stays
        }
        while (block >= move->end_block) {
            ++move;
        }
        const Address start = move->to.start + (before - move->bytes_before);
        const Address first =
            first_object_in(block, memory_.marks.run_starts(block, memory_.marks.block(block)));
        bases_[block] = start + word_bytes - weight_before(first);
        memory_.starts.note(start);
    }
}

void SlidePlan::finish(WorkerPool& workers) {
    for (const Step& step : steps_) {
        slides_[step.region] = 0;
    }
    // Large pieces, because each is a system call.
    constexpr std::size_t piece_bytes = 256 * mib;
    const Span heap = memory_.regions.span();
    const std::size_t pieces =
        align_up(memory_.regions.touched().size(), piece_bytes) / piece_bytes;
    workers.for_each_index(pieces, [&](std::size_t piece) {
        const Address start = heap.start + piece * piece_bytes;
        bases_.release({start, std::min(heap.end, start + piece_bytes)});
    });
    steps_.reset();
    moves_.reset();
    obstacles_.reset();
    gaps_.reset();
}

} // namespace tenure::detail
