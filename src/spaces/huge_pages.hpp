#pragma once

#include "spaces/page_ledger.hpp"

#include <array>

namespace tenure::detail {

/// Tells the kernel where the heap may have transparent huge pages.
///
/// A *frame* is the regions that share a huge page, or one larger region. In a frame that is only
/// partly committed, a page fault or khugepaged would make the rest resident too. Such frames are
/// advised against huge pages. That leaves alone the huge pages that exist already.
///
/// Each stretch of advice is a mapping, and a process may have only so many. So there are at most
/// `max_stretches`, and where that is too few a stretch takes in the frames between two. An empty
/// frame in a stretch gets its advice back when it is committed, until the next refresh.
class HugePages {
public:
    static constexpr std::size_t max_stretches = 16;

    HugePages(const RegionMap& map, const PageLedger& ledger, bool wanted);

    /// 1 if the heap has no huge pages.
    [[nodiscard]] std::size_t regions_per_frame() const { return regions_per_frame_; }

    /// Whether touching this region may make the rest of its frame resident.
    [[nodiscard]] bool is_advised(std::size_t region) const {
        return enabled_ && !withdrawn_.test(region / regions_per_frame_);
    }
    [[nodiscard]] bool is_frame_empty(std::size_t region) const;

    /// For a frame that was empty, has been committed whole, and is about to be touched.
    void restore(std::size_t region);

    /// Brings the advice in line with the ledger. It never waits: if another thread is refreshing,
    /// that one makes another pass.
    void refresh();

    /// Gives the frames at both ends of `span` small pages for good. Releasing a part of a huge
    /// page splits it, as khugepaged joins one, and either would make a thread fault on the rest.
    void shelter(Span span);

    /// Lets frames that have filled up again have huge pages. Cheap if no frame is advised against
    /// them.
    void review() {
        if (any_withdrawn_) {
            refresh();
        }
    }

private:
    /// The frames [first, end).
    struct Stretch {
        std::size_t first = 0;
        std::size_t end = 0;
        bool operator==(const Stretch&) const = default;
    };

    /// In address order. Unused entries are empty.
    struct Stretches {
        void add(std::size_t frame);
        bool operator==(const Stretches&) const = default;

        std::array<Stretch, max_stretches + 1> entries{};
        std::size_t count = 0;
    };

    [[nodiscard]] std::size_t committed_in(std::size_t frame) const;
    [[nodiscard]] bool is_partial(std::size_t frame) const;
    [[nodiscard]] Span span_of(Stretch frames) const;
    void advise_anew();

    const RegionMap& map_;
    const PageLedger& ledger_;
    const bool enabled_;
    const std::size_t regions_per_frame_;
    AtomicBits withdrawn_; ///< by frame: advised against huge pages
    AtomicBits sheltered_; ///< by frame
    std::atomic<bool> any_withdrawn_{false};
    std::atomic<std::size_t> restored_runs_{0}; ///< since the last refresh; each splits a stretch
    std::atomic<std::size_t> last_restored_{0};
    std::atomic<bool> outdated_{false};
    std::atomic<bool> refreshing_{false};
    Stretches stretches_; ///< belongs to the thread that has set `refreshing_`
};

} // namespace tenure::detail
