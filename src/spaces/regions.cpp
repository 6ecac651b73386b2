#include "spaces/regions.hpp"

#include "os/placement.hpp"
#include "spaces/sanitizer.hpp"

namespace tenure::detail {
namespace {

os::Mapping reserve_heap(const Config& config) {
    const std::size_t most = config.max_heap_bytes;
    const std::size_t alignment = std::max(config.region_bytes, os::huge_page_bytes);
    if constexpr (!compressed_refs) {
        return {2 * most, "the heap", {alignment}};
    }
    // Any number on a stack may be taken for a narrow word. Those just above 2^31 are the rarest,
    // and small ones the most common.
    constexpr std::size_t best_offset = cage_bytes / 2 + 64 * mib;
    const std::size_t bytes = std::clamp(cage_bytes / 16 * 15, most, 2 * most);
    const std::size_t offset = align_down(std::min(best_offset, cage_bytes - bytes), alignment);
    return {bytes, "the heap", {cage_bytes, offset}};
}

} // namespace

Regions::Regions(const Config& config, std::function<void(Span)> on_release)
    : shift_{static_cast<unsigned>(std::countr_zero(config.region_bytes))},
      limit_{config.max_heap_bytes >> shift_}, min_bytes_{config.min_heap_bytes},
      pre_touch_{config.always_pre_touch},
      on_release_{std::move(on_release)}, mapping_{reserve_heap(config)}, span_{mapping_.span()},
      regions_(span_.size() >> shift_), kinds_(regions_.size()) {
    os::use_huge_pages(span_, config.use_transparent_huge_pages);
    for (std::size_t index = 0; index < count(); ++index) {
        const Address start = span_.start + (index << shift_);
        regions_[index].span = {start, start + region_bytes()};
    }
    const std::size_t initial = pre_touch_ ? config.initial_heap_bytes : config.min_heap_bytes;
    for (std::size_t index = 0; index < initial >> shift_; ++index) {
        commit(regions_[index]);
    }
}

void Regions::commit(Region& region) {
    region.committed = true;
    ++committed_;
    if (pre_touch_) {
        os::touch_pages(region.span);
    }
}

void Regions::occupy(std::size_t index, std::uint32_t birth) {
    Region& region = regions_[index];
    sanitizer::allow(region.span);
    if (!region.committed) {
        commit(region);
    }
    region.birth = birth;
    region.head = static_cast<std::uint32_t>(index);
    region.run = 1;
    ++taken_;
    high_water_ = std::max(high_water_.load(), index + 1);
}

Region* Regions::take(RegionKind kind, std::uint32_t birth, std::size_t reserve) {
    std::unique_lock lock{lock_};
    if (free_bytes() < region_bytes() + reserve) {
        return nullptr;
    }
    // Memory that is already committed costs no page faults.
    std::size_t index = 0;
    if (committed_ > taken_) {
        index = search_from_;
        while (this->kind(index) != RegionKind::free || !regions_[index].committed) {
            ++index;
        }
        search_from_ = index + 1;
    } else {
        index = find_run(1);
    }
    occupy(index, birth);
    set_kind(index, kind);
    if (regions_[index].zeroed && !pre_touch_ && plan_faults(index)) {
        lock.unlock();
        growing_processor = os::Placement::current_processor();
        ++growth_signal;
        os::wake_all(growth_signal);
    }
    return &regions_[index];
}

// The lead is in proportion to the heap, and longer within -Xms. It is renewed when half of it is
// used up. If allocation has caught up, the pager jumps ahead: two threads that fault on one page
// both clear it.
bool Regions::plan_faults(std::size_t taken_index) {
    const std::size_t gap = std::max<std::size_t>(2, 2 * os::huge_page_bytes >> shift_);
    const std::size_t promised =
        std::min(4 * taken_bytes(), minus_or_zero(min_bytes_, taken_bytes()));
    const std::size_t lead = std::min(std::max(taken_bytes() / 2, promised), 128 * mib) >> shift_;
    if (lead < 2 * gap) {
        return false;
    }
    const bool on_track =
        fault_next_ > taken_index + gap / 2 && fault_next_ <= taken_index + 2 * lead;
    if (on_track && fault_end_ >= taken_index + lead / 2) {
        return false;
    }
    fault_next_ = on_track ? fault_next_ : taken_index + gap;
    fault_end_ = std::min(count(), taken_index + lead);
    return true;
}

bool Regions::fault_in_next() {
    const std::lock_guard no_release{release_lock_};
    Span span;
    {
        const std::lock_guard lock{lock_};
        for (; span.empty() && fault_next_ < fault_end_; ++fault_next_) {
            Region& region = regions_[fault_next_];
            if (kind(fault_next_) != RegionKind::free || !region.zeroed) {
                continue;
            }
            if (!region.committed && committed_ < limit_) {
                commit(region);
                search_from_ = std::min(search_from_, fault_next_);
            }
            span = region.committed ? region.span : Span{};
        }
    }
    os::fault_in(span);
    return !span.empty();
}

std::size_t Regions::find_run(std::size_t length) const {
    std::size_t found = 0;
    for (std::size_t index = 0; index < count(); ++index) {
        found = kind(index) == RegionKind::free ? found + 1 : 0;
        if (found == length) {
            return index + 1 - length;
        }
    }
    return count();
}

bool Regions::fits_humongous(std::size_t bytes) {
    const std::lock_guard lock{lock_};
    return run_bytes(bytes) <= free_bytes() && find_run(run_bytes(bytes) >> shift_) != count();
}

Object Regions::take_humongous(std::size_t bytes, std::uint32_t birth, std::size_t reserve) {
    const std::lock_guard lock{lock_};
    const std::size_t length = run_bytes(bytes) >> shift_;
    const std::size_t first = find_run(length);
    if (run_bytes(bytes) + reserve > free_bytes() || first == count()) {
        return {};
    }
    for (std::size_t index = first; index < first + length; ++index) {
        occupy(index, birth);
        regions_[index].head = static_cast<std::uint32_t>(first);
    }
    regions_[first].run = static_cast<std::uint32_t>(length);
    regions_[first].used = bytes;
    const Object object = humongous_object(first);
    object.set_header(Header::of_type(blank_type));
    for (std::size_t index = first; index < first + length; ++index) {
        set_kind(index, index == first ? RegionKind::humongous : RegionKind::humongous_tail);
    }
    while (committed_ > limit_) {
        uncommit_some(committed_ - limit_);
    }
    return object;
}

void Regions::free(std::size_t index) {
    const std::lock_guard lock{lock_};
    const std::size_t length = regions_[index].run;
    for (std::size_t part = index; part < index + length; ++part) {
        regions_[part].used = 0;
        regions_[part].zeroed = false;
        set_kind(part, RegionKind::free);
    }
    taken_ -= length;
    search_from_ = std::min(search_from_, index);
}

// Takes the highest run, since allocation prefers low addresses.
bool Regions::uncommit_some(std::size_t at_most) {
    const auto is_spare = [&](std::size_t index) {
        return regions_[index].committed && kind(index) == RegionKind::free;
    };
    std::size_t end = count();
    while (end > 0 && !is_spare(end - 1)) {
        --end;
    }
    std::size_t first = end;
    while (first > 0 && end - first < at_most && is_spare(first - 1)) {
        --first;
        regions_[first].committed = false;
        --committed_;
    }
    if (first == end) {
        return false;
    }
    const Span released{regions_[first].span.start, regions_[end - 1].span.end};
    const bool zeroed = os::release_pages(released);
    for (std::size_t index = first; index < end; ++index) {
        regions_[index].zeroed = zeroed;
    }
    on_release_(released);
    return true;
}

void Regions::uncommit_down_to(std::size_t bytes) {
    // In steps, so that allocating threads get the lock in between.
    const std::size_t step = std::max<std::size_t>(1, 16 * mib >> shift_);
    const std::size_t wanted = align_up(bytes, region_bytes()) >> shift_;
    for (bool more = committed_ > wanted; more;) {
        const std::lock_guard no_faults{release_lock_};
        const std::lock_guard lock{lock_};
        fault_end_ = 0;
        more = committed_ > wanted && uncommit_some(std::min(step, committed_ - wanted));
    }
}

Regions::Usage Regions::usage() const {
    Usage usage;
    for (std::size_t index = 0; index < high_water_; ++index) {
        const RegionKind role = kind(index);
        const std::size_t used = regions_[index].used;
        (is_young(role) ? usage.young : usage.old) += used;
        usage.survivor += role == RegionKind::survivor ? used : 0;
        usage.old_taken += is_old(role) ? region_bytes() : 0;
        usage.humongous_taken += role >= RegionKind::humongous ? region_bytes() : 0;
    }
    return usage;
}

} // namespace tenure::detail
