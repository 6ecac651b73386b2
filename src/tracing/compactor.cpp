#include "tracing/compactor.hpp"

#include "os/rules.hpp"
#include "tracing/sweep.hpp"

namespace tenure::detail {

Compactor::Compactor(HeapMemory& memory, CellTable& cells, RootTable& roots, Spaces spaces)
    : memory_{memory}, cells_{cells}, roots_{roots}, spaces_{spaces}, plan_{memory},
      roles_(memory.regions.count()) {}

void Compactor::plan(WorkerPool& workers, const ObjectList& pinned, bool thorough) {
    TENURE_RULE(spaces_.eden.hole_bytes() + spaces_.old.hole_bytes() == 0,
                "the spaces have no holes when objects slide");
    assign_roles(workers, thorough);
    plan_.build(workers, sliding_, pinned);
    for (const SlidePlan::Step& step : plan_.steps()) {
        memory_.regions.set_kind(step.region, step.filled ? RegionKind::old : RegionKind::eden);
        // Objects slide into fillers. What stays free is poisoned again afterwards.
        sanitizer::allow(memory_.regions[step.region].span);
    }
}

void Compactor::compact(WorkerPool& workers) {
    update_roots(workers);
    update_cells(workers);
    const std::size_t tasks = staying_.size() + sliding_.size();
    workers.for_each_index(tasks, [&](std::size_t task) {
        if (task < staying_.size()) {
            update_in_place(staying_[task]);
        } else {
            slide(task - staying_.size());
        }
    });
    workers.for_each_index(tasks, [&](std::size_t task) {
        if (task >= staying_.size()) {
            finish_step(plan_.steps()[task - staying_.size()]);
        } else if (const std::size_t region = staying_[task]; roles_[region] == Role::stays) {
            sweep_region(memory_, region, &space_of(region));
        }
    });
    plan_.finish(workers);
    if (released_pages_.exchange(false)) {
        memory_.regions.settle_releases();
    }
}

void Compactor::assign_roles(WorkerPool& workers, bool thorough) {
    const std::size_t count = memory_.regions.high_water();
    young_live_bytes_ = 0;
    workers.for_each_index(
        count, [&](std::size_t region) { roles_[region] = prepare_region(region, thorough); });
    sliding_.clear();
    staying_.clear();
    for (std::size_t region = 0; region < count; ++region) {
        if (roles_[region] != Role::none) {
            (roles_[region] == Role::slides ? sliding_ : staying_).push_back(region);
        }
    }
}

// Cards and remembered sets are emptied here, and filled again as the slots are updated.
Compactor::Role Compactor::prepare_region(std::size_t region, bool thorough) {
    Regions& regions = memory_.regions;
    memory_.cards[0].clear(region);
    memory_.cards[1].clear(region);
    memory_.noted.clear(region);
    memory_.sets.clear(region);
    const RegionKind kind = regions.kind(region);
    if (kind == RegionKind::humongous_tail) {
        const Object object = regions.humongous_object(region);
        return memory_.marks.is_marked(object.address()) && object.has_references()
                   ? Role::continues_run
                   : Role::none;
    }
    if (kind == RegionKind::nursery &&
        memory_.in_place.is_due(region, memory_.marks.count(regions[region].span).bytes)) {
        regions.set_kind(region, RegionKind::fixed);
    }
    if (!is_movable(kind)) {
        return kind == RegionKind::free ? Role::none : Role::stays;
    }
    const std::size_t live = memory_.marks.count(regions[region].span).bytes;
    young_live_bytes_ += is_young(kind) ? live : 0;
    regions.set_kind(region, RegionKind::old);
    memory_.sets.forget(region);
    const std::size_t dense_bytes = regions.region_bytes() - regions.region_bytes() / 32;
    return !thorough && live >= dense_bytes ? Role::stays : Role::slides;
}

// Even an old target may end up young: a pinned object's region can go to eden.
void Compactor::update_roots(WorkerPool& workers) {
    RootTable::Cursor roots = RootTable::Cursor::over_all(roots_);
    workers.run([&](unsigned /*worker*/) {
        roots.visit_pages([&](const Word* root) {
            if (const Address target = Slot{root}.target(); target != 0) {
                const Address destination = plan_.destination(target);
                Slot{root}.point_to(destination,
                                    present_bit | (Slot{root}.colour() & colour::lent));
                if (is_young(memory_.regions.kind_at(destination))) {
                    RootTable::remember(root);
                }
            }
        });
    });
}

void Compactor::update_cells(WorkerPool& workers) {
    cells_.for_each(workers, [&](Cell& cell) {
        for (const Slot slot : {Slot{&cell.owner}, Slot{&cell.key}, Slot{&cell.value}}) {
            if (const Address target = slot.target(); target != 0) {
                slot.point_to(plan_.destination(target), present_bit);
            }
        }
        // A target that is pinned may end up young.
        CellPage::of(&cell).note_young();
    });
}

void Compactor::remember(Slot slot, Address target) {
    const std::size_t region = memory_.regions.index_of(target);
    if (is_young(memory_.regions.kind(region))) {
        memory_.remembered().add(slot);
    } else if (memory_.sets.is_watched(region)) {
        memory_.sets.add(slot, target);
    }
}

// `holder` will be at `destination`, which is `old` or not.
TENURE_INLINE void Compactor::update_slot(Slot slot, Object holder, Address destination, bool old) {
    if (slot.holds_immediate()) {
        return;
    }
    Address target = slot.target();
    if (target != 0) {
        target = plan_.destination(target);
        const RegionKind kind = memory_.regions.kind_at(target);
        if ((is_young(kind) || is_humongous(kind)) && old) [[unlikely]] {
            remember(slot.moved(holder.address(), destination), target);
        }
    }
    slot.point_to(target, old ? colour::armed : present_bit);
}

TENURE_INLINE void Compactor::update_slots(Object object, Address destination) {
    const bool old = is_old(memory_.regions.kind_at(destination));
    object.for_each_slot([&](Slot slot) __attribute__((always_inline)) {
        update_slot(slot, object, destination, old);
    });
}

void Compactor::update_shared_slot(Slot slot, Object holder) {
    if (!memory_.immortals.arm_if_shared(slot)) {
        update_slot(slot, holder, holder.address(), true);
    }
}

void Compactor::update_in_place(std::size_t region) {
    if (is_humongous(memory_.regions.kind(region))) {
        update_part_of_run(region);
        return;
    }
    const bool is_shared = memory_.regions[region].has_immortals;
    memory_.marks.for_each_live(memory_.regions[region].span, [&](Span live) {
        const Object object = Object::starting_at(live.start);
        if (is_shared) [[unlikely]] {
            object.for_each_slot([&](Slot slot) { update_shared_slot(slot, object); });
        } else {
            update_slots(object, object.address());
        }
    });
}

// The first region's task has the fields. Each task has the elements that begin in its region.
void Compactor::update_part_of_run(std::size_t region) {
    const Object object = memory_.regions.humongous_object(region);
    if (!memory_.marks.is_marked(object.address())) {
        return;
    }
    const Span span = memory_.regions[region].span;
    const Layout& layout = object.layout();
    const bool is_shared = memory_.regions[region].has_immortals;
    const auto update = [&](Slot slot) {
        is_shared ? update_shared_slot(slot, object)
                  : update_slot(slot, object, object.address(), true);
    };
    if (span.contains(object.address())) {
        object.for_each_field_slot(layout, update);
    }
    if (layout.shape >= Layout::Shape::reference_array) {
        const auto elements_before = [&](Address address) {
            const std::size_t bytes = minus_or_zero(address, object.start() + layout.bytes);
            return std::min(object.length(layout),
                            (bytes + layout.element_bytes - 1) / layout.element_bytes);
        };
        object.for_each_element_slot(layout, elements_before(span.start), elements_before(span.end),
                                     update);
    }
}

bool Compactor::are_destinations_vacated(std::size_t step) const {
    const std::span<const SlidePlan::Step> steps = plan_.steps();
    const SlidePlan::Range destinations = steps[step].destinations;
    for (std::size_t other = destinations.first; other < std::min(destinations.end, step);
         ++other) {
        if (roles_[steps[other].region] != Role::vacated) {
            return false;
        }
    }
    return true;
}

void Compactor::slide(std::size_t step) {
    Regions& regions = memory_.regions;
    const SlidePlan::Step& own = plan_.steps()[step];
    const auto walk = [&](bool update, bool move) __attribute__((always_inline)) {
        memory_.marks.for_each_live(
            regions[own.region].span, [&](Span live) __attribute__((always_inline)) {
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
    const auto commit_destinations = [&] {
        for (const SlidePlan::Move& move : plan_.moves_of(own)) {
            regions.recommit(move.to);
        }
    };

    if (are_destinations_vacated(step)) {
        commit_destinations();
        walk(true, true);
    } else {
        // References can be updated before the destinations are vacated, so that is done while
        // waiting.
        walk(true, false);
        for (os::Backoff backoff; !are_destinations_vacated(step);) {
            backoff.wait();
        }
        commit_destinations();
        walk(false, true);
    }
    if (regions.taken_bytes() > regions.max_bytes()) {
        release_vacated(own);
    }
    roles_[own.region] = Role::vacated;
}

// Sliding into released pages makes them resident. To stay within -Xmx, the memory that the objects
// have left goes back at once, and not when the pause ends.
void Compactor::release_vacated(const SlidePlan::Step& step) {
    const Span span = memory_.regions[step.region].span;
    const std::span<const SlidePlan::Move> moves = plan_.moves_of(step);
    Address from = std::max(span.start, moves.empty() ? 0 : moves.back().to.end) + min_hole_bytes;
    for (const Span obstacle : plan_.obstacles_of(step)) {
        memory_.regions.release_pages({from, obstacle.start});
        from = std::max(from, obstacle.end);
    }
    memory_.regions.release_pages({from, span.end});
    released_pages_ = true;
}

void Compactor::finish_step(const SlidePlan::Step& step) {
    Region& region = memory_.regions[step.region];
    memory_.marks.clear({step.first_block, region.span.end});
    if (step.used == 0) {
        memory_.free_region(step.region);
        return;
    }
    region.used = step.used;
    for (const Span gap : plan_.gaps_of(step)) {
        memory_.free_chunks(gap);
        space_of(step.region).add_hole(gap);
    }
}

Space& Compactor::space_of(std::size_t region) {
    const RegionKind kind = memory_.regions.kind(region);
    if (!is_movable(kind)) {
        return is_young(kind) ? spaces_.nursery : spaces_.fixed;
    }
    return is_young(kind) ? spaces_.eden : spaces_.old;
}

} // namespace tenure::detail
