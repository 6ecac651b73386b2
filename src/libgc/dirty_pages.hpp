#pragma once

#include "blocks/zone.hpp"
#include "libgc/arena.hpp"
#include "libgc/grey_pool.hpp"
#include "os/write_tracker.hpp"

namespace tenure::detail::libgc {

/// Turns the written pages of the scanned zone into marking work. It stands in for a write barrier.
///
/// A page is protected only here, and its marked objects are then always read again. So a marked
/// object that may point to a white one is grey, or on a page that counts as written.
class DirtyPages {
public:
    DirtyPages(const ArenaView& arena, const Zone& zone);

    // The caller of these has the heap's lock, and no other marker is running.

    /// Begins tracking, or again after it was lost.
    [[nodiscard]] os::WriteTracker::Refusal start();
    /// For a forked child.
    void stop();
    /// The threads are stopped. If tracking has been lost, every page counts as written.
    void gather_in_pause(GreyPool& pool);

    [[nodiscard]] bool is_tracking() const { return is_tracking_; }

    // For the background marker.

    /// Protects the written pages of the spans. Returns false if tracking has been lost.
    bool gather_and_protect(GreyPool& pool);
    void unprotect_all();

    /// The pages with marked objects that have been gathered since the last call.
    std::size_t take_page_count() { return gathered_bytes_.exchange(0) / (4 * kib); }

    /// For a thread that is about to fill this span. One system call spares it a fault on each of
    /// its pages, and on those of the blocks after it that have room.
    void expect_writes(BlockIndex span);

private:
    void gather(Span written);
    [[nodiscard]] bool has_marked_objects(BlockIndex block) const;
    void set_protected(Span pages, bool value);
    [[nodiscard]] bool is_free(BlockIndex block) const {
        return arena_.format(block).object_bytes() == 0;
    }

    const ArenaView& arena_;
    const Zone& zone_;
    os::WriteTracker tracker_;
    std::atomic<bool> is_tracking_{false};
    GreyStack found_;
    std::atomic<std::size_t> gathered_bytes_{0};
    /// Whether each block may be protected. Only a hint, so relaxed.
    os::Mapping hint_memory_;
    bool* const is_protected_ = pointer_to<bool>(hint_memory_.span().start);
};

} // namespace tenure::detail::libgc
