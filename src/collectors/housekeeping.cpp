#include "collectors/housekeeping.hpp"

#include "spaces/waste.hpp"

namespace tenure::detail {

void unload_types(HeapCore& core) {
    const std::unique_lock unread{core.type_names_lock, std::try_to_lock};
    if (unread && core.types.has_doomed()) {
        const Recorder::Mark start = core.recorder.mark();
        core.recorder.report(Event::Kind::unloading, core.types.unload(), Activity::unloading,
                             Event::Generation::whole, start);
    }
}

void note_busy_processors(HeapCore& core, os::Placement& placement) {
    placement.forget_busy();
    core.for_each_thread([&](HeapThread& thread) {
        if (const int processor = thread.processor.exchange(-1); processor >= 0) {
            placement.note_busy(processor);
        }
    });
}

void release_free_memory(HeapCore& core, std::initializer_list<Space*> spaces) {
    core.memory.regions.uncommit_down_to(core.config.min_heap_bytes);
    release_idle_waste(core.memory.regions, spaces, core.config.min_heap_bytes);
}

} // namespace tenure::detail
