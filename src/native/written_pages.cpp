#include "native/written_pages.hpp"

#include "os/memory.hpp"

#include <mutex>

namespace tenure::detail {

void WrittenPages::add(Reader& reader) {
    const std::lock_guard held{lock};
    reader.next = std::exchange(readers_, &reader);
}

void WrittenPages::remove(Reader& reader) {
    const std::lock_guard held{lock};
    Reader** link = &readers_;
    while (*link != &reader) {
        link = &(*link)->next;
    }
    *link = reader.next;
}

void WrittenPages::set_due(Reader& reader, Span pages) const {
    const std::size_t end = (pages.end - memory_.start) / page_bytes;
    for (std::size_t page = (pages.start - memory_.start) / page_bytes; page < end;) {
        const std::size_t count = std::min(64 - page % 64, end - page);
        __atomic_fetch_or(&reader.due[page / 64], ~std::uint64_t{0} >> (64 - count) << page % 64,
                          __ATOMIC_SEQ_CST);
        page += count;
    }
}

// A fault costs several times what reading the page does. So the few pages that a program writes
// all the time are seldom protected, and go on counting as written.
bool WrittenPages::try_update(Reader& reader, Span pages) {
    Span hull;
    std::size_t bytes = 0;
    const auto note = [&](Span written) {
        set_due(reader, written);
        hull = {bytes == 0 ? written.start : hull.start, written.end};
        bytes += written.size();
    };
    if (!tracker_.visit_written(pages, false, note)) {
        return false;
    }
    constexpr std::size_t few_bytes = 512 * kib;
    if (bytes <= few_bytes && reader.pauses % 16 != 0) {
        return true;
    }
    return tracker_.visit_written(hull, true, [this](Span written) {
        for (Reader* each = readers_; each != nullptr; each = each->next) {
            set_due(*each, written);
        }
    });
}

void WrittenPages::update(Reader& reader, Span pages) {
    constexpr std::size_t least_tracked_bytes = 512 * kib;
    pages = {align_down(pages.start, os::page_bytes()), align_up(pages.end, os::page_bytes())};
    const std::lock_guard held{lock};
    const int callers_errno = errno;
    if (state_ == State::off && pages.end - memory_.start >= least_tracked_bytes) {
        state_ = tracker_.start(memory_).step == nullptr ? State::tracking : State::refused;
    }
    if (state_ != State::tracking || !try_update(reader, pages)) {
        // A scan that failed may have protected pages that it did not report.
        for (Reader* each = readers_; each != nullptr; each = each->next) {
            set_due(*each, pages);
        }
        state_ = state_ == State::tracking ? State::off : state_;
    }
    errno = callers_errno;
}

void WrittenPages::note_fork() {
    tracker_.stop();
    state_ = State::off;
}

} // namespace tenure::detail
