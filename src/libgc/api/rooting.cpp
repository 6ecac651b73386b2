// The functions that name roots, and those that hooks and mark procedures call.
#include "libgc/allocation.hpp"
#include "libgc/runtime.hpp"

#include <dlfcn.h>

namespace tenure::detail::libgc {

namespace {

Span range_between(const void* start, const void* end) {
    return {address_of(start), address_of(end)};
}

Marker& marker_of_pause() {
    if (pause_marker == nullptr) {
        abort_client("only a root hook or a mark procedure may push objects to be marked");
    }
    return *pause_marker;
}

} // namespace

extern "C" {

TENURE_LIBGC_API void GC_add_roots(void* start, void* end) {
    Locked()->heap.roots.add(range_between(start, end));
}
TENURE_LIBGC_API void GC_remove_roots(void* start, void* end) {
    Locked()->heap.roots.remove(range_between(start, end));
}
TENURE_LIBGC_API void GC_clear_roots() { Locked()->heap.roots.clear(); }

TENURE_LIBGC_API void GC_exclude_static_roots(void* start, void* end) {
    Locked()->heap.roots.exclude(range_between(start, end));
}
TENURE_LIBGC_API void GC_clear_exclusion_table() { Locked()->heap.roots.clear_exclusions(); }

TENURE_LIBGC_API void GC_register_has_static_roots_callback(SegmentFilter filter) {
    const HeapLock lock;
    client.has_static_roots = filter;
}

TENURE_LIBGC_API int GC_is_tmp_root(void* pointer) {
    return Locked()->heap.roots.is_in_module(address_of(pointer)) ? 1 : 0;
}

// Each pause looks the modules up, under the loader's own lock.
TENURE_LIBGC_API void* GC_dlopen(const char* path, int mode) { return dlopen(path, mode); }

TENURE_LIBGC_API void GC_push_all(void* start, void* end) {
    marker_of_pause().shade_words(range_between(start, end), Reach::as_heap_word);
}
TENURE_ALSO_NAMED(GC_push_conditional, GC_push_all);

TENURE_LIBGC_API void GC_push_all_eager(void* start, void* end) {
    if (end != nullptr) {
        marker_of_pause().shade_words(range_between(start, end), Reach::anywhere);
    }
}

TENURE_LIBGC_API void GC_push_finalizer_structures() {
    Runtime::get().heap.references.finalization.shade_roots(marker_of_pause());
}

TENURE_LIBGC_API MarkEntry* GC_mark_and_push(void* object, MarkEntry* top, MarkEntry* /*limit*/,
                                             void** /*source*/) {
    marker_of_pause().shade(address_of(object), Reach::as_heap_word);
    return top;
}

// The caller of the rest has the heap's lock.

TENURE_LIBGC_API int GC_is_marked(const void* object) {
    const Place place = locate(object);
    const ArenaView& arena = Runtime::get().heap.arena;
    return place && arena.used(place).is_set() && !arena.white(place).is_set() ? 1 : 0;
}

TENURE_LIBGC_API void GC_set_mark_bit(const void* object) {
    const Locked runtime;
    const Place place = locate(object);
    if (!place) {
        return;
    }
    Marker& marker = runtime->heap.tracer->lead();
    if (pause_marker != nullptr) {
        marker.blacken(place);
    } else if (runtime->collector.is_marking()) {
        // The caller expects a later marking to start afresh, and to trace the object then.
        marker.shade(place.start, Reach::anywhere);
        marker.hand_over();
    } else if (runtime->heap.arena.white(place).clear()) {
        runtime->collector.distrust_marks();
    }
}

TENURE_LIBGC_API void GC_clear_mark_bit(const void* object) {
    const Locked runtime;
    const Place place = locate(object);
    if (place && kinds[place.format->kind].is_collectable &&
        runtime->heap.arena.used(place).is_set()) {
        runtime->collector.distrust_marks();
        runtime->heap.arena.white(place).set();
    }
}

TENURE_LIBGC_API void GC_enumerate_reachable_objects_inner(void (*visit)(void*, std::size_t, void*),
                                                           void* data) {
    const Locked runtime;
    const ArenaView& arena = runtime->heap.arena;
    runtime->heap.spans.for_each([&](BlockIndex span) {
        const std::size_t bytes = arena.format(span).object_bytes();
        for (std::size_t slot = 0; slot < arena.state(span).slots; ++slot) {
            if (SlotBit{arena.used(span), slot}.is_set() &&
                !SlotBit{arena.white(span), slot}.is_set()) {
                visit(pointer_to(arena.start_of(span) + slot * bytes), bytes, data);
            }
        }
    });
}

} // extern "C"

} // namespace tenure::detail::libgc
