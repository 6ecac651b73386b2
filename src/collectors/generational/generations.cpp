#include "collectors/generational/generations.hpp"

#include "heap/heap_core.hpp"
#include "spaces/waste.hpp"

namespace tenure::detail {
namespace {

/// Whether the calling thread may take more than eden's budget. A collection would copy what a
/// large scope has made, and hand over the rest, though all of it may be free in a moment. So such
/// a scope may grow as large as the old generation, unless the user has bounded pauses or eden.
bool is_in_scope_that_may_grow(std::size_t old_bytes) {
    Mutator* const mutator = Mutator::current();
    if (mutator == nullptr || !HeapThread::of(*mutator).is_in_scope()) {
        return false;
    }
    const HeapThread& thread = HeapThread::of(*mutator);
    const Config& config = thread.core.config;
    const std::size_t bytes = thread.scopes->bytes();
    return bytes > config.max_scope_bytes && bytes < old_bytes && !config.max_gc_pause_millis &&
           !config.max_new_size;
}

} // namespace

Space& Generations::space_for(HeapThread& /*thread*/, RegionKind kind) {
    return kind == RegionKind::eden ? eden : kind == RegionKind::nursery ? nursery : fixed;
}

Span Generations::take(Space& space, std::size_t least, std::size_t wanted) {
    if (&space == &fixed) {
        if (!charge_old(wanted)) {
            return {};
        }
        const Span taken = fixed.take(least, wanted);
        refund_old(wanted - taken.size());
        return taken;
    }
    // The first request after a collection is always granted, so the program makes progress.
    const bool first = eden_taken_ == 0;
    const bool in_nursery = &space == &nursery;
    const bool is_spent =
        eden_taken_ + least > eden_bytes_ && !is_in_scope_that_may_grow(old_bytes_);
    if (!first && (is_spent || (in_nursery && is_nursery_spent()))) {
        return {};
    }
    const std::size_t reserve =
        first ? 0 : minus_or_zero(expected_survivors() + kept_from_eden_, old.hole_bytes());
    const Span taken = space.take(least, wanted, reserve);
    nursery_taken_ += in_nursery ? taken.size() : 0;
    eden_taken_ += taken.size();
    return taken;
}

Object Generations::take_humongous(HeapThread& /*thread*/, std::size_t bytes) {
    const std::size_t charged = regions_.run_bytes(bytes);
    if (!charge_old(charged)) {
        return {};
    }
    const Object object = regions_.take_humongous(bytes, humongous_birth_);
    if (!object) {
        refund_old(charged);
    }
    return object;
}

bool Generations::charge_old(std::size_t bytes) {
    if (old_bytes_.fetch_add(bytes) + bytes <= old_limit_) {
        return true;
    }
    refund_old(bytes);
    return false;
}

// The count may have been replaced by recount_old() since the charge, so it stops at zero.
void Generations::refund_old(std::size_t bytes) {
    for (std::size_t seen = old_bytes_;
         !old_bytes_.compare_exchange_weak(seen, minus_or_zero(seen, bytes));) {
    }
}

bool Generations::can_satisfy(const Request& request) {
    if (!has_room(request)) {
        release_all_waste(regions_, {&eden, &survivor, &old, &nursery, &fixed});
    }
    return has_room(request);
}

bool Generations::has_room(const Request& request) const {
    if (request.kind == RegionKind::humongous) {
        return regions_.fits_humongous(request.bytes);
    }
    if (request.kind == RegionKind::nursery && nursery.can_take(request.bytes)) {
        return true;
    }
    return (request.kind == RegionKind::eden ? eden : fixed).can_take(request.bytes);
}

void Generations::open_eden(std::size_t bytes, double survival_rate) {
    eden_bytes_ = bytes;
    survival_rate_ = survival_rate;
}

void Generations::restart_old(std::uint32_t epoch) {
    old.restart(epoch);
    fixed.restart(epoch);
    humongous_birth_ = epoch;
}

void Generations::recount() {
    const Regions::Usage usage = regions_.usage();
    young_survivors_ = usage.young - usage.nursery;
    old_bytes_ = usage.old;
    eden_taken_ = 0;
    nursery_taken_ = 0;
    in_place_.resize_nursery();
}

std::size_t Generations::expected_survivors() const {
    if (survival_rate_ == 0) {
        return 0;
    }
    return young_survivors_ +
           static_cast<std::size_t>(survival_rate_ * static_cast<double>(eden_taken_));
}

std::size_t Generations::occupied_bytes() const {
    const Regions::Usage usage = regions_.usage();
    return old_occupancy(usage) + minus_or_zero(usage.young, eden_taken_) + young_survivors_;
}

bool Generations::survivors_fit() const {
    return room_for_copies() >= expected_survivors() / 2 + regions_.region_bytes();
}

double Generations::eden_share() const {
    const auto taken = static_cast<double>(eden_taken_);
    const auto room =
        static_cast<double>(minus_or_zero(regions_.free_bytes(), expected_survivors()));
    const double size =
        std::min(static_cast<double>(eden_bytes_), taken + room / (1 + survival_rate_));
    return std::min(1.0, taken / std::max(1.0, size));
}

} // namespace tenure::detail
