#include "tracing/old_marking.hpp"

#include "tracing/sweep.hpp"

namespace tenure::detail {

OldMarking::OldMarking(const WeakProcessor::Parts& parts, RootTable& roots, Marker& marker,
                       Spaces spaces)
    : memory_{parts.memory}, roots_{roots},
      finalizers_{parts.finalizers}, marker_{marker}, spaces_{spaces},
      unswept_(memory_.regions.count()) {}

void OldMarking::begin() {
    ++epoch_;
    memory_.in_place.note_old_cycle();
    stage_ = Stage::marking;
    dying_bytes_ = 0;
}

void OldMarking::shade_roots(const StackWords& stacks, WorkerPool& workers) {
    stacks.resolve(memory_, workers, pinned_, [&](std::size_t region) { return predates(region); });
    for (const Object object : pinned_) {
        marker_.add(object);
    }
    marker_.add_roots(workers, roots_,
                      [&] { return [&](Slot slot) { return unmarked_target(load_slot(slot)); }; });
    finalizers_.for_each_due([&](Object due) {
        if (predates(memory_.regions.index_of(due.address()))) {
            marker_.add(due);
        }
    });
}

void OldMarking::shade_from_young(WorkerPool& workers, bool with_survivors) {
    const std::size_t count = memory_.regions.high_water();
    WorkCounter next;
    shade_in_parallel(workers, [&](const auto& shade) {
        for (std::size_t region = next.claim(); region < count; region = next.claim()) {
            const RegionKind kind = memory_.regions.kind(region);
            if (is_young(kind) && (with_survivors || kind != RegionKind::survivor)) {
                memory_.for_each_object(region, [&](Object object) {
                    __builtin_prefetch(pointer_to(object.address() + 2 * kib));
                    object.layout().note_instance();
                    object.for_each_slot(shade);
                });
            }
        }
    });
}

void OldMarking::list_survivors() {
    survivors_.restart([](RegionKind kind) { return kind == RegionKind::survivor; });
}

bool OldMarking::scan_survivors(WorkerPool& workers, const Interrupt& interrupt) {
    if (!survivors_.empty()) {
        shade_in_parallel(workers, [&](const auto& shade) {
            survivors_.work(interrupt, shade, [](std::size_t /*region*/) {});
        });
    }
    return survivors_.end_round();
}

bool OldMarking::trace(WorkerPool& workers, const Interrupt& interrupt) {
    return marker_.drain(
        workers, [&] { return [&](Slot slot) { return subject_in(load_slot(slot)); }; }, interrupt);
}

WeakTracer OldMarking::weak_tracer() {
    return {.dead_target = [this](Slot slot) { return unmarked_target(load_slot(slot)); },
            .keep = [this](std::span<const Address> objects) { marker_.add(objects); },
            .drain = {}};
}

void OldMarking::shade_cells(WeakProcessor& weak) { weak.begin(weak_tracer(), {}); }

void OldMarking::end_marking(WeakProcessor& weak, WorkerPool& workers) {
    WeakTracer tracer = weak_tracer();
    tracer.drain = [&] { trace(workers, never); };
    weak.conclude(tracer, [&] {
        dying_bytes_ = finalizers_.discover(
            workers, [&](std::size_t region) { return predates(region); },
            [&](std::span<const Address> dead) { marker_.offer(dead); });
    });
    finalizers_.release();

    survivors_.clear();
    for (std::size_t region = 0; region < memory_.regions.high_water(); ++region) {
        const bool tail = memory_.regions.kind(region) == RegionKind::humongous_tail;
        unswept_[region] = predates(region) && !tail ? 1 : 0;
    }
    next_to_sweep_.reset();
    stage_ = Stage::sweeping;
}

void OldMarking::sweep_one(std::size_t region, bool spare_empty) {
    const Span span = memory_.regions[region].span;
    if (!spare_empty || memory_.marks.find(span.start, span.end, true) != span.end) {
        unswept_[region] = 0;
        const bool fixed = memory_.regions.kind(region) == RegionKind::fixed;
        sweep_region(memory_, region, fixed ? spaces_.fixed : spaces_.old);
    }
}

bool OldMarking::sweep(WorkerPool& workers, const Interrupt& interrupt, bool spare_empty) {
    if (stage_ != Stage::sweeping) {
        return true;
    }
    const std::size_t count = memory_.regions.high_water();
    workers.run([&](unsigned /*worker*/) {
        while (!interrupt()) {
            const std::size_t region = next_to_sweep_.claim();
            if (region >= count) {
                break;
            }
            if (unswept_[region] != 0) {
                sweep_one(region, spare_empty);
            }
        }
    });
    if (next_to_sweep_.claimed() < count) {
        return false;
    }
    stage_ = spare_empty ? Stage::sweeping : Stage::idle;
    return true;
}

void OldMarking::conclude(WorkerPool& workers) {
    if (stage_ != Stage::marking) {
        next_to_sweep_.reset();
        sweep(workers, never);
        return;
    }
    survivors_.clear();
    marker_.abandon();
    workers.for_each_index(memory_.regions.high_water(), [&](std::size_t region) {
        if (predates(region)) {
            memory_.marks.clear(memory_.regions[region].span);
        }
    });
    stage_ = Stage::idle;
}

bool OldMarking::revive(Object object) {
    if (is_marking() && predates(memory_.regions.index_of(object.address()))) {
        marker_.add(object);
    }
    return !is_condemned(object);
}

bool OldMarking::is_condemned(Object object) const {
    return stage_ == Stage::sweeping && unswept_[memory_.regions.index_of(object.address())] != 0 &&
           !memory_.marks.is_marked(object.address());
}

} // namespace tenure::detail
