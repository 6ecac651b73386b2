#include "tracing/slide_plan.hpp"

namespace tenure::detail {

SlidePlan::SlidePlan(HeapMemory& memory)
    : memory_{memory}, bases_{memory.regions.span(), "the compaction table"},
      slides_(memory.regions.count()) {}

Address SlidePlan::end_of(Address object) const {
    return memory_.marks.find(object, memory_.regions.at(object).span.end, false);
}

void SlidePlan::enter_step(std::size_t step) {
    destination_ = step;
    if (step < steps_.size()) {
        cursor_ = memory_.regions[steps_[step].region].span.start;
    }
}

void SlidePlan::build(std::span<const std::size_t> regions, const ObjectList& pinned) {
    for (const std::size_t region : regions) {
        steps_.push_back({.region = region});
        slides_[region] = 1;
        memory_.starts.clear(memory_.regions[region].span);
    }
    next_obstacle_ = 0;
    enter_step(0);

    const Object* pin = pinned.begin();
    for (source_ = 0; source_ < steps_.size(); ++source_) {
        steps_[source_].first_destination = destination_;
        const Span span = memory_.regions[steps_[source_].region].span;
        for (Address block = span.start; block < span.end; block += block_bytes) {
            const std::uint64_t bits = memory_.marks.block(block);
            const std::uint64_t starts = memory_.marks.run_starts(block, bits);
            if (starts == 0) {
                continue;
            }
            while (pin != pinned.end() && pin->address() < block) {
                ++pin;
            }
            if (pin != pinned.end() && pin->address() < block + block_bytes) {
                stay_group(block, starts);
                continue;
            }
            const Address first =
                block + static_cast<unsigned>(std::countr_zero(starts)) * word_bytes;
            const auto words = static_cast<unsigned>(std::popcount(bits >> bit_index(first)) +
                                                     std::popcount(starts));
            const Address block_end = block + block_bytes;
            const std::size_t overhang =
                bits >> 63 != 0 ? end_of(block_end - word_bytes) - block_end : 0;
            place_group(first, words * word_bytes + overhang);
        }
        steps_[source_].last_destination = destination_;
    }
    while (destination_ < steps_.size()) {
        skip_to_next_free();
    }
}

void SlidePlan::stay_group(Address block, std::uint64_t starts) {
    bases_[block] = 0;
    for_each_bit(starts, block, [&](Address object) {
        obstacles_.push_back({object - word_bytes, end_of(object)});
        steps_[source_].used += end_of(object) - object + word_bytes;
    });
}

// The cursor never passes the group being placed, so it meets only obstacles that are known.
void SlidePlan::place_group(Address first, std::size_t bytes) {
    for (;;) {
        Address limit = memory_.regions[steps_[destination_].region].span.end;
        if (next_obstacle_ < obstacles_.size()) {
            limit = std::min(limit, obstacles_[next_obstacle_].start);
        }
        if (cursor_ + bytes <= limit) {
            break;
        }
        skip_to_next_free();
    }
    bases_[first] = cursor_ + word_bytes - weight_before(first);
    memory_.starts.note(cursor_);
    cursor_ += bytes;
    steps_[destination_].filled = true;
    steps_[destination_].used += bytes;
}

void SlidePlan::skip_to_next_free() {
    const Address region_end = memory_.regions[steps_[destination_].region].span.end;
    const bool blocked =
        next_obstacle_ < obstacles_.size() && obstacles_[next_obstacle_].start < region_end;
    const Span gap{cursor_, blocked ? obstacles_[next_obstacle_].start : region_end};
    if (!gap.empty()) {
        gaps_.push_back(gap);
    }
    if (blocked) {
        cursor_ = obstacles_[next_obstacle_++].end;
    } else {
        enter_step(destination_ + 1);
    }
}

void SlidePlan::finish() {
    for (const Step& step : steps_) {
        slides_[step.region] = 0;
    }
    bases_.release(memory_.regions.span());
    steps_.reset();
    gaps_.reset();
    obstacles_.reset();
}

} // namespace tenure::detail
