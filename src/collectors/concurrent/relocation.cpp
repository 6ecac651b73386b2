#include "collectors/concurrent/relocation.hpp"

#include "collectors/concurrent/promoted_slots.hpp"
#include "os/rules.hpp"
#include "tracing/sweep.hpp"

#include <tuple>

namespace tenure::detail {

void ConcurrentRelocation::Selection::clear() {
    candidates_.clear();
    staying_.clear();
}

void ConcurrentRelocation::Selection::evacuate(RelocationSet::Candidate candidate) {
    const std::lock_guard lock{lock_};
    candidates_.push_back(candidate);
}

void ConcurrentRelocation::Selection::keep(std::size_t region) {
    const std::lock_guard lock{lock_};
    staying_.push_back(region);
}

std::span<const RelocationSet::Candidate> ConcurrentRelocation::Selection::ranked() {
    std::sort(candidates_.begin(), candidates_.end(), [](const auto& a, const auto& b) {
        return std::tie(a.live_bytes, a.region) < std::tie(b.live_bytes, b.region);
    });
    return candidates_;
}

void ConcurrentRelocation::relocate_young(const Cycle& cycle) {
    Generation& young = heap_.young;
    TENURE_HOLDS(young.lock);
    run_phase(core_.recorder, cycle, young, Activity::select_relocation_set, [&] {
        young_regions_.clear();
        given_to_fixed_ = 0;
        memory_.in_place.count_gaps();
        SurvivalForecast::Tally eden;
        SurvivalForecast::Tally survivors;
        young.workers.for_each_index(memory_.regions.high_water(), [&](std::size_t region) {
            const RegionKind kind = memory_.regions.kind(region);
            if (is_young(kind) && young.predates_marking(region)) {
                const MarkBitmap::Census live = memory_.marks.count(memory_.regions[region].span);
                if (is_movable(kind)) {
                    (kind == RegionKind::eden ? eden : survivors)
                        .add(memory_.regions[region].used, live.bytes);
                }
                select_young(cycle, region, live);
            }
        });
        survival_.after_young(eden, survivors);
        memory_.in_place.resize_nursery();
        young.relocator.prepare(young.workers, young_regions_.ranked(), cycle.promote_all);
    });
    flip(cycle, young);
    run_phase(core_.recorder, cycle, young, Activity::relocate, [&] { evacuate_young(); });
}

std::size_t ConcurrentRelocation::relocate_old(const Cycle& cycle) {
    Generation& old = heap_.old;
    TENURE_HOLDS(old.lock);
    SurvivalForecast::Tally found;
    run_phase(core_.recorder, cycle, old, Activity::select_relocation_set, [&] {
        old_regions_.clear();
        old.workers.for_each_index(memory_.regions.high_water(),
                                   [&](std::size_t region) { select_old(cycle, region, found); });
        survival_.after_old(found);
        {
            // A scan of the card table reads the forwarding tables for as long as copying is on.
            const std::lock_guard no_scan{heap_.old_objects_lock};
            old.relocator.stop_copying();
        }
        old.relocator.prepare(old.workers, old_regions_.ranked(), false);
    });
    {
        const std::lock_guard young{heap_.young.lock};
        heap_.forget_dead_captures(old);
        flip(cycle, old);
    }
    run_phase(core_.recorder, cycle, old, Activity::relocate, [&] { evacuate_old(); });
    return found.live;
}

// Released pages cost nothing but addresses, so only the last resort counts them as garbage.
bool ConcurrentRelocation::is_sparse(const Cycle& cycle, std::size_t region,
                                     std::size_t live_bytes) const {
    const std::size_t bytes =
        cycle.thorough ? core_.config.region_bytes : memory_.regions.taken_in(region);
    const double limit =
        core_.config.z_fragmentation_limit.value_or(gives_back_memory(cycle.cause) ? 10 : 25);
    const double garbage_percent =
        100 - 100 * static_cast<double>(live_bytes) / static_cast<double>(bytes);
    return garbage_percent > (cycle.thorough ? std::min(2.0, limit) : limit);
}

// Evacuating the region would leave its captured objects behind, and young.
bool ConcurrentRelocation::is_due_for_captured(const Cycle& cycle, std::size_t region,
                                               std::size_t live_bytes) {
    std::size_t bytes = 0;
    memory_.for_each_captured(region, [&](Object object) { bytes += object.size(); });
    if (bytes == 0 || changes_.stacks().any_inside(memory_.regions[region].span)) {
        return false;
    }
    // Heap::collect() must find all garbage. The last resort must leave room, above all.
    return (cycle.promote_all && !cycle.thorough) ||
           ((memory_.in_place.is_due(region, bytes) || cycle.thorough) &&
            memory_.in_place.affords_gaps(live_bytes));
}

// Captured objects can leave every region in eden, where no object that never moves may be born.
// The last resort hands a few such regions over, with their gaps.
bool ConcurrentRelocation::gives_room_to_fixed(std::size_t region) {
    const Region& candidate = memory_.regions[region];
    return candidate.has_captured && !changes_.stacks().any_inside(candidate.span) &&
           given_to_fixed_++ <= core_.config.max_heap_bytes / core_.config.region_bytes / 16;
}

// A dense region is not copied: it ages, and then is promoted, where it is.
void ConcurrentRelocation::select_young(const Cycle& cycle, std::size_t region,
                                        const MarkBitmap::Census& live) {
    Regions& regions = memory_.regions;
    const RegionKind kind = regions.kind(region);
    const bool promote =
        kind == RegionKind::survivor || cycle.promote_all ||
        (cycle.promote_dense && !changes_.stacks().any_inside(regions[region].span));
    if (live.objects == 0) {
        memory_.free_region(region);
        waits_.wake();
    } else if (kind == RegionKind::nursery) {
        regions[region].birth = heap_.young.mark_epoch.load();
        if (memory_.in_place.is_due(region, live.bytes) || cycle.promote_all) {
            regions.set_kind(region, RegionKind::fixed);
        }
        young_regions_.keep(region);
    } else if (cycle.needs_fixed_room && gives_room_to_fixed(region)) {
        regions[region].birth = heap_.young.mark_epoch.load();
        regions.set_kind(region, RegionKind::fixed);
        young_regions_.keep(region);
    } else if (is_due_for_captured(cycle, region, live.bytes)) {
        regions[region].birth = heap_.young.mark_epoch.load();
        regions.set_kind(region, RegionKind::old);
        young_regions_.keep(region);
    } else if (is_sparse(cycle, region, live.bytes) ||
               // Invariant "unfinished": an object in its constructor is never promoted.
               (promote && changes_.stacks().any_inside(regions[region].span))) {
        young_regions_.evacuate({region, live.bytes});
    } else {
        regions[region].birth = heap_.young.mark_epoch.load();
        regions.set_kind(region, promote ? RegionKind::old : RegionKind::survivor);
        young_regions_.keep(region);
    }
}

void ConcurrentRelocation::select_old(const Cycle& cycle, std::size_t region,
                                      SurvivalForecast::Tally& found) {
    const RegionKind kind = memory_.regions.kind(region);
    if (!is_old(kind) || kind == RegionKind::humongous_tail ||
        !heap_.old.predates_marking(region)) {
        return;
    }
    const Regions& regions = memory_.regions;
    if (kind == RegionKind::humongous) {
        const bool marked = memory_.marks.is_marked(regions.humongous_object(region).address());
        const std::size_t bytes = regions.run_bytes(regions[region].used);
        found.add(bytes, marked ? bytes : 0);
        old_regions_.keep(region);
        return;
    }
    const MarkBitmap::Census live = memory_.marks.count(regions[region].span);
    found.add(regions[region].used, live.bytes);
    if (kind == RegionKind::old && live.objects != 0 && is_sparse(cycle, region, live.bytes)) {
        old_regions_.evacuate({region, live.bytes});
    } else {
        old_regions_.keep(region);
    }
}

void ConcurrentRelocation::flip(const Cycle& cycle, Generation& generation) {
    const bool young = &generation == &heap_.young;
    PhaseHook& hook = core_.phase_hook;
    hook.reach(young ? Phase::young_relocation_selected : Phase::old_relocation_selected);
    changes_.change_and_read_stacks({cycle, generation, Activity::pause_relocate_start,
                                     young ? colour::young_remap : colour::old_remap},
                                    false);
    hook.reach(young ? Phase::young_relocation_flipped : Phase::old_relocation_flipped);
    generation.relocator.start_copying(changes_.stacks());
}

// Runs `task(buffers, time_is_up)` on the young workers, and on each thread of the program that
// comes to help.
template <class Task>
void ConcurrentRelocation::share_young(const Task& task) {
    const auto work = [&](const Interrupt& time_is_up) {
        BarrierBuffers buffers;
        task(buffers, time_is_up);
        heap_.healer.flush(buffers);
        buffers.copies.retire();
    };
    // A helper looks at the time only between two regions, and a large one would keep it too long.
    std::optional<Assists::Invitation> invitation;
    if (memory_.regions.region_bytes() <= 2 * mib) {
        invitation.emplace(heap_.assists, [&](unsigned /*seat*/, const Interrupt& time_is_up) {
            work(time_is_up);
        });
    }
    heap_.young.workers.run([&](unsigned /*worker*/) { work(never); });
}

void ConcurrentRelocation::evacuate_young() {
    core_.phase_hook.reach(Phase::young_relocation_started);
    Relocator& relocator = heap_.young.relocator;
    const std::span<Forwarding* const> tables = relocator.set.tables();
    WorkCounter next;
    share_young([&](BarrierBuffers& buffers, const Interrupt& time_is_up) {
        const auto promoted = [&](Object object) { remember_young_slots(heap_, object, buffers); };
        for (std::size_t table = 0; !time_is_up() && (table = next.claim()) < tables.size();) {
            relocator.evacuate(*tables[table], buffers.copies, heap_.current_eden(), promoted);
            waits_.wake();
        }
    });
    const std::span<const std::size_t> staying = young_regions_.staying();
    next.reset();
    share_young([&](BarrierBuffers& buffers, const Interrupt& time_is_up) {
        for (std::size_t task = 0; !time_is_up() && (task = next.claim()) < staying.size();) {
            sweep_young(staying[task], buffers);
            waits_.wake();
        }
    });
}

void ConcurrentRelocation::sweep_young(std::size_t region, BarrierBuffers& buffers) {
    const RegionKind kind = memory_.regions.kind(region);
    if (is_old(kind)) {
        memory_.marks.for_each_live(memory_.regions[region].span, [&](Span live) {
            remember_young_slots(heap_, Object::starting_at(live.start), buffers);
        });
    }
    Space& unmoving = is_old(kind) ? heap_.current_fixed() : heap_.current_nursery();
    sweep_region(memory_, region, is_movable(kind) ? nullptr : &unmoving);
}

// Sweeping comes first, since it frees memory without needing any. The work stops between two
// regions whenever a young cycle wants to scan the card table.
void ConcurrentRelocation::evacuate_old() {
    core_.phase_hook.reach(Phase::old_relocation_started);
    Generation& old = heap_.old;
    const std::span<Forwarding* const> tables = old.relocator.set.tables();
    const std::span<const std::size_t> staying = old_regions_.staying();
    const std::size_t tasks = staying.size() + tables.size();
    WorkCounter next;
    while (next.claimed() < tasks) {
        const std::lock_guard no_scan{heap_.old_objects_lock};
        old.workers.run([&](unsigned /*worker*/) {
            CopyBuffers buffers;
            do {
                const std::size_t task = next.claim();
                if (task < staying.size()) {
                    const bool fixed = memory_.regions.kind(staying[task]) == RegionKind::fixed;
                    sweep_region(memory_, staying[task],
                                 fixed ? &heap_.current_fixed() : &heap_.old_space);
                } else if (task < tasks) {
                    old.relocator.evacuate(*tables[task - staying.size()], buffers, heap_.old_space,
                                           {});
                } else {
                    break;
                }
                waits_.wake();
            } while (!heap_.old_objects_lock.is_wanted());
            buffers.retire();
        });
    }
}

} // namespace tenure::detail
