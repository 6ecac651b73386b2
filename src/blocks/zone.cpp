#include "blocks/zone.hpp"

namespace tenure::detail::blocks {

namespace {

constexpr std::size_t blocks_per_huge_page = os::huge_page_bytes / block_bytes;
/// A small program should not pay for whole huge pages.
constexpr std::size_t first_huge_block = 2 * blocks_per_huge_page;
constexpr std::size_t blocks_ahead = 2 * blocks_per_huge_page;
constexpr std::size_t blocks_per_step = 16 * blocks_per_huge_page;

} // namespace

Zone::Zone(BlockAddresses arena, BlockIndex first, std::size_t capacity, bool uses_huge_pages)
    : arena_{arena}, first_{first}, capacity_{capacity},
      uses_huge_pages_{uses_huge_pages}, huge_end_{first_huge_block} {
    // So that it never moves, and a change that a fork cuts short can only lose some blocks.
    groups_.reserve(capacity / 64 + 1);
    // The first block is never used, since the library's own frames often hold its address.
    groups_.push_back({.taken = 1});
}

std::size_t Zone::next_that_is(bool taken, std::size_t from, std::size_t limit) const {
    for (; from < limit && from / 64 < groups_.size(); from = align_down(from, 64) + 64) {
        const std::uint64_t bits = groups_[from / 64].taken;
        if (const std::uint64_t wanted = (taken ? bits : ~bits) >> from % 64; wanted != 0) {
            return std::min(limit, from + static_cast<std::size_t>(std::countr_zero(wanted)));
        }
    }
    return taken ? limit : std::min(from, limit);
}

std::optional<Zone::Run> Zone::find(std::size_t count) {
    std::size_t& hint = search_from_[std::min(count, search_from_.size()) - 1];
    std::size_t start = hint;
    for (;;) {
        start = next_that_is(false, start, capacity_);
        if (count > capacity_ - start) {
            return {};
        }
        const std::size_t end = next_that_is(true, start, start + count);
        if (end == start + count) {
            break;
        }
        start = end;
    }
    if (count <= search_from_.size()) {
        hint = start;
    }
    Run run{.first = first_ + start, .count = count, .fresh_bytes = count * block_bytes, .stale{}};
    for (std::size_t block = start; block < std::min(start + count, touched_.load()); ++block) {
        if (is_resident(block)) {
            run.fresh_bytes -= block_bytes;
            run.stale = {run.stale.empty() ? arena_.start_of(first_ + block) : run.stale.start,
                         arena_.start_of(first_ + block + 1)};
        }
    }
    return run;
}

void Zone::take(const Run& run) {
    const std::size_t start = run.first - first_;
    const std::size_t end = start + run.count;
    while (groups_.size() * 64 < end) {
        groups_.push_back({});
    }
    for (std::size_t block = start; block < end; ++block) {
        groups_[block / 64].taken |= std::uint64_t{1} << block % 64;
        groups_[block / 64].resident |= std::uint64_t{1} << block % 64;
    }
    taken_count_ += run.count;
    store_relaxed(resident_count_, resident_count_ + run.fresh_bytes / block_bytes);
    if (end > align_up(touched_, blocks_per_step)) {
        const std::size_t included = std::min(align_up(end, blocks_per_step), capacity_);
        os::include_in_core(arena_.extent_of(first_, included), true);
    }
    if (end > touched_) {
        touched_ = end;
    }
    // Where no block has been released, the advice can go well ahead, which saves system calls.
    if (end == touched_ && end + blocks_ahead + blocks_per_huge_page > huge_end_) {
        set_huge_end(std::min(align_up(end, blocks_per_step) + blocks_per_step, capacity_));
    } else if (end > huge_end_ && run.fresh_bytes != 0) {
        set_huge_end(align_up(end, blocks_per_huge_page));
    }
}

Span Zone::next_to_be_touched() const {
    const std::size_t start = align_up(touched_, blocks_per_huge_page);
    return arena_.extent_of(first_ + start, std::min(blocks_ahead, capacity_ - start));
}

void Zone::put_back(BlockIndex first, std::size_t count) {
    const std::size_t start = first - first_;
    for (std::size_t block = start; block < start + count; ++block) {
        groups_[block / 64].taken &= ~(std::uint64_t{1} << block % 64);
    }
    taken_count_ -= count;
    // A longer run may now begin with free blocks that come before these.
    for (std::size_t length = 0; length < search_from_.size(); ++length) {
        search_from_[length] = std::min(search_from_[length], minus_or_zero(start, length));
    }
}

std::size_t Zone::release(std::size_t bytes) {
    const auto spare_in = [&](std::size_t group) {
        return groups_[group].resident & ~groups_[group].taken;
    };
    const auto is_spare = [&](std::size_t block) {
        return (spare_in(block / 64) >> block % 64 & 1) != 0;
    };
    std::size_t released = 0;
    for (std::size_t end = touched_; end != 0 && released < bytes;) {
        if (!is_spare(end - 1)) {
            end = spare_in((end - 1) / 64) == 0 ? align_down(end - 1, 64) : end - 1;
            continue;
        }
        std::size_t start = end - 1;
        while (start != 0 && is_spare(start - 1) &&
               released + (end - start) * block_bytes < bytes) {
            --start;
        }
        const Span pages = os::pages_inside(arena_.extent_of(first_ + start, end - start));
        // Otherwise khugepaged would fill the pages in again.
        set_huge_end(std::min(huge_end_, align_down(start, blocks_per_huge_page)));
        if (!os::release_pages(pages)) {
            break;
        }
        for (Address address = pages.start; address < pages.end; address += block_bytes) {
            const std::size_t block = arena_.block_of(address) - first_;
            groups_[block / 64].resident &= ~(std::uint64_t{1} << block % 64);
        }
        released += pages.size();
        end = start;
    }
    store_relaxed(resident_count_, resident_count_ - released / block_bytes);
    return released;
}

void Zone::set_huge_end(std::size_t block) {
    const std::size_t now = std::max(block, first_huge_block);
    const std::size_t before = std::exchange(huge_end_, now);
    if (uses_huge_pages_) {
        os::use_huge_pages({arena_.start_of(first_ + std::min(before, now)),
                            arena_.start_of(first_ + std::max(before, now))},
                           now > before);
    }
}

} // namespace tenure::detail::blocks
