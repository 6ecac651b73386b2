#include "spaces/regions.hpp"

#include "os/rules.hpp"
#include "spaces/sanitizer.hpp"

namespace tenure::detail {

Regions::Regions(const Config& config, Callback<void(Span)> on_release)
    : RegionMap{config}, free_{count()}, ledger_{*this, config.max_heap_bytes},
      committer_{config, *this, ledger_, free_, on_release}, dumped_{span()} {}

bool Regions::has_run(std::size_t length, std::size_t reserve) const {
    return (length << shift()) + reserve <= free_bytes() && free_.find_run(length);
}

std::optional<std::size_t> Regions::occupy(std::size_t length, std::uint32_t birth,
                                           std::size_t reserve) {
    if (!ledger_.try_charge(length << shift(), reserve)) {
        return {};
    }
    // Memory that is already committed costs no page faults.
    const std::optional<std::size_t> first =
        length == 1 ? free_.claim_one(ledger_.committed_regions()) : free_.claim_run(length);
    if (!first) {
        ledger_.refund(length << shift());
        return {};
    }
    const std::size_t end = *first + length;
    sanitizer::allow(span_of(*first, end));
    committer_.commit(*first, end);
    dumped_.cover(span_of(*first, end).end);
    for (std::size_t index = *first; index < end; ++index) {
        TENURE_RULE(kind(index) == RegionKind::free, "a region is claimed by one thread");
        Region& region = (*this)[index];
        region.birth = birth;
        region.has_captured = false;
        region.has_raw_words = false;
        region.lasting_since = 0;
        region.doomed_bytes = 0;
        region.strong_bytes = SIZE_MAX;
        region.retraced_bytes = 0;
        region.head = static_cast<std::uint32_t>(*first);
        region.run = static_cast<std::uint32_t>(index == *first ? length : 1);
    }
    raise_high_water(end);
    return first;
}

Region* Regions::take(RegionKind kind, std::uint32_t birth, std::size_t reserve) {
    const std::optional<std::size_t> index = occupy(1, birth, reserve);
    if (!index) {
        return nullptr;
    }
    set_kind(*index, kind);
    Region& region = (*this)[*index];
    if (region.zeroed) {
        committer_.fault_ahead.note_growth(*index, taken_bytes());
    }
    return &region;
}

Object Regions::take_humongous(std::size_t bytes, std::uint32_t birth, std::size_t reserve) {
    const std::size_t length = run_bytes(bytes) >> shift();
    const std::optional<std::size_t> first = occupy(length, birth, reserve);
    if (!first) {
        return {};
    }
    (*this)[*first].used = bytes;
    const Object object = humongous_object(*first);
    object.set_header(Header::of_type(blank_type));
    // The first region last: a collector that finds it may use the whole run.
    for (std::size_t index = *first + length; index-- > *first;) {
        set_kind(index, index == *first ? RegionKind::humongous : RegionKind::humongous_tail);
    }
    return object;
}

void Regions::free(std::size_t index) {
    TENURE_RULE(kind(index) != RegionKind::free, "a region is freed once");
    const std::size_t end = index + (*this)[index].run;
    std::size_t charged = 0;
    for (std::size_t part = index; part < end; ++part) {
        (*this)[part].used = 0;
        (*this)[part].zeroed = false;
        set_kind(part, RegionKind::free);
        charged += ledger_.forget_released(part);
    }
    // In this order, so that a thread that gets the refund also finds these committed regions.
    free_.put_back(index, end);
    ledger_.refund(charged);
}

void Regions::release_pages(Span span) {
    const Span pages = os::pages_inside(span);
    TENURE_RULE(pages.empty() || pages.start != at(pages.start).span.start,
                "a taken region keeps its first page");
    if (!pages.empty() && released_in(pages) != pages.size() && os::release_pages(pages)) {
        ledger_.refund(ledger_.release(pages));
    }
}

bool Regions::try_recommit(Span span, std::size_t reserve) {
    const std::size_t bytes = released_in(span);
    if (bytes != 0) {
        if (!ledger_.try_charge(bytes, reserve)) {
            return false;
        }
        recommit_released(span, bytes);
    }
    return true;
}

void Regions::recommit_released(Span span, std::size_t paid_bytes) {
    if (released_in(span) != 0) {
        ledger_.charge(ledger_.recommit(span) - paid_bytes);
        committer_.keep_within_limit();
    }
}

void Regions::uncommit_down_to(std::size_t bytes) {
    committer_.uncommit_down_to(bytes);
    const std::lock_guard lock{shrinking_lock_};
    // What stays committed will be used again, and moving the boundary back and forth is not free.
    dumped_.shrink([&] {
        return std::max(span_of(0, free_.end_of_claimed()).end, span().start + committed_bytes());
    });
}

// Moving the boundary of the core file takes the kernel's lock on the heap's mapping, which the
// Pager holds for as long as a huge page takes to fault in. So no allocating thread should do it.
bool Regions::fault_in_next() {
    if (const std::size_t end = committer_.fault_ahead.due_end(); end != 0) {
        const std::lock_guard lock{shrinking_lock_};
        dumped_.cover(span_of(0, end).end);
    }
    return committer_.fault_in_next();
}

Regions::Usage Regions::usage() const {
    Usage usage;
    for (std::size_t index = 0; index < high_water(); ++index) {
        const RegionKind role = kind(index);
        const std::size_t used = (*this)[index].used;
        (is_young(role) ? usage.young : usage.old) += used;
        usage.survivor += role == RegionKind::survivor ? used : 0;
        usage.nursery += role == RegionKind::nursery ? used : 0;
        const std::size_t taken = taken_in(index);
        usage.old_taken += is_old(role) ? taken : 0;
        usage.humongous_taken += is_humongous(role) ? taken : 0;
    }
    return usage;
}

} // namespace tenure::detail
