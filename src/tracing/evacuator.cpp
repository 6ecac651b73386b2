#include "tracing/evacuator.hpp"

#include "native/scanned_memory.hpp"
#include "os/stopwatch.hpp"
#include "tracing/evacuator_worker.hpp"
#include "tracing/sweep.hpp"

namespace tenure::detail {

EvacuationResult& EvacuationResult::operator+=(const EvacuationResult& other) {
    for (std::size_t age = 0; age < bytes_by_age.size(); ++age) {
        bytes_by_age[age] += other.bytes_by_age[age];
        survivors_by_age[age] += other.survivors_by_age[age];
        survivor_bytes += other.survivors_by_age[age];
    }
    promoted_bytes += other.promoted_bytes;
    old_bytes += other.old_bytes;
    remembered_slots += other.remembered_slots;
    scanning += other.scanning;
    copying += other.copying;
    failed = failed || other.failed;
    return *this;
}

Evacuator::Evacuator(HeapMemory& memory, RootTable& roots, WorkerPool& workers, Spaces spaces,
                     const WeakProcessor::Parts& parts, WorkerPool& cell_workers)
    : memory_{memory}, roots_{roots},
      finalizers_{parts.finalizers}, workers_{workers}, spaces_{spaces},
      fates_(memory.regions.count()), reached_(memory.regions.count()),
      in_cell_(memory.regions.count()), weak_{parts, cell_workers, waiters_},
      queues_{workers.size()}, lists_(workers.size()) {}

EvacuationResult Evacuator::run(const EvacuationPlan& plan, const StackWords& stacks) {
    Stopwatch watch;
    plan_ = plan;
    result_ = {};
    survivor_room_ = plan.survivor_bytes;
    choose_regions();
    stacks.resolve(memory_, workers_, pinned_,
                   [&](std::size_t region) { return fates_[region] >= Fate::young; });
    for (const Object object : pinned_) {
        if (is_movable(memory_.regions.kind_at(object.address()))) {
            object.set_flag(Header::kept_bit);
        } else {
            static_cast<void>(memory_.marks.mark<false>({object.address(), object.extent().end}));
        }
    }

    StepTimes& steps = result_.steps;
    steps.add(Step::prepare, watch.lap());
    gather_remembered_sets();
    steps.add(Step::merge_remembered_sets, watch.lap());
    copy_live_objects();
    finalizers_.for_each_young_due([&](Object due) { wanted_.push_back(due.address()); });
    copy_wanted();
    steps.add(Step::copy, watch.lap());
    process_cells();
    steps.add(Step::process_references, watch.lap());
    free_regions();
    free_dead_humongous(stacks);
    finalizers_.release_young();
    steps.add(Step::free_regions, watch.lap());

    // The workers have summed their own times. These become shares of the time that has passed.
    const Duration parallel = steps.of(Step::copy) + steps.of(Step::process_references);
    const double share = seconds(result_.scanning) / seconds(result_.scanning + result_.copying);
    result_.copying = from_seconds((1 - share) * seconds(parallel));
    result_.scanning = steps.of(Step::merge_remembered_sets) + parallel - result_.copying;
    return result_;
}

void Evacuator::choose_regions() {
    spaces_.eden.restart(0);
    spaces_.survivor.restart(0);
    spaces_.nursery.restart(0);
    has_nursery_ = false;
    for (std::size_t region = 0; region < memory_.regions.high_water(); ++region) {
        const RegionKind kind = memory_.regions.kind(region);
        if (kind == RegionKind::humongous) {
            const Object object = memory_.regions.humongous_object(region);
            const TypeInfo* const info = object.layout().info;
            if (object.has_references() || (info != nullptr && info->destroy != nullptr)) {
                memory_.sets.forget(region);
            }
        }
        const Fate otherwise = memory_.sets.is_watched(region) ? Fate::watched : Fate::stays;
        fates_[region] = !is_young(kind) ? otherwise : is_movable(kind) ? Fate::young : Fate::swept;
        has_nursery_ = has_nursery_ || fates_[region] == Fate::swept;
        reached_[region] = 0;
        in_cell_[region] = 0;
    }
    for (const std::size_t region : plan_.old_regions) {
        fates_[region] = Fate::old;
        // The region's cards are not needed: every slot of a live object is scanned as it is
        // copied.
        memory_.remembered().clear(region);
    }
}

void Evacuator::gather_remembered_sets() {
    if (plan_.old_regions.empty()) {
        return;
    }
    workers_.for_each_index(plan_.old_regions.size(), [&](std::size_t task) {
        memory_.sets.for_each_slot(plan_.old_regions[task], [&](Slot slot) {
            if (fates_[memory_.regions.index_of(slot.address())] != Fate::old) {
                memory_.remembered().add(slot);
            }
            return true;
        });
    });
    for (const std::size_t region : plan_.old_regions) {
        memory_.sets.forget(region);
    }
}

template <class Work>
void Evacuator::run_workers(Work&& work) {
    const Interrupt interrupt = never;
    const auto work_and_steal = [&](auto&& worker, unsigned index) {
        queues_.enter();
        work(worker, index);
        while (queues_.steal(index, interrupt)) {
            worker.drain();
        }
    };
    workers_.run([&](unsigned index) {
        if (workers_.size() == 1) {
            work_and_steal(Worker<false>{*this, index}, index);
        } else {
            work_and_steal(Worker<true>{*this, index}, index);
        }
    });
    queues_.regroup();
}

void Evacuator::copy_live_objects() {
    CardTable& cards = memory_.swap_cards();
    const std::size_t region_count = memory_.regions.high_water();
    WorkCounter next_pinned;
    WorkCounter next_region;
    // Roots have no remembered set for each old region, so a mixed collection reads them all.
    RootTable::Cursor roots = plan_.old_regions.empty() ? RootTable::Cursor::over_remembered(roots_)
                                                        : RootTable::Cursor::over_all(roots_);
    run_workers([&](auto& worker, unsigned /*index*/) {
        constexpr std::size_t step = 64;
        for (std::size_t first = 0; (first = next_pinned.claim() * step) < pinned_.size();) {
            for (std::size_t i = first; i < std::min(pinned_.size(), first + step); ++i) {
                worker.scan_kept(pinned_[i]);
            }
            worker.drain();
        }
        while (roots.visit_page([&](const Word* root) { worker.scan_root(root); })) {
            worker.drain();
        }
        for (std::size_t region = next_region.claim(); region < region_count;
             region = next_region.claim()) {
            if (cards.is_dirty(region)) {
                worker.scan_cards(cards, region);
                worker.drain();
            }
        }
    });
}

Address Evacuator::dead_target(Slot slot) {
    const Object object{slot.target()};
    const std::size_t region = memory_.regions.index_of(object.address());
    if (fates_[region] == Fate::watched) {
        store_relaxed(in_cell_[region], 1);
    }
    if (fates_[region] == Fate::swept) {
        return memory_.marks.is_marked(object.address()) ? 0 : object.address();
    }
    if (fates_[region] < Fate::young || object.header().is_kept()) {
        return 0;
    }
    if (object.header().is_forwarded()) {
        slot.point_to(object.header().forwardee(), present_bit);
        return 0;
    }
    return object.address();
}

void Evacuator::copy_wanted() {
    if (!wanted_.empty()) {
        constexpr std::size_t step = 512;
        const std::span<const Address> all = wanted_;
        WorkCounter next;
        run_workers([&](auto& worker, unsigned /*index*/) {
            for (std::size_t at = 0; (at = next.claim() * step) < all.size();) {
                worker.copy_all(all.subspan(at, std::min(step, all.size() - at)));
            }
        });
        wanted_.reset();
    }
}

void Evacuator::process_cells() {
    const WeakTracer tracer{
        .dead_target = [this](Slot slot) { return dead_target(slot); },
        .keep = [this](std::span<const Address> objects) { wanted_.append(objects); },
        .drain = [this] { copy_wanted(); },
        .is_young =
            [this](ColouredWord word) {
                return is_young(memory_.regions.kind_at(word.good_target()));
            }};
    weak_.begin(tracer, {.only_young = plan_.old_regions.empty()});
    tracer.drain();
    if (has_nursery_) {
        weak_.conclude(tracer, [this] { keep_for_destructors(); });
    } else {
        weak_.conclude(tracer, {});
    }
}

void Evacuator::keep_for_destructors() {
    YoungDestructorSearch& search = finalizers_.young_search();
    search.begin(UINT32_MAX, true);
    workers_.run([&](unsigned worker) {
        const bool has_waiters = !waiters_.empty();
        const Fate* const fates = fates_.data();
        const Address heap_start = memory_.regions.span().start;
        const unsigned shift = memory_.regions.shift();
        search.work(
            worker, [&](Object dead) __attribute__((always_inline)) {
                bool leads_further = has_waiters;
                dead.for_each_slot([&](Slot slot) __attribute__((always_inline)) {
                    if (const Address target = slot.target()) {
                        const Fate fate = fates[(target - heap_start) >> shift];
                        leads_further |= fate == Fate::swept ? !memory_.marks.is_marked(target)
                                                             : fate != Fate::stays;
                    }
                });
                if (leads_further) {
                    lists_[worker].dead.push_back(dead);
                }
            });
    });
    WorkCounter next;
    run_workers([&](auto& worker, unsigned /*index*/) {
        for (std::size_t owner = next.claim(); owner < lists_.size(); owner = next.claim()) {
            for (const Object dead : lists_[owner].dead) {
                worker.scan_dead(dead);
            }
            lists_[owner].dead.reset();
        }
    });
}

void Evacuator::free_region(std::size_t region) {
    if (fates_[region] == Fate::swept) {
        in_place_.sweep_nursery(region, spaces_.nursery, spaces_.fixed);
        return;
    }
    const Span span = memory_.regions[region].span;
    Object* const first =
        std::lower_bound(kept_.begin(), kept_.end(), Object::starting_at(span.start));
    Object* const last = std::lower_bound(first, kept_.end(), Object::starting_at(span.end));
    std::for_each(first, last, [](Object object) { object.clear_flag(Header::kept_bit); });
    const bool young = fates_[region] == Fate::young;
    memory_.regions.set_kind(region, young ? RegionKind::eden : RegionKind::old);
    Space* refill = young ? &spaces_.eden : nullptr;
    // No later collection can close the gaps between captured objects, so they are refilled.
    const bool has_captured = first != last && memory_.regions[region].has_captured;
    // Scanned native memory can hold very many objects for long, which each pause would visit.
    constexpr std::ptrdiff_t many_pinned = 256;
    const bool is_crowded =
        young && last - first >= many_pinned && !result_.failed && ScannedMemory::is_in_use();
    if ((has_captured || is_crowded) &&
        (!young || in_place_.try_promote(region, {first, last}, is_crowded, spaces_.old))) {
        memory_.regions[region].birth = spaces_.old.birth();
        refill = &spaces_.old;
    }
    free_all_but(memory_, region, {first, last}, refill);
}

void Evacuator::free_regions() {
    std::sort(kept_.begin(), kept_.end());
    if (!kept_.empty()) {
        memory_.in_place.count_gaps();
    }
    collected_.clear();
    for (std::size_t region = 0; region < memory_.regions.high_water(); ++region) {
        if (fates_[region] >= Fate::young) {
            collected_.push_back(region);
        }
    }
    // Fewer regions than this are not worth waking the workers for.
    constexpr std::size_t least_shared = 128;
    if (collected_.size() < least_shared && !has_nursery_) {
        std::for_each(collected_.begin(), collected_.end(),
                      [&](std::size_t region) { free_region(region); });
    } else {
        workers_.for_each_index(collected_.size(),
                                [&](std::size_t task) { free_region(collected_[task]); });
    }
    kept_.reset();
    result_.promoted_bytes += in_place_.take_promoted_bytes();
    result_.swept_bytes = in_place_.take_swept_bytes();
}

void Evacuator::free_dead_humongous(const StackWords& stacks) {
    Regions& regions = memory_.regions;
    for (std::size_t region = 0; region < regions.high_water(); ++region) {
        if (regions.kind(region) == RegionKind::humongous && in_cell_[region] != 0) {
            // A cell points to this object, and only a marking can tell whether to clear that cell.
            // So the object is no longer freed early.
            memory_.sets.forget(region);
        }
        if (regions.kind(region) != RegionKind::humongous || !memory_.sets.is_watched(region) ||
            reached_[region] != 0 || regions[region].birth < plan_.spared_epoch) {
            continue;
        }
        const Address start = regions.humongous_object(region).start();
        bool alive = stacks.any_inside({start, start + regions[region].used});
        memory_.sets.for_each_slot(region, [&](Slot /*slot*/) {
            alive = true;
            return false;
        });
        if (!alive) {
            memory_.free_region(region);
        }
    }
}

} // namespace tenure::detail
