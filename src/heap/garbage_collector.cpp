#include "heap/garbage_collector.hpp"

#include "os/fatal.hpp"
#include "threads/attachments.hpp"

namespace tenure::detail {

GarbageCollector::GarbageCollector(const Config& settings, Recorder::Sink sink)
    : config{settings}, memory{config}, threads{memory.regions.span(), config,
                                                [this](Threads& all) {
                                                    return std::make_unique<HeapThread>(all, *this);
                                                }},
      recorder{memory.regions, types, std::move(sink)} {
    // It needs a spare core, and a heap that can grow by more than a few huge pages.
    if (config.parallel_gc_threads > 1 && config.max_heap_bytes >= 64 * mib) {
        pager_.emplace(memory.regions);
    }
}

void GarbageCollector::keep_collections_out(ForkPlan& plan) {
    revival_.clear();
    hold_collections(plan);
}

void GarbageCollector::freeze_threads(ForkPlan& plan) {
    threads.freeze(plan, [](Mutator& mutator) { HeapThread::of(mutator).retire_buffers(); });
}

void GarbageCollector::prepare_fork(ForkPlan& plan) {
    threads.prepare_fork(plan);
    memory.regions.prepare_fork(plan);
    roots->prepare_fork(plan);
    types.prepare_fork(plan);
    finalizers.prepare_fork(plan);
    outboxes.references.prepare_fork(plan);
    outboxes.strings.prepare_fork(plan);
    plan.renew(type_names_lock);
    plan.renew(hook_lock_);
    if (pager_) {
        pager_->prepare_fork(plan);
    }
}

void GarbageCollector::revive_later(ForkPlan& plan) {
    std::ranges::move(plan.take_first_use_steps(), std::back_inserter(revival_));
    plan.in_child([this] { awaits_revival_ = true; });
}

void GarbageCollector::revive() {
    const Suspension suspension;
    const std::lock_guard lock{revival_lock};
    if (awaits_revival_) {
        for (const ForkPlan::Step& step : revival_) {
            step();
        }
        awaits_revival_ = false;
    }
}

void GarbageCollector::settle_revival() noexcept {
    try {
        if (finalizers.is_started()) {
            revive_after_fork();
        }
    } catch (const std::exception& error) {
        warn_briefly("ending a heap without its threads (%s)", error.what());
    }
    awaits_revival_ = false;
}

std::size_t GarbageCollector::buffer_bytes(std::size_t refills) const {
    if (!config.use_tlab) {
        return 0;
    }
    if (config.tlab_size != 0) {
        return std::min(align_up(config.tlab_size, word_bytes), memory.regions.region_bytes());
    }
    // Each thread refills about 50 times between collections, so buffers waste about 1% of eden.
    // One that keeps coming back shows that most of the others are idle.
    const unsigned busy = threads.attached_count() >> std::min<std::size_t>(refills / 16, 31);
    const std::size_t share = eden_bytes_ / 50 / std::max(1U, busy);
    const std::size_t largest = std::min(256 * kib, memory.regions.region_bytes() / 2);
    return std::bit_floor(std::clamp(share, 2 * kib, largest));
}

void GarbageCollector::set_phase_hook(std::function<void(Phase)> hook) {
    auto shared = hook ? std::make_shared<std::function<void(Phase)>>(std::move(hook)) : nullptr;
    const std::lock_guard lock{hook_lock_};
    hook_.swap(shared);
}

void GarbageCollector::reach(Phase phase) {
    std::unique_lock lock{hook_lock_};
    if (const auto hook = hook_) {
        lock.unlock();
        (*hook)(phase);
    }
}

void GarbageCollector::unload_types() {
    const std::unique_lock unread{type_names_lock, std::try_to_lock};
    if (unread && types.has_doomed()) {
        const Recorder::Mark start = recorder.mark();
        recorder.report(Event::Kind::unloading, types.unload(), "Unloading",
                        Event::Generation::whole, start);
    }
}

void GarbageCollector::note_busy_processors(os::Placement& placement) {
    placement.forget_busy();
    for_each_thread([&](HeapThread& thread) {
        if (const int processor = thread.processor.exchange(-1); processor >= 0) {
            placement.note_busy(processor);
        }
    });
}

void GarbageCollector::release_free_memory(std::initializer_list<Space*> spaces) {
    memory.regions.uncommit_down_to(config.min_heap_bytes);
    if (memory.regions.committed_bytes() > config.min_heap_bytes) {
        for (Space* space : spaces) {
            space->release_holes();
        }
    }
}

void GarbageCollector::remember_slots(HeapThread& thread, Object object) {
    if (is_old(memory.regions.kind_at(object.address()))) {
        cards_for(thread).add_all_slots(object);
    }
}

std::optional<Finding> GarbageCollector::find_fault() {
    return verify_heap(memory, *roots, *this, {threads.masks().store_bad, config.check_refs});
}

void GarbageCollector::verify_if(bool flag, const char* when) {
    if (flag || config.check_refs) {
        if (const std::optional<Finding> finding = find_fault()) {
            fatal("%s %s: %s", flag ? "the heap is corrupt" : "-Xcheck:refs found a mistake", when,
                  finding->data());
        }
    }
}

} // namespace tenure::detail
