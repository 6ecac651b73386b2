#include "spaces/huge_pages.hpp"

#include <algorithm>

namespace tenure::detail {
namespace {

// Two parts of a mapping merge again only if the kernel has given them the same record of their
// pages (an anon_vma). A fault before the first split sees to that.
bool prepare_mapping(Span heap, bool wanted) {
    const Span last_page{heap.end - os::page_bytes(), heap.end};
    os::use_huge_pages(heap, false);
    os::touch_pages(last_page);
    os::release_pages(last_page);
    return wanted && os::use_huge_pages(heap, true);
}

} // namespace

HugePages::HugePages(const RegionMap& map, const PageLedger& ledger, bool wanted)
    : map_{map}, ledger_{ledger}, enabled_{prepare_mapping(map.span(), wanted)},
      regions_per_frame_{enabled_ ? std::max<std::size_t>(1, os::huge_page_bytes >> map.shift())
                                  : 1},
      withdrawn_{align_up(map.count(), regions_per_frame_) / regions_per_frame_,
                 "the advice on huge pages"},
      sheltered_{withdrawn_.size(), "the advice on huge pages"} {}

Span HugePages::span_of(Stretch frames) const {
    return map_.span_of(std::min(frames.first * regions_per_frame_, map_.count()),
                        std::min(frames.end * regions_per_frame_, map_.count()));
}

std::size_t HugePages::committed_in(std::size_t frame) const {
    std::size_t bytes = 0;
    const std::size_t end = std::min((frame + 1) * regions_per_frame_, map_.count());
    for (std::size_t region = frame * regions_per_frame_; region < end; ++region) {
        bytes += ledger_.committed_in(region);
    }
    return bytes;
}

bool HugePages::is_frame_empty(std::size_t region) const {
    return committed_in(region / regions_per_frame_) == 0;
}

bool HugePages::is_partial(std::size_t frame) const {
    const std::size_t bytes = committed_in(frame);
    return (bytes != 0 && bytes != span_of({frame, frame + 1}).size()) || sheltered_.test(frame);
}

void HugePages::shelter(Span span) {
    for (const Address address : {span.start, span.end - 1}) {
        const std::size_t frame = map_.index_of(address) / regions_per_frame_;
        if (enabled_ && sheltered_.set(frame, frame + 1) != 0) {
            refresh();
            os::split_huge_pages(span_of({frame, frame + 1}));
        }
    }
}

void HugePages::restore(std::size_t region) {
    const std::size_t frame = region / regions_per_frame_;
    if (!withdrawn_.test(frame)) {
        return;
    }
    const bool new_run = last_restored_.exchange(frame) + 1 != frame;
    if (new_run && restored_runs_ >= max_stretches) {
        refresh();
    }
    if (withdrawn_.clear(frame, frame + 1) != 0) {
        os::use_huge_pages(span_of({frame, frame + 1}), true);
        if (new_run || restored_runs_ == 0) {
            ++restored_runs_;
        }
        // Another thread may have released part of the frame, and refreshed, before that advice.
        if (is_partial(frame)) {
            refresh();
        }
    }
}

void HugePages::refresh() {
    if (!enabled_) {
        return;
    }
    outdated_ = true;
    while (outdated_ && !refreshing_.exchange(true)) {
        outdated_ = false;
        advise_anew();
        refreshing_ = false;
    }
}

void HugePages::Stretches::add(std::size_t frame) {
    if (count != 0 && entries[count - 1].end == frame) {
        ++entries[count - 1].end;
        return;
    }
    entries[count++] = {frame, frame + 1};
    if (count <= max_stretches) {
        return;
    }
    const auto gap_after = [&](std::size_t at) { return entries[at + 1].first - entries[at].end; };
    std::size_t closest = 0;
    for (std::size_t at = 1; at + 1 < count; ++at) {
        closest = gap_after(at) < gap_after(closest) ? at : closest;
    }
    entries[closest].end = entries[closest + 1].end;
    for (std::size_t at = closest + 1; at + 1 < count; ++at) {
        entries[at] = entries[at + 1];
    }
    entries[--count] = {};
}

void HugePages::advise_anew() {
    const bool split = restored_runs_.exchange(0) != 0;
    Stretches wanted;
    const AtomicBits& committed = ledger_.committed_regions();
    for (std::size_t region = committed.find(0, map_.count(), true); region < map_.count();) {
        const std::size_t frame = region / regions_per_frame_;
        if (is_partial(frame)) {
            wanted.add(frame);
        }
        region = committed.find((frame + 1) * regions_per_frame_, map_.count(), true);
    }
    if (wanted == stretches_ && !split) {
        return;
    }
    const auto advise = [&](Stretch frames, bool huge) {
        if (frames.first != frames.end) {
            os::use_huge_pages(span_of(frames), huge);
            huge ? withdrawn_.clear(frames.first, frames.end)
                 : withdrawn_.set(frames.first, frames.end);
        }
    };
    std::size_t done = 0;
    for (const Stretch stretch : std::span{wanted.entries}.first(wanted.count)) {
        advise({done, stretch.first}, true);
        advise(stretch, false);
        done = stretch.end;
    }
    advise({done, withdrawn_.size()}, true);
    stretches_ = wanted;
    any_withdrawn_ = wanted.count != 0;
}

} // namespace tenure::detail
