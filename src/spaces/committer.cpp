#include "spaces/committer.hpp"

#include "os/relaxed.hpp"
#include "threads/worker_pool.hpp"

#include <algorithm>

namespace tenure::detail {
namespace {

/// In a smaller heap, a huge page is too large a part of -Xmx to be counted before it is needed.
constexpr std::size_t least_heap_counted_by_frame = 4 * os::huge_page_bytes;

/// Regions are claimed while they are given back, so this bounds the free memory that allocating
/// threads cannot get meanwhile.
constexpr std::size_t release_step_bytes = 16 * mib;

} // namespace

Committer::Committer(const Config& config, RegionMap& map, PageLedger& ledger, FreeRegions& free,
                     Callback<void(Span)> on_release)
    : huge_pages{map, ledger, config.use_transparent_huge_pages},
      fault_ahead{config, map.count()}, map_{map}, ledger_{ledger}, free_{free},
      pre_touch_{config.always_pre_touch}, on_release_{on_release} {
    commit_initial(config);
}

void Committer::commit_initial(const Config& config) {
    const std::size_t bytes = pre_touch_ ? config.initial_heap_bytes : config.min_heap_bytes;
    for (std::size_t region = 0; region < bytes >> map_.shift(); ++region) {
        ledger_.commit(region);
    }
    if (!pre_touch_) {
        return;
    }
    touched_end_ = bytes >> map_.shift();
    constexpr std::size_t piece_bytes = 8 * mib;
    const std::size_t pieces = align_up(bytes, piece_bytes) / piece_bytes;
    WorkerPool workers{
        static_cast<unsigned>(std::clamp<std::size_t>(pieces / 2, 1, config.parallel_gc_threads)),
        "tenure-pretouch"};
    const Address start = map_.span().start;
    workers.for_each_index(pieces, [&](std::size_t piece) {
        os::touch_pages(
            {start + piece * piece_bytes, start + std::min(bytes, (piece + 1) * piece_bytes)});
    });
}

// The first touch of a huge page makes all its regions resident, so they are all counted.
void Committer::commit_frame_of(std::size_t region) {
    const bool empty = huge_pages.is_frame_empty(region);
    if (ledger_.limit_bytes() < least_heap_counted_by_frame ||
        !(empty || huge_pages.is_advised(region))) {
        return;
    }
    const std::size_t first = align_down(region, huge_pages.regions_per_frame());
    const std::size_t end = std::min(map_.count(), first + huge_pages.regions_per_frame());
    for (std::size_t part = first; part < end; ++part) {
        ledger_.commit_if_empty(part);
    }
    if (empty) {
        huge_pages.restore(region);
    }
}

void Committer::commit(std::size_t first, std::size_t end) {
    for (std::size_t region = first; region < end; ++region) {
        if (map_[region].zeroed) {
            commit_frame_of(region);
        }
        ledger_.commit(region);
    }
    raise_to(touched_end_, end);
    keep_within_limit();
    for (std::size_t region = first; pre_touch_ && region < end; ++region) {
        if (map_[region].zeroed) {
            os::touch_pages(map_[region].span);
        }
    }
}

bool Committer::fault_in_next() {
    std::unique_lock lock{pager_lock_};
    const std::optional<FaultAhead::Window> due = fault_ahead.claim();
    if (!due) {
        return false;
    }
    // Whole frames only: a frame in use is left to the thread that uses it.
    const std::size_t first = align_down(due->first, huge_pages.regions_per_frame());
    std::size_t uncommitted = 0;
    for (std::size_t region = first; region < due->end; ++region) {
        if (map_.kind(region) != RegionKind::free || !map_[region].zeroed) {
            return true;
        }
        uncommitted += map_.region_bytes() - ledger_.committed_in(region);
    }
    if (ledger_.committed_bytes() + uncommitted > ledger_.limit_bytes()) {
        return true;
    }
    for (std::size_t region = first; region < due->end; ++region) {
        ledger_.commit_if_empty(region);
    }
    huge_pages.restore(first);
    raise_to(touched_end_, std::size_t{due->end});
    ++faulting_;
    lock.unlock();
    os::touch_huge_pages(map_.span_of(first, due->end));
    os::fault_in(map_.span_of(first, due->end));
    // A thread that passed -Xmx may have given these regions back meanwhile, before they were
    // resident.
    for (std::size_t region = first; region < due->end; ++region) {
        ledger_.commit_if_empty(region);
    }
    --faulting_;
    return true;
}

void Committer::keep_within_limit() {
    const std::size_t limit = ledger_.limit_bytes();
    if (ledger_.committed_bytes() > limit && ledger_.committed_bytes() > ledger_.charged_bytes()) {
        const bool frames = release_groups(huge_pages.regions_per_frame(), limit);
        if (release_groups(1, minus_or_zero(limit + 1, map_.region_bytes())) || frames) {
            huge_pages.refresh();
        }
    }
}

void Committer::uncommit_down_to(std::size_t bytes) {
    const std::size_t floor = align_up(bytes, map_.region_bytes());
    if (ledger_.committed_bytes() < floor + map_.region_bytes()) {
        return;
    }
    const std::lock_guard lock{pager_lock_};
    fault_ahead.cancel();
    for (os::Backoff backoff; faulting_ != 0;) {
        backoff.wait();
    }
    bool released = release_groups(huge_pages.regions_per_frame(), floor);
    // A remainder that is small beside the heap is not worth splitting a huge page for.
    if (ledger_.committed_bytes() >= floor + std::min(os::huge_page_bytes, floor / 16)) {
        released = release_groups(1, floor) || released;
    }
    if (released) {
        huge_pages.refresh();
    }
}

// Gives back aligned groups of free regions, for as long as `floor_bytes` stay committed. It takes
// the highest first, since allocation prefers low addresses.
bool Committer::release_groups(std::size_t group, std::size_t floor_bytes) {
    const AtomicBits& committed = ledger_.committed_regions();
    bool released = false;
    for (std::size_t end = align_down(map_.count(), group); end != 0;) {
        const std::size_t excess = minus_or_zero(ledger_.committed_bytes(), floor_bytes);
        const std::size_t most =
            std::min(excess, std::max(release_step_bytes, map_.region_bytes())) >> map_.shift();
        if (most < group) {
            break;
        }
        if (committed.word((end - 1) / 64) == 0) {
            end = align_down(end - 1, 64);
            continue;
        }
        std::size_t first = end;
        while (first != 0 && end - first + group <= most &&
               committed.count(first - group, first) != 0 && free_.claim(first - group, first)) {
            first -= group;
        }
        if (first == end) {
            end -= group;
            continue;
        }
        release_claimed(first, end);
        released = true;
        end = first;
    }
    return released;
}

void Committer::release_claimed(std::size_t first, std::size_t end) {
    const bool zeroed = os::release_pages(map_.span_of(first, end));
    on_release_(map_.span_of(first, end));
    for (std::size_t region = first; region < end; ++region) {
        map_[region].zeroed = zeroed;
        ledger_.uncommit(region);
    }
    free_.put_back(first, end);
}

} // namespace tenure::detail
