#pragma once

#include "os/callback.hpp"
#include "spaces/committer.hpp"
#include "spaces/dumped_part.hpp"
#include "spaces/free_regions.hpp"
#include "spaces/page_ledger.hpp"
#include "spaces/region_map.hpp"

namespace tenure::detail {

/// Takes and frees regions, and pages of them, within -Xmx. It joins four parts: FreeRegions says
/// who gets a region, PageLedger counts pages, Committer deals with the system's memory, and
/// DumpedPart with core files.
///
/// Nothing that takes or frees waits for another thread.
class Regions : public RegionMap {
public:
    /// `on_release` is told of free regions whose memory goes back to the system.
    Regions(const Config& config, Callback<void(Span)> on_release);

    /// Takes one region, if that leaves at least `reserve` bytes free.
    Region* take(RegionKind kind, std::uint32_t birth, std::size_t reserve = 0);

    /// Takes a run of regions for an object of `bytes`, and starts it with a blank header.
    Object take_humongous(std::size_t bytes, std::uint32_t birth, std::size_t reserve = 0);

    /// Whether take() and take_humongous() would succeed.
    [[nodiscard]] bool can_take(std::size_t reserve = 0) const { return has_run(1, reserve); }
    [[nodiscard]] bool fits_humongous(std::size_t bytes, std::size_t reserve = 0) const {
        return has_run(run_bytes(bytes) >> shift(), reserve);
    }

    /// Frees a region, or the humongous run that it starts. Its side tables are clear.
    void free(std::size_t index);

    // Pages of a taken region. `span` lies in one region, and no other thread is releasing it.

    /// Gives the system the whole pages inside `span`, and refunds them. They hold no object, no
    /// filler's header and no hole's link. Call settle_releases() after the last.
    void release_pages(Span span);
    void settle_releases() { committer_.huge_pages.refresh(); }

    /// The bytes of released pages that overlap `span`.
    [[nodiscard]] std::size_t released_in(Span span) const { return ledger_.released_in(span); }

    /// Makes `span` fit to be written, if that leaves at least `reserve` bytes free.
    [[nodiscard]] bool try_recommit(Span span, std::size_t reserve);

    /// The same for a collector that cannot fail, and will free at least as much. It may pass -Xmx.
    void recommit(Span span) {
        if (!ledger_.is_whole(index_of(span.start))) [[unlikely]] {
            recommit_released(span, 0);
        }
    }

    /// Gives free regions back to the system until `bytes` are committed or none is left. For a
    /// collector: it may wait for the Pager.
    void uncommit_down_to(std::size_t bytes);

    /// Lets memory that has filled up again have huge pages.
    void review_huge_pages() { committer_.huge_pages.review(); }

    /// See HugePages::shelter().
    void shelter(Span object) { committer_.huge_pages.shelter(object); }

    FaultAhead& fault_ahead() { return committer_.fault_ahead; }
    /// For the Pager. Returns false if nothing is due.
    bool fault_in_next();
    void prepare_fork(ForkPlan& plan) {
        plan.hold(shrinking_lock_);
        committer_.prepare_fork(plan);
    }

    [[nodiscard]] std::size_t max_bytes() const { return ledger_.limit_bytes(); }
    /// The size of the regions in use, less their released pages.
    [[nodiscard]] std::size_t taken_bytes() const { return ledger_.charged_bytes(); }
    [[nodiscard]] std::size_t taken_in(std::size_t index) const {
        return ledger_.committed_in(index);
    }
    [[nodiscard]] std::size_t free_bytes() const {
        return minus_or_zero(max_bytes(), taken_bytes());
    }
    /// The ledger passes -Xmx for a moment when a region is committed before a spare one goes.
    [[nodiscard]] std::size_t committed_bytes() const {
        return std::min(max_bytes(), ledger_.committed_bytes());
    }

    /// The most that can be resident.
    [[nodiscard]] std::size_t touched_bytes() const {
        return std::min(committed_bytes(), committer_.touched_end() << shift());
    }

    struct Usage {
        std::size_t young = 0;
        std::size_t old = 0;
        std::size_t survivor = 0;        ///< part of `young`
        std::size_t nursery = 0;         ///< part of `young`
        std::size_t old_taken = 0;       ///< the old regions' part of taken_bytes()
        std::size_t humongous_taken = 0; ///< part of `old_taken`
        [[nodiscard]] std::size_t total() const { return young + old; }
    };
    [[nodiscard]] Usage usage() const;

private:
    [[nodiscard]] bool has_run(std::size_t length, std::size_t reserve) const;
    /// Returns the first of `length` regions that are ready for use, but have no kind yet.
    std::optional<std::size_t> occupy(std::size_t length, std::uint32_t birth, std::size_t reserve);
    void recommit_released(Span span, std::size_t paid_bytes);

    FreeRegions free_;
    PageLedger ledger_;
    Committer committer_;
    DumpedPart dumped_;
    std::mutex shrinking_lock_; ///< for DumpedPart::shrink(), and for covering what is not claimed
};

} // namespace tenure::detail
