#include "collectors/garbage_collector.hpp"

#include "os/fatal.hpp"

namespace tenure::detail {

GarbageCollector::GarbageCollector(const Config& settings, Recorder::Sink sink)
    : config{settings}, memory{config}, threads{memory.regions.span(), config.check_refs,
                                                [this](Threads& all) {
                                                    return std::make_unique<HeapThread>(all, *this);
                                                }},
      recorder{memory.regions, types, std::move(sink)} {
    // It needs a spare core, and a heap that can grow by more than a few huge pages.
    if (config.parallel_gc_threads > 1 && config.max_heap_bytes >= 64 * mib) {
        pager_.emplace(memory.regions);
    }
}

std::size_t GarbageCollector::buffer_bytes() const {
    if (!config.use_tlab) {
        return 0;
    }
    if (config.tlab_size != 0) {
        return std::min(align_up(config.tlab_size, word_bytes), memory.regions.region_bytes());
    }
    // Each thread refills about 50 times between collections, so buffers waste about 1% of eden.
    const std::size_t share = eden_bytes_ / (50 * std::max(1U, threads.attached_count()));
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
