// The setters and getters of the program's settings. None of them starts the library.
#include "libgc/runtime.hpp"

namespace tenure::detail::libgc {

namespace {

struct TimeLimit {
    unsigned long millis;
    unsigned long nanos;
};

template <class T>
void set_before_start(T& setting, T value, const char* complaint) {
    if (Runtime::if_started() == nullptr) {
        setting = value;
    } else if (setting != value) {
        warn_client(complaint);
    }
}

} // namespace

extern "C" {

#define TENURE_GETTER(name, place)                                                                 \
    TENURE_LIBGC_API decltype(place) GC_get_##name() { return place; }

/// The collector reads it once for each use, so a change at any moment is safe.
#define TENURE_SETTING(name, place)                                                                \
    TENURE_GETTER(name, place)                                                                     \
    TENURE_LIBGC_API void GC_set_##name(decltype(place) value) { place = value; }

/// Once the setter has returned, the hook that it replaced is not running under the lock.
#define TENURE_HOOK(name, place)                                                                   \
    TENURE_GETTER(name, place)                                                                     \
    TENURE_LIBGC_API void GC_set_##name(decltype(place) value) {                                   \
        const HeapLock lock;                                                                       \
        place = value;                                                                             \
    }

TENURE_SETTING(allocd_bytes_per_finalizer, client.bytes_per_finalizer)
TENURE_SETTING(disable_automatic_collection, client.no_automatic_collection)
TENURE_SETTING(dont_expand, GC_dont_expand)
TENURE_SETTING(dont_precollect, GC_dont_precollect)
TENURE_SETTING(finalize_on_demand, GC_finalize_on_demand)
TENURE_SETTING(force_unmap_on_gcollect, client.unmap_on_collect)
TENURE_SETTING(free_space_divisor, GC_free_space_divisor)
TENURE_SETTING(full_freq, GC_full_freq)
TENURE_SETTING(java_finalization, GC_java_finalization)
TENURE_SETTING(manual_vdb_allowed, client.manual_dirty_bits)
TENURE_SETTING(max_prior_attempts, client.prior_attempts)
TENURE_SETTING(max_retries, GC_max_retries)
TENURE_SETTING(min_bytes_allocd, client.least_allocation)
TENURE_SETTING(no_dls, GC_no_dls)
TENURE_SETTING(non_gc_bytes, GC_non_gc_bytes)
TENURE_SETTING(rate, client.rate)
TENURE_SETTING(time_limit, GC_time_limit)

TENURE_HOOK(abort_func, GC_on_abort)
TENURE_HOOK(await_finalize_proc, client.awaits_finalizer)
TENURE_HOOK(finalizer_notifier, GC_finalizer_notifier)
TENURE_HOOK(on_collection_event, client.on_milestone)
TENURE_HOOK(on_heap_resize, GC_on_heap_resize)
TENURE_HOOK(on_thread_event, client.on_thread)
TENURE_HOOK(oom_fn, GC_oom_fn)
TENURE_HOOK(push_other_roots, GC_push_other_roots)
TENURE_HOOK(start_callback, client.start_callback)
TENURE_HOOK(stop_func, client.should_stop)
TENURE_HOOK(toggleref_func, client.toggle)
TENURE_HOOK(warn_proc, client.warn)

TENURE_GETTER(all_interior_pointers, GC_all_interior_pointers)
TENURE_LIBGC_API void GC_set_all_interior_pointers(int value) {
    const HeapLock lock;
    if (std::exchange(GC_all_interior_pointers, value != 0 ? 1 : 0) != GC_all_interior_pointers &&
        Runtime::if_started() != nullptr) {
        Runtime::get().collector.distrust_marks();
    }
}

TENURE_GETTER(find_leak, GC_find_leak)
TENURE_LIBGC_API void GC_set_find_leak(int value) {
    GC_find_leak = value;
    if (value != 0 && Runtime::if_started() != nullptr) {
        warn_client("Tenure's libgc does not look for leaks: it collects them");
    }
}

TENURE_LIBGC_API TimeLimit GC_get_time_limit_tv() {
    return {GC_time_limit, client.time_limit_nanos};
}
TENURE_LIBGC_API void GC_set_time_limit_tv(TimeLimit limit) {
    GC_time_limit = limit.millis;
    client.time_limit_nanos = limit.nanos;
}

TENURE_LIBGC_API void GC_set_log_fd(int descriptor) { client.log_descriptor = descriptor; }

TENURE_GETTER(pages_executable, client.executable_pages)
TENURE_LIBGC_API void GC_set_pages_executable(int value) {
    set_before_start(client.executable_pages, value != 0 ? 1 : 0,
                     "GC_set_pages_executable has no effect after GC_init");
}

TENURE_GETTER(suspend_signal, client.suspend_signal)
TENURE_LIBGC_API void GC_set_suspend_signal(int number) {
    set_before_start(client.suspend_signal, number,
                     "GC_set_suspend_signal has no effect after GC_init");
}

// Stopped threads wait on a futex, so this signal is never sent.
TENURE_SETTING(thr_restart_signal, client.restart_signal)

TENURE_LIBGC_API void GC_set_markers_count(unsigned count) {
    set_before_start(client.markers, count, "GC_set_markers_count has no effect after GC_init");
}

// Forks are handled unless the program does it, so only -1 changes anything.
TENURE_LIBGC_API void GC_set_handle_fork(int mode) {
    if (Runtime::if_started() == nullptr) {
        client.handle_fork = mode < 0 ? -1 : mode;
    }
}

} // extern "C"

} // namespace tenure::detail::libgc
