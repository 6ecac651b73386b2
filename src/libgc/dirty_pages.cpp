#include "libgc/dirty_pages.hpp"

#include "libgc/kinds.hpp"

namespace tenure::detail::libgc {

DirtyPages::DirtyPages(const ArenaView& arena, const Zone& zone)
    : arena_{arena}, zone_{zone}, hint_memory_{arena.block_count(), "the heap's tables"} {}

os::WriteTracker::Refusal DirtyPages::start() {
    if (os::page_bytes() > block_bytes) {
        return {"pages of over 16 KB", ENOTSUP};
    }
    const os::WriteTracker::Refusal refusal = tracker_.start(zone_.memory());
    is_tracking_ = refusal.step == nullptr;
    return refusal;
}

void DirtyPages::stop() {
    is_tracking_ = false;
    tracker_.stop();
    std::construct_at(&found_); // the parent's marker may have been growing it
}

bool DirtyPages::has_marked_objects(BlockIndex block) const {
    const Place first = arena_.locate(arena_.start_of(block));
    if (!first) {
        return false;
    }
    if (load_relaxed(kinds[first.format->kind].is_always_scanned)) {
        return true;
    }
    const std::size_t last =
        first.format->slot_at(arena_.start_of(block + 1) - 1 - arena_.start_of(first.span));
    std::uint64_t marked = 0;
    for (std::size_t word = first.slot / 64; word <= last / 64; ++word) {
        marked |= load_relaxed(arena_.used(first.span)[word]) &
                  ~load_relaxed(arena_.white(first.span)[word]);
    }
    return marked != 0;
}

// An object that is marked after this look is read whole, and later than the write.
void DirtyPages::gather(Span written) {
    std::size_t bytes = 0;
    while (!written.empty()) {
        const BlockIndex block = arena_.block_of(written.start);
        const Span piece{written.start, std::min(written.end, arena_.start_of(block + 1))};
        if (has_marked_objects(block)) {
            found_.push_back(Grey::written(piece));
            bytes += piece.size();
        }
        written.start = piece.end;
    }
    gathered_bytes_ += bytes;
}

void DirtyPages::gather_in_pause(GreyPool& pool) {
    const Span spans{zone_.memory().start, arena_.start_of(zone_.end())};
    if (!is_tracking_ ||
        !tracker_.visit_written(spans, false, [this](Span written) { gather(written); })) {
        is_tracking_ = false;
        found_.clear();
        gather(spans);
    }
    pool.put(found_);
}

bool DirtyPages::gather_and_protect(GreyPool& pool) {
    // Long runs of free blocks stay writable, since the program will allocate there.
    constexpr std::size_t long_run = 16;
    const BlockIndex last = zone_.end();
    for (BlockIndex block = zone_.first(); block < last && is_tracking_;) {
        if (is_free(block)) {
            ++block;
            continue;
        }
        const BlockIndex first = block;
        BlockIndex end = block + 1;
        for (; block < last && block < end + long_run; ++block) {
            end = is_free(block) ? end : block + 1;
        }
        const auto note = [this](Span written) {
            set_protected(written, true);
            gather(written);
        };
        if (!tracker_.visit_written(arena_.extent_of(first, end - first), true, note)) {
            is_tracking_ = false;
        }
    }
    pool.put(found_);
    return is_tracking_;
}

void DirtyPages::set_protected(Span pages, bool value) {
    for (BlockIndex block = arena_.block_of(pages.start); arena_.start_of(block) < pages.end;
         ++block) {
        store_relaxed(is_protected_[block], value);
    }
}

void DirtyPages::unprotect_all() {
    const Span spans{zone_.memory().start, arena_.start_of(zone_.end())};
    set_protected(spans, false);
    tracker_.unprotect(spans);
}

void DirtyPages::expect_writes(BlockIndex span) {
    if (!load_relaxed(is_protected_[span]) || !is_tracking_) {
        return;
    }
    constexpr std::size_t most_ahead = 64;
    BlockIndex end = span + arena_.state(span).blocks;
    const BlockIndex limit = std::min(end + most_ahead, zone_.end());
    // `is_listed` is stale in a span that is not yet swept, which only makes this guess worse.
    const auto will_be_filled = [&](BlockIndex block) {
        return is_free(block) || arena_.state(block - arena_.format(block).blocks_before).is_listed;
    };
    while (end < limit && will_be_filled(end)) {
        ++end;
    }
    const Span pages = arena_.extent_of(span, end - span);
    set_protected(pages, false);
    tracker_.unprotect(pages);
}

} // namespace tenure::detail::libgc
