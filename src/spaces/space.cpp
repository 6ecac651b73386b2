#include "spaces/space.hpp"

#include "os/rules.hpp"

#include <sched.h>

namespace tenure::detail {
namespace {

/// What is written when `bytes` are cut off a hole: those, and the header and link of the rest.
Span written_by_cut(Span hole, std::size_t bytes) {
    return {hole.start, std::min(hole.end, hole.start + bytes + min_hole_bytes)};
}

} // namespace

// In a full heap, the last hole may be in another thread's hands for a moment. Failing would cost a
// collection, so this tries again, but only a few times: that thread may have stalled.
Span Space::take(std::size_t least, std::size_t wanted, std::size_t reserve) {
    constexpr unsigned max_attempts = 16;
    for (unsigned attempt = 1;; ++attempt) {
        const std::uint32_t ended_before = takes_ended_;
        ++takes_begun_;
        const Span taken = try_take(least, wanted, reserve);
        const bool alone = takes_begun_ == ended_before + 1;
        ++takes_ended_;
        if (!taken.empty() || alone || attempt == max_attempts) {
            return taken;
        }
        sched_yield();
    }
}

Span Space::try_take(std::size_t least, std::size_t wanted, std::size_t reserve) {
    Regions& regions = memory_.regions;
    // A buffer of a few objects is not worth a refill while there are regions to spare.
    const bool choosy =
        thrift_bytes_ > least && regions.free_bytes() > reserve + regions.max_bytes() / 4;
    const std::size_t acceptable = choosy ? std::min(wanted, thrift_bytes_) : least;
    if (const Span hole = holes_.remove(acceptable, wanted); !hole.empty()) {
        return cut(hole, wanted, hole.size());
    }
    // Holes with released pages come before a new region, or nearly empty regions would use up the
    // address range.
    if (const Span taken = take_released(least, wanted, reserve); !taken.empty()) {
        return taken;
    }
    if (const Region* const region = regions.take(kind_, birth_, reserve)) {
        sanitizer::forbid(region->span);
        return cut(region->span, wanted, 0);
    }
    const Span hole = choosy ? holes_.remove(least, wanted) : Span{};
    return hole.empty() ? hole : cut(hole, wanted, hole.size());
}

Span Space::take_released(std::size_t least, std::size_t wanted, std::size_t reserve) {
    const Span hole = released_holes_.remove(least, wanted);
    if (hole.empty()) {
        return {};
    }
    const std::size_t counted_bytes = committed_in(hole);
    for (const std::size_t bytes : {wanted, least}) {
        if (memory_.regions.try_recommit(written_by_cut(hole, bytes), reserve)) {
            return cut(hole, bytes, counted_bytes);
        }
    }
    released_holes_.add(hole);
    return {};
}

// The caller owns `hole`, of which `hole_bytes_` still includes `counted_bytes`.
Span Space::cut(Span hole, std::size_t bytes, std::size_t counted_bytes) {
    TENURE_RULE(memory_.regions.released_in(written_by_cut(hole, bytes)) == 0,
                "a released page is committed again before it is written");
    const Span taken{hole.start, hole.start + std::min(bytes, hole.size())};
    const Span rest{taken.end, hole.end};
    sanitizer::allow({taken.start, std::min(hole.end, rest.start + word_bytes)});
    fill(rest);
    if (rest.size() >= least_hole_) {
        const std::size_t committed = committed_in(rest);
        // Before another thread can take the rest and subtract it. The difference may wrap.
        hole_bytes_ += committed - counted_bytes;
        (committed == rest.size() ? holes_ : released_holes_).add(rest);
    } else {
        hole_bytes_ -= counted_bytes;
    }
    memory_.starts.note(taken.start);
    memory_.regions.at(taken.start).used += taken.size();
    return taken;
}

bool Space::can_take(std::size_t bytes, std::size_t reserve) const {
    const Regions& regions = memory_.regions;
    if (holes_.surely_has(bytes) || regions.can_take(reserve)) {
        return true;
    }
    // A hole's first page is never released.
    const std::size_t most_to_commit = align_up(bytes + min_hole_bytes, os::page_bytes());
    return released_holes_.surely_has(bytes) && regions.free_bytes() >= most_to_commit + reserve;
}

void Space::give_back(Span& unused) {
    if (!unused.empty()) {
        memory_.regions.at(unused.start).used -= unused.size();
        fill(unused);
        sanitizer::forbid({unused.start + word_bytes, unused.end});
        add_hole(unused);
    }
    unused = {};
}

void Space::add_hole(Span hole) {
    if (hole.size() >= least_hole_) {
        const std::size_t committed = committed_in(hole);
        hole_bytes_ += committed;
        (committed == hole.size() ? holes_ : released_holes_).add(hole);
    }
}

void Space::add_holes_of(std::size_t region) {
    for (Span rest = memory_.regions[region].span; !rest.empty();) {
        const Span chunk{rest.start, rest.start + chunk_bytes(rest.start)};
        rest.start = chunk.end;
        if (Object::starting_at(chunk.start).header().is_filler()) {
            add_hole(chunk);
        }
    }
}

void Space::restart(std::uint32_t birth) {
    TENURE_RULE(takes_begun_ == takes_ended_, "no thread takes from a space that is restarted");
    birth_ = birth;
    holes_.clear();
    released_holes_.clear();
    hole_bytes_ = 0;
    hole_bytes_after_release_ = 0;
}

} // namespace tenure::detail
