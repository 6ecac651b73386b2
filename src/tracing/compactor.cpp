#include "tracing/compactor.hpp"

#include "tracing/sweep.hpp"

namespace tenure::detail {

Compactor::Compactor(HeapMemory& memory, CellTable& cells, RootTable& roots, Spaces spaces)
    : memory_{memory}, cells_{cells}, roots_{roots}, spaces_{spaces}, plan_{memory},
      roles_(memory.regions.count()) {}

void Compactor::plan(WorkerPool& workers, const ObjectList& pinned, bool thorough) {
    assign_roles(workers, thorough);
    plan_.build(sliding_, pinned);
    for (const SlidePlan::Step& step : plan_.steps()) {
        memory_.regions.set_kind(step.region, step.filled ? RegionKind::old : RegionKind::eden);
        // Objects slide into fillers. What stays free is forbidden again afterwards.
        sanitizer::allow(memory_.regions[step.region].span);
    }
}

void Compactor::compact(WorkerPool& workers) {
    const auto update = [&](Slot slot) {
        if (const Address target = slot.target(); target != 0) {
            slot.point_to(plan_.destination(target), present_bit);
        }
    };
    cells_.for_each(workers, [&](Cell& cell) {
    update_roots(workers);
        for (const Word* const slot : {&cell.owner, &cell.key, &cell.value}) {
            update(slot);
        }
        // A target that is pinned may end up young.
        CellPage::of(&cell).note_young();
    });
    workers.for_each_index(staying_.size() + sliding_.size(), [&](std::size_t task) {
        if (task < staying_.size()) {
            update_in_place(staying_[task]);
        } else {
            slide(task - staying_.size());
        }
    });

    workers.for_each_index(staying_.size() + sliding_.size(), [&](std::size_t task) {
        if (task < staying_.size()) {
            sweep_region(memory_, staying_[task], &space_of(staying_[task]));
        } else {
            memory_.marks.clear(memory_.regions[sliding_[task - staying_.size()]].span);
        }
    });
    finish_sliding();
}

// Even an old target may end up young: a pinned object's region can go to eden.
void Compactor::update_roots(WorkerPool& workers) {
    RootTable::Cursor roots = RootTable::Cursor::over_all(roots_);
    workers.run([&](unsigned /*worker*/) {
        roots.visit_pages([&](const Word* root) {
            if (const Address target = target_of(*root); target != 0) {
                const Address destination = plan_.destination(target);
                Slot{root}.point_to(destination, present_bit);
                if (is_young(memory_.regions.kind_at(destination))) {
                    RootTable::remember(root);
                }
            }
        });
    });
}

void Compactor::assign_roles(WorkerPool& workers, bool thorough) {
    Regions& regions = memory_.regions;
    const std::size_t dense_bytes = regions.region_bytes() - regions.region_bytes() / 32;
    young_live_bytes_ = 0;
    workers.for_each_index(regions.high_water(), [&](std::size_t region) {
        memory_.cards[0].clear(region);
        memory_.cards[1].clear(region);
        memory_.noted.clear(region);
        memory_.sets.clear(region);
        const RegionKind kind = regions.kind(region);
        Role role = Role::none;
        if (kind == RegionKind::fixed || kind == RegionKind::humongous) {
            role = Role::stays;
        } else if (is_walkable(kind)) {
            const std::size_t live = memory_.marks.count(regions[region].span).bytes;
            young_live_bytes_ += is_young(kind) ? live : 0;
            role = !thorough && live >= dense_bytes ? Role::stays : Role::slides;
            regions.set_kind(region, RegionKind::old);
            memory_.sets.forget(region);
        }
        roles_[region] = role;
    });
    sliding_.clear();
    staying_.clear();
    for (std::size_t region = 0; region < regions.high_water(); ++region) {
        if (roles_[region] != Role::none) {
            (roles_[region] == Role::slides ? sliding_ : staying_).push_back(region);
        }
    }
}

void Compactor::remember(Slot slot, Address target) {
    const std::size_t region = memory_.regions.index_of(target);
    if (is_young(memory_.regions.kind(region))) {
        memory_.remembered().add(slot);
    } else if (memory_.sets.is_watched(region)) {
        const std::lock_guard lock{sets_lock_};
        memory_.sets.add(slot, target);
    }
}

TENURE_INLINE void Compactor::update_slots(Object object, Address destination) {
    const bool old = is_old(memory_.regions.kind_at(destination));
    object.for_each_slot([&](Slot slot) __attribute__((always_inline)) {
        if (slot.holds_immediate()) {
            return;
        }
        Address target = slot.target();
        if (target != 0) {
            target = plan_.destination(target);
            const RegionKind kind = memory_.regions.kind_at(target);
            if ((is_young(kind) || kind == RegionKind::humongous) && old) [[unlikely]] {
                remember(slot.moved(object.address(), destination), target);
            }
        }
        slot.point_to(target, old ? colour::armed : present_bit);
    });
}

void Compactor::update_in_place(std::size_t region) {
    if (memory_.regions.kind(region) == RegionKind::humongous) {
        const Object object = memory_.regions.humongous_object(region);
        if (memory_.marks.is_marked(object.address())) {
            update_slots(object, object.address());
        }
        return;
    }
    memory_.marks.for_each_live(memory_.regions[region].span, [&](Span live) {
        const Object object = Object::starting_at(live.start);
        update_slots(object, object.address());
    });
}

void Compactor::slide(std::size_t step) {
    const std::span<const SlidePlan::Step> steps = plan_.steps();
    const Span span = memory_.regions[steps[step].region].span;
    const auto is_vacated = [&] {
        for (std::size_t other = steps[step].first_destination;
             other <= steps[step].last_destination && other < step; ++other) {
            if (roles_[steps[other].region] != Role::slid) {
                return false;
            }
        }
        return true;
    };
    const auto walk = [&](bool update, bool move) __attribute__((always_inline)) {
        memory_.marks.for_each_live(
            span, [&](Span live) __attribute__((always_inline)) {
                const Object object = Object::starting_at(live.start);
                const Object moved{plan_.destination(object.address())};
                if (update) {
                    update_slots(object, moved.address());
                }
                if (!move || moved == object) {
                    return;
                }
                if (moved.start() + live.size() <= live.start) {
                    *pointer_to<Header>(moved.start()) = object.header();
                    copy_body(moved, object, live.size());
                } else {
                    std::memmove(pointer_to(moved.start()), pointer_to(live.start), live.size());
                }
            });
    };

    // Steps start in order, so those awaited are under way. Updating needs no waiting.
    if (is_vacated()) {
        walk(true, true);
    } else {
        walk(true, false);
        for (os::Backoff backoff; !is_vacated();) {
            backoff.wait();
        }
        walk(false, true);
    }
    roles_[steps[step].region] = Role::slid;
}

void Compactor::finish_sliding() {
    for (const SlidePlan::Step& step : plan_.steps()) {
        memory_.regions[step.region].used = step.used;
    }
    for (const Span gap : plan_.gaps()) {
        const std::size_t region = memory_.regions.index_of(gap.start);
        if (gap.size() == memory_.regions.region_bytes()) {
            memory_.free_region(region);
        } else {
            memory_.free_cells(gap);
            space_of(region).add_hole(gap);
        }
    }
    plan_.finish();
}

Space& Compactor::space_of(std::size_t region) {
    const RegionKind kind = memory_.regions.kind(region);
    if (kind == RegionKind::fixed) {
        return spaces_.fixed;
    }
    return kind == RegionKind::eden ? spaces_.eden : spaces_.old;
}

} // namespace tenure::detail
