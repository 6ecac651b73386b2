#include "collectors/generational/collections.hpp"

#include "heap/verification.hpp"
#include "os/rules.hpp"

namespace tenure::detail {

Collections::Collections(GenerationalHeap& heap)
    : overhead{heap.core.config}, heap_{heap}, core_{heap.core},
      evacuator_{core_.memory,
                 *core_.roots,
                 heap.young_workers,
                 {heap.generations.eden, heap.generations.survivor, heap.generations.old,
                  heap.generations.nursery, heap.generations.fixed},
                 core_.weak_parts(),
                 heap.workers_for_cells(heap.young_workers)},
      compactor_{core_.memory,
                 core_.cells,
                 *core_.roots,
                 {heap.generations.eden, heap.generations.old, heap.generations.nursery,
                  heap.generations.fixed}} {}

void Collections::begin() {
    TENURE_HOLDS(heap_.lock);
    verify_if(core_, heap_.rules, core_.config.verify_before_gc, "before a collection");
}

void Collections::end() {
    heap_.unfinished.remember(core_.memory.remembered());
    heap_.generations.recount();
    last_end_ = Clock::now();
    if (core_.config.verify_after_gc) {
        verify_if(core_, heap_.rules, true, "after a collection");
    }
}

Duration Collections::mutator_time_before(const Pause& pause) const {
    return std::max(Duration{}, Clock::now() - last_end_ - pause.elapsed());
}

YoungSample Collections::evacuate(Pause& pause, const EvacuationPlan& plan) {
    begin();
    heap_.unfinished.forget_finished();
    YoungSample sample;
    sample.eden_bytes = heap_.generations.eden_taken();
    sample.mutator_time = mutator_time_before(pause);
    last_mutator_time_ = sample.mutator_time;
    sample.result =
        evacuator_.run(plan, plan.old_regions.empty() ? heap_.stacks : heap_.all_stacks());
    heap_.unfinished.add(evacuator_.pinned());
    sample.left = core_.memory.regions.usage();
    sample.pause = pause.elapsed();
    core_.recorder.count_young_collection();
    if (!sample.result.failed) {
        overhead.reset();
    }
    end();
    return sample;
}

std::size_t Collections::mark_heap(bool clear_soft) {
    Marker& marker = heap_.marker;
    const MarkBitmap& marks = core_.memory.marks;
    heap_.all_stacks().resolve(core_.memory, heap_.full_workers, pinned_,
                               [](std::size_t /*region*/) { return true; });
    for (const Object object : pinned_) {
        marker.add(object);
    }
    // Atomic, since a real-time thread may be writing an immortal object.
    const auto follow = [](Slot slot) { return load_slot(slot).good_target(); };
    marker.add_roots(heap_.full_workers, *core_.roots, [&] { return follow; });
    core_.finalizers.for_each_due([&](Object due) { marker.add(due); });
    core_.finalizers.for_each_young_due([](Object /*due*/) {});
    const WeakTracer tracer{
        .dead_target =
            [&](Slot slot) { return marks.is_marked(slot.target()) ? 0 : slot.target(); },
        .keep = [&](std::span<const Address> objects) { marker.add(objects); },
        .drain = [&] { marker.drain(heap_.full_workers, [&] { return follow; }); }};
    tracer.drain();
    heap_.weak.begin(tracer, {.clear_soft = clear_soft});
    tracer.drain();
    std::size_t dying_bytes = 0;
    heap_.weak.conclude(tracer, [&] {
        dying_bytes = core_.finalizers.discover(
            heap_.full_workers, [](std::size_t /*region*/) { return true; },
            [&](std::span<const Address> dead) { marker.offer(dead); });
    });
    return dying_bytes;
}

void Collections::pin_captured() {
    const std::size_t on_stacks = pinned_.size();
    for (std::size_t region = 0; region < core_.memory.regions.high_water(); ++region) {
        if (is_movable(core_.memory.regions.kind(region))) {
            core_.memory.for_each_captured(region,
                                           [&](Object object) { pinned_.push_back(object); });
        }
    }
    if (pinned_.size() != on_stacks) {
        std::sort(pinned_.begin(), pinned_.end());
        pinned_.truncate(static_cast<std::size_t>(std::unique(pinned_.begin(), pinned_.end()) -
                                                  pinned_.begin()));
    }
}

void Collections::slide(Pause& pause, bool thorough) {
    Generations& generations = heap_.generations;
    heap_.unfinished.clear();
    heap_.unfinished.add(pinned_);
    pin_captured();
    for (Space* space : {&generations.eden, &generations.survivor, &generations.old,
                         &generations.nursery, &generations.fixed}) {
        space->restart(0);
    }
    compactor_.plan(heap_.full_workers, pinned_, thorough);
    pause.end_step(Step::plan);
    compactor_.compact(heap_.full_workers);
    pause.end_step(Step::compact);
    // Compaction has emptied the card table. This puts back the slots of objects that are still in
    // their constructors.
    core_.for_each_thread([](HeapThread& thread) { thread.retire_buffers(); });
}

void Collections::compact(Pause& pause, Cause cause, bool thorough,
                          const Callback<void()>& plan_next, const Callback<void()>& end_cycle) {
    const Duration mutator_time =
        std::max(std::exchange(last_mutator_time_, {}), mutator_time_before(pause));
    heap_.sizes.note({mutator_time_before(pause), {}, heap_.generations.eden_taken()});
    const Instant start = Clock::now();
    begin();
    end_cycle();
    core_.types.begin_census(true);
    if (cause == Cause::explicit_request) {
        core_.finalizers.note_complete_collection();
    }
    // Soft references are cleared before any OutOfMemory, whether for a full heap or for the
    // overhead limit.
    const std::size_t dying_bytes = mark_heap(thorough || overhead.is_near());
    pause.end_step(Step::mark);
    slide(pause, thorough);
    compacted_ = true;
    core_.native_roots.note_compaction();
    core_.finalizers.release();
    core_.types.end_census();
    core_.recorder.count_old_collection();
    end();

    const std::size_t kept = heap_.generations.old_bytes();
    heap_.sizes.after_old({.live_bytes = minus_or_zero(kept, dying_bytes),
                           .kept_bytes = kept,
                           .took = Clock::now() - start,
                           .was_requested = gives_back_memory(cause)});
    plan_next();

    const Event& event = pause.record(core_.recorder.next_id(), Activity::pause_full, cause,
                                      Event::Generation::whole);
    overhead.after_full(
        {event.duration, mutator_time, event.used_after, core_.memory.regions.max_bytes()});
}

} // namespace tenure::detail
