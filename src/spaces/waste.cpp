#include "spaces/waste.hpp"

namespace tenure::detail {
namespace {

/// Calls `visit(pages)` with the whole pages that follow each humongous object in its run.
template <class Visit>
void for_each_run_end(const Regions& regions, Visit&& visit) {
    for (std::size_t index = 0; index < regions.high_water(); ++index) {
        if (regions.kind(index) == RegionKind::humongous) {
            const Span run = regions.span_of(index, index + regions[index].run);
            const Span pages =
                os::pages_inside({run.start + humongous_offset + regions[index].used, run.end});
            if (!pages.empty() && regions.released_in(pages) == 0) {
                visit(pages);
            }
        }
    }
}

/// Whether the region or run that has these pages wastes enough to give up its huge pages for.
bool is_sparse_around(const Regions& regions, Span pages) {
    const std::size_t first = regions[regions.index_of(pages.start)].head;
    const std::size_t bytes = regions[first].run * regions.region_bytes();
    return regions[first].used <= bytes - bytes / 8;
}

template <class Wanted>
void release_where(Regions& regions, SpaceList spaces, Wanted&& wanted) {
    bool any = false;
    const auto note = [&](Span pages) {
        const bool releases = wanted(pages);
        any = any || releases;
        return releases;
    };
    for_each_run_end(regions, [&](Span pages) {
        if (note(pages)) {
            regions.release_pages(pages);
        }
    });
    for (Space* const space : spaces) {
        space->release_holes(note);
    }
    if (any) {
        regions.settle_releases();
    }
}

} // namespace

void release_waste_if_due(Regions& regions, SpaceList spaces, std::size_t floor_bytes) {
    std::size_t in_runs = 0;
    for_each_run_end(regions, [&](Span pages) {
        in_runs += is_sparse_around(regions, pages) ? pages.size() : 0;
    });
    std::size_t in_holes = 0;
    for (const Space* const space : spaces) {
        in_holes += space->new_hole_bytes();
    }
    // Each space has the rest of its latest region as a hole, so a region for each is not counted
    // as waste.
    const std::size_t little = regions.max_bytes() / 32 + spaces.size() * regions.region_bytes();
    if (regions.free_bytes() < regions.max_bytes() / 4 && in_runs + in_holes > little) {
        release_idle_waste(regions, spaces, 0);
    } else if (in_runs > std::max(regions.taken_bytes() / 4, 16 * mib)) {
        release_idle_waste(regions, {}, floor_bytes);
    }
    regions.review_huge_pages();
}

void release_idle_waste(Regions& regions, SpaceList spaces, std::size_t floor_bytes) {
    release_where(regions, spaces, [&](Span pages) {
        return is_sparse_around(regions, pages) &&
               regions.committed_bytes() + regions.released_in(pages) >= floor_bytes + pages.size();
    });
}

void release_all_waste(Regions& regions, SpaceList spaces) {
    release_where(regions, spaces, [](Span /*pages*/) { return true; });
}

} // namespace tenure::detail
