#include "collectors/concurrent/checkpoints.hpp"
#include "collectors/concurrent/concurrent_collector.hpp"
#include "tracing/sweep.hpp"

namespace tenure::detail {
namespace {

/// Sparsest first: they free the most memory for the least copying.
void prepare_relocation(Generation& generation, bool promote_all) {
    std::sort(generation.candidates.begin(), generation.candidates.end(),
              [](const auto& a, const auto& b) {
                  return std::tie(a.live.bytes, a.region) < std::tie(b.live.bytes, b.region);
              });
    generation.relocator.prepare(generation.candidates, promote_all);
}

} // namespace

bool ConcurrentCollector::is_sparse(const Cycle& cycle, std::size_t live_bytes) const {
    const double garbage_percent =
        100 - 100 * static_cast<double>(live_bytes) / static_cast<double>(config.region_bytes);
    return garbage_percent > (cycle.thorough ? std::min(2.0, config.z_fragmentation_limit)
                                             : config.z_fragmentation_limit);
}

// A dense region is not copied: it ages, and then is promoted, where it is.
void ConcurrentCollector::select_young(const Cycle& cycle) {
    Regions& regions = memory.regions;
    young_.candidates.clear();
    young_.staying.clear();
    for (std::size_t region = 0; region < regions.high_water(); ++region) {
        const RegionKind kind = regions.kind(region);
        if (!is_young(kind) || !young_.predates_marking(region)) {
            continue;
        }
        const MarkBitmap::Census live = memory.marks.count(regions[region].span);
        const bool promote = kind == RegionKind::survivor || cycle.promote_all;
        if (live.objects == 0) {
            memory.free_region(region);
            note_freed();
        } else if (is_sparse(cycle, live.bytes) ||
                   // Invariant "unfinished": an object in its constructor is never promoted.
                   (promote && stacks_.any_inside(regions[region].span))) {
            young_.candidates.push_back({region, live});
        } else {
            regions[region].birth = young_.mark_epoch.load();
            regions.set_kind(region, promote ? RegionKind::old : RegionKind::survivor);
            young_.staying.push_back(region);
        }
    }
    prepare_relocation(young_, cycle.promote_all);
}

void ConcurrentCollector::select_old(const Cycle& cycle) {
    Regions& regions = memory.regions;
    old_.candidates.clear();
    old_.staying.clear();
    for (std::size_t region = 0; region < regions.high_water(); ++region) {
        const RegionKind kind = regions.kind(region);
        if (!is_old(kind) || kind == RegionKind::humongous_tail || !old_.predates_marking(region)) {
            continue;
        }
        const MarkBitmap::Census live = kind == RegionKind::old
                                            ? memory.marks.count(regions[region].span)
                                            : MarkBitmap::Census{};
        if (live.objects != 0 && is_sparse(cycle, live.bytes)) {
            old_.candidates.push_back({region, live});
        } else {
            old_.staying.push_back(region);
        }
    }
    // The card scan looks at the tables of a relocation that has started copying.
    {
        const std::lock_guard gate{gate_};
        old_.relocator.stop_copying();
    }
    prepare_relocation(old_, false);
}

void ConcurrentCollector::start_relocation(const Cycle& cycle, Generation& generation) {
    const bool young = &generation == &young_;
    core.phase_hook.reach(young ? Phase::young_relocation_selected
                                : Phase::old_relocation_selected);
    ReportStack checkpoint{stacks_};
    gather_stacks(cycle, generation, "Pause Relocate Start", checkpoint,
                  young ? colour::young_remap : colour::old_remap);
    core.phase_hook.reach(young ? Phase::young_relocation_flipped : Phase::old_relocation_flipped);
    stacks_.sort(memory.regions.span());
    generation.relocator.start_copying(stacks_);
}

// The flip has made all young bits stale, so a store to such a slot takes the slow path and finds
// its holder old. Only a null that a constructor wrote after the marker passed is still unarmed.
void ConcurrentCollector::remember_young_slots(Object promoted) {
    CardTable& cards = memory.cards[epochs_.load().parity(colour::young_mark)];
    promoted.for_each_slot([&](Slot slot) {
        if (const Word word = load_slot(slot);
            Epochs::has_young_bits(word) || is_first_null(word)) {
            cards.add(slot);
        }
    });
}

void ConcurrentCollector::relocate_young() {
    core.phase_hook.reach(Phase::young_relocation_started);
    const std::span<Forwarding* const> tables = young_.relocator.set.tables();
    const std::function<void(Object)> promoted = [this](Object object) {
        remember_young_slots(object);
    };
    std::atomic<std::size_t> next{0};
    young_.workers.run([&](unsigned /*worker*/) {
        CopyBuffers buffers;
        for (std::size_t table = next++; table < tables.size(); table = next++) {
            young_.relocator.evacuate(*tables[table], buffers, current_eden(), promoted);
            note_freed();
        }
        buffers.retire();
    });
    young_.workers.for_each_index(young_.staying.size(), [&](std::size_t task) {
        const std::size_t region = young_.staying[task];
        if (is_old(memory.regions.kind(region))) {
            memory.marks.for_each_live(memory.regions[region].span, [&](Span live) {
                remember_young_slots(Object::starting_at(live.start));
            });
        }
        sweep_region(memory, region, nullptr);
    });
}

// Sweeping comes first, since it frees memory without needing any.
void ConcurrentCollector::relocate_old() {
    core.phase_hook.reach(Phase::old_relocation_started);
    const std::span<Forwarding* const> tables = old_.relocator.set.tables();
    const std::size_t sweeps = old_.staying.size();
    std::atomic<std::size_t> next{0};
    while (next < sweeps + tables.size()) {
        const std::lock_guard gate{gate_};
        old_.workers.run([&](unsigned /*worker*/) {
            CopyBuffers buffers;
            do {
                const std::size_t task = next++;
                if (task < sweeps) {
                    const std::size_t region = old_.staying[task];
                    const bool fixed = memory.regions.kind(region) == RegionKind::fixed;
                    sweep_region(memory, region, fixed ? &current_fixed() : &old_space_);
                } else if (task < sweeps + tables.size()) {
                    old_.relocator.evacuate(*tables[task - sweeps], buffers, old_space_, {});
                } else {
                    break;
                }
                note_freed();
            } while (!gate_.is_wanted());
            buffers.retire();
        });
    }
}

} // namespace tenure::detail
