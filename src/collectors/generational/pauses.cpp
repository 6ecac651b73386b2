#include "collectors/generational/generational_collector.hpp"

namespace tenure::detail {

void GenerationalCollector::prepare_pause() {
    prepare_threads(core, stacks_);
    compacted_in_pause_ = false;
    on_pause();
    remember_unfinished();
}

void GenerationalCollector::begin_collection() {
    verify_if(core, *this, config.verify_before_gc, "before a collection");
}

void GenerationalCollector::end_collection() {
    unfinished_.erase_if([&](Object object) { return !stacks_.any_inside(object.extent()); });
    remember_unfinished();
    Regions& regions = memory.regions;
    const Regions::Usage usage = regions.usage();
    young_survivors_ = usage.young;
    old_bytes_ = usage.old;
    eden_taken_ = 0;
    last_collection_end_ = Clock::now();
    if (config.verify_after_gc) {
        verify_if(core, *this, true, "after a collection");
    }
}

// Invariant "unfinished": a constructor's stores do not look at the old word, so they erase its
// arming. An object that became old while pinned may be in its constructor, and so all its slots
// stay remembered for as long as it stays pinned. Each pause adds them again, since refinement
// cannot tell them from settled slots.
void GenerationalCollector::remember_unfinished() {
    for (const Object object : unfinished_) {
        if (is_old(memory.regions.kind_at(object.address()))) {
            memory.remembered().add_all_slots(object);
        }
    }
}

YoungSample GenerationalCollector::evacuate(Pause& pause, const EvacuationPlan& plan) {
    begin_collection();
    unfinished_.erase_if([&](Object object) {
        return !is_old(memory.regions.kind_at(object.address())) ||
               !stacks_.any_inside(object.extent());
    });
    YoungSample sample;
    sample.eden_bytes = eden_taken_;
    sample.mutator_time =
        std::max(Duration{}, Clock::now() - last_collection_end_ - pause.elapsed());
    last_mutator_time_ = sample.mutator_time;
    sample.result = evacuator_.run(plan, stacks_);
    sample.pause = pause.elapsed();
    recorder.count_young_collection();
    futile_collections_ = sample.result.failed ? futile_collections_ : 0;
    end_collection();
    return sample;
}

std::size_t GenerationalCollector::mark_heap(bool clear_soft) {
    stacks_.resolve(memory, pinned_, [](std::size_t /*region*/) { return true; });
    for (const Object object : pinned_) {
        marker_.add(object);
    }
    roots->for_each([&](Slot slot) {
        if (const Address target = slot.target(); target != 0) {
            marker_.add(Object{target});
        }
    });
    finalizers.add_roots_to(marker_);
    const WeakTracer tracer{
        .dead_target =
            [this](Slot slot) { return memory.marks.is_marked(slot.target()) ? 0 : slot.target(); },
        .keep = [this](Address object) { marker_.add(Object{object}); },
        .drain =
            [this] {
                marker_.drain(full_workers_,
                              [] { return [](Slot slot) { return slot.target(); }; });
            }};
    tracer.drain();
    weak_.begin(tracer, {.clear_soft = clear_soft});
    tracer.drain();
    std::size_t dying_bytes = 0;
    weak_.conclude(tracer, [&] {
        dying_bytes = finalizers.discover(full_workers_, &marker_,
                                          [](std::size_t /*region*/) { return true; });
    });
    return dying_bytes;
}

void GenerationalCollector::compact(Pause& pause, std::string_view cause, bool thorough) {
    const Duration mutator_time =
        std::max(last_mutator_time_, Clock::now() - last_collection_end_ - pause.elapsed());
    last_mutator_time_ = {};
    begin_collection();
    before_full();
    types.begin_census(true);
    // Soft references go before either kind of OutOfMemory.
    const std::size_t dying_bytes = mark_heap(thorough || futile_collections_ != 0);

    pause.end_step("Mark");

    // Arrays are never unfinished: their elements are assigned.
    unfinished_.clear();
    for (const Object object : pinned_) {
        const RegionKind kind = memory.regions.kind_at(object.address());
        if (kind <= RegionKind::old && object.layout().element_bytes == 0) {
            unfinished_.push_back(object);
        }
    }
    for (Space* space : {&eden_, &survivor_, &old_, &fixed_}) {
        space->restart(0);
    }
    compactor_.plan(full_workers_, pinned_, thorough);
    pause.end_step("Plan");
    compactor_.compact(full_workers_);
    pause.end_step("Compact");
    core.for_each_thread([](HeapThread& thread) { thread.retire_buffers(); });
    finalizers.release();
    types.end_census();
    recorder.count_old_collection();
    end_collection();
    compacted_in_pause_ = true;
    after_full(dying_bytes, causes::gives_back_memory(cause));

    const Event& event =
        pause.record(recorder.next_id(), "Pause Full", cause, Event::Generation::whole);
    const bool futile = event.duration > 49 * mutator_time &&
                        event.used_after > memory.regions.max_bytes() / 50 * 49;
    futile_collections_ = futile ? futile_collections_ + 1 : 0;
}

void GenerationalCollector::after_full(std::size_t dying_bytes, bool requested) {
    if (requested) {
        sizes_.shrink(old_bytes_);
    }
    sizes_.after_old(old_bytes_, dying_bytes);
    plan_next();
}

// Five full collections in a row, each taking over 98% of the time and leaving under 2% free.
bool GenerationalCollector::exceeds_overhead_limit() {
    constexpr unsigned limit = 5;
    if (!config.use_gc_overhead_limit || futile_collections_ < limit) {
        return false;
    }
    futile_collections_ = 0;
    return true;
}

} // namespace tenure::detail
