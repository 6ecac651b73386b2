// The functions that start the library, ask for collections, and give its statistics.
#include "libgc/runtime.hpp"
#include "os/clean_stack.hpp"
#include "os/own_stack.hpp"

#include <cstring>

namespace tenure::detail::libgc {

namespace {

int collect_now(StopFunction should_stop, int unmaps) {
    Runtime& runtime = Runtime::get();
    if (runtime.heap.config.disable_explicit_gc) {
        return 0;
    }
    {
        const HeapLock lock;
        if (!runtime.collector.collect(Cause::explicit_request, should_stop)) {
            return 0;
        }
        if (unmaps != 0) {
            runtime.heap.size.forget_expansions();
            runtime.heap.spans.release(SIZE_MAX);
            runtime.heap.size.tell_client();
        }
    }
    runtime.attend_to_finalizers();
    return 1;
}

/// In the order of GC_prof_stats_s.
struct Statistics {
    std::size_t heap_with_unmapped = 0;
    std::size_t free_with_unmapped = 0;
    std::size_t unmapped = 0;
    std::size_t allocated_since = 0;
    std::size_t allocated_before = 0;
    std::size_t uncollectable = 0;
    std::size_t collections = 0;
    std::size_t helpers = 0;
    std::size_t reclaimed_last = 0;
    std::size_t reclaimed_before = 0;
    std::size_t freed_since = 0;
    std::size_t obtained = 0;
};

/// It takes no lock, since hooks call it while others wait.
Statistics statistics() {
    const Runtime* const runtime = Runtime::if_started();
    if (runtime == nullptr) {
        return {};
    }
    const HeapParts& heap = runtime->heap;
    const Collector::Totals totals = runtime->collector.totals;
    const std::size_t size = heap.size.bytes();
    const std::size_t unmapped = heap.size.unmapped_bytes();
    return {size + unmapped,
            minus_or_zero(size, heap.spans.used_bytes()) + unmapped,
            unmapped,
            heap.spans.allocated_bytes() - totals.allocated_before,
            totals.allocated_before,
            GC_non_gc_bytes,
            GC_gc_no,
            static_cast<std::size_t>(GC_parallel),
            totals.reclaimed_last,
            totals.reclaimed_before,
            totals.freed_since,
            size + unmapped};
}

/// With what the threads have freed to their own lists. The caller has the heap's lock.
Statistics full_statistics() {
    Statistics now = statistics();
    if (Runtime* const runtime = Runtime::if_started()) {
        for (const ClientThread& thread : runtime->heap.threads.all()) {
            now.freed_since += thread.lists.unreported_bytes();
        }
    }
    return now;
}

constinit Duration cost_before_measuring = Duration::max();

} // namespace

extern "C" {

TENURE_LIBGC_API unsigned GC_get_version() { return 8U << 16 | 2U << 8 | 2U; }
TENURE_LIBGC_API void GC_init() { Runtime::get(); }
TENURE_LIBGC_API int GC_is_init_called() { return Runtime::if_started() != nullptr ? 1 : 0; }
// As on Boehm's library under Linux, the heap lasts as long as the process.
TENURE_LIBGC_API void GC_deinit() {}

TENURE_LIBGC_API void GC_gcollect() {
    os::call_on_clean_stack<collect_now>(client.should_stop, client.unmap_on_collect);
}
TENURE_LIBGC_API void GC_gcollect_and_unmap() {
    os::call_on_clean_stack<collect_now>(&never_stop, 1);
}
TENURE_LIBGC_API int GC_try_to_collect(StopFunction should_stop) {
    return os::call_on_clean_stack<collect_now>(should_stop, client.unmap_on_collect);
}

TENURE_LIBGC_API int GC_collect_a_little() {
    const bool has_more = Locked()->collector.help(client.rate * std::chrono::microseconds{10});
    Runtime::get().attend_to_finalizers();
    return has_more ? 1 : 0;
}

TENURE_LIBGC_API void GC_enable_incremental() {
    const Locked runtime;
    client.asked_for_incremental = runtime->collector.can_mark_concurrently();
    if (!client.asked_for_incremental) {
        warn_client("GC_enable_incremental: marking stays in pauses; -Xlog:gc says why");
    }
}
TENURE_LIBGC_API int GC_is_incremental_mode() { return client.asked_for_incremental ? 1 : 0; }
// A write to a protected page neither raises a signal nor fails in a system call.
TENURE_LIBGC_API int GC_incremental_protection_needs() { return 0; }

TENURE_LIBGC_API void GC_start_incremental_collection() {
    if (client.asked_for_incremental) {
        Locked()->collector.start();
    }
}

TENURE_LIBGC_API void GC_disable() {
    const HeapLock lock;
    ++GC_dont_gc;
}
TENURE_LIBGC_API void GC_enable() {
    const HeapLock lock;
    --GC_dont_gc;
}
TENURE_LIBGC_API int GC_is_disabled() { return GC_dont_gc != 0 ? 1 : 0; }

TENURE_LIBGC_API int GC_expand_hp(std::size_t bytes) {
    return Locked()->heap.size.expand(bytes) ? 1 : 0;
}
TENURE_LIBGC_API void GC_set_max_heap_size(std::size_t bytes) {
    store_relaxed(client.max_heap_bytes, bytes); // a limit that orders nothing
}

TENURE_LIBGC_API std::size_t GC_get_gc_no() { return GC_gc_no; }
TENURE_LIBGC_API int GC_get_parallel() { return GC_parallel; }
TENURE_LIBGC_API std::size_t GC_get_unmapped_bytes() { return statistics().unmapped; }
TENURE_LIBGC_API std::size_t GC_get_bytes_since_gc() { return statistics().allocated_since; }
TENURE_LIBGC_API std::size_t GC_get_obtained_from_os_bytes() { return statistics().obtained; }
TENURE_LIBGC_API std::size_t GC_get_expl_freed_bytes_since_gc() {
    const HeapLock lock;
    return full_statistics().freed_since;
}

TENURE_LIBGC_API std::size_t GC_get_heap_size() {
    const Statistics now = statistics();
    return now.heap_with_unmapped - now.unmapped;
}
TENURE_LIBGC_API std::size_t GC_get_free_bytes() {
    const Statistics now = statistics();
    return now.free_with_unmapped - now.unmapped;
}
TENURE_LIBGC_API std::size_t GC_get_total_bytes() {
    const Statistics now = statistics();
    return now.allocated_before + now.allocated_since;
}
TENURE_LIBGC_API std::size_t GC_get_memory_use() { return Locked()->heap.spans.used_bytes(); }

TENURE_LIBGC_API void GC_get_heap_usage_safe(std::size_t* size, std::size_t* free,
                                             std::size_t* unmapped, std::size_t* since,
                                             std::size_t* total) {
    const Statistics now = (HeapLock{}, statistics());
    for (const auto& [result, value] : {std::pair{size, now.heap_with_unmapped - now.unmapped},
                                        {free, now.free_with_unmapped - now.unmapped},
                                        {unmapped, now.unmapped},
                                        {since, now.allocated_since},
                                        {total, now.allocated_before + now.allocated_since}}) {
        if (result != nullptr) {
            *result = value;
        }
    }
}

TENURE_LIBGC_API std::size_t GC_get_prof_stats(void* result, std::size_t bytes) {
    const Statistics now = (HeapLock{}, full_statistics());
    std::memset(result, 0xFF, bytes); // a field of a later version is -1
    std::memcpy(result, &now, std::min(bytes, sizeof now));
    return std::min(bytes, sizeof now);
}
TENURE_ALSO_NAMED(GC_get_prof_stats_unsafe, GC_get_prof_stats);

// For a client that hands out or takes back the objects of a chain by itself.
TENURE_LIBGC_API void GC_incr_bytes_allocd(std::size_t bytes) {
    Locked()->heap.spans.count_allocation(bytes);
}
TENURE_LIBGC_API void GC_incr_bytes_freed(std::size_t bytes) {
    Locked()->collector.totals.freed_since += bytes;
}

TENURE_LIBGC_API void GC_start_performance_measurement() {
    const Runtime* const runtime = Runtime::if_started();
    cost_before_measuring = std::min(
        cost_before_measuring, runtime == nullptr ? Duration{} : runtime->collector.totals.cost);
}
TENURE_LIBGC_API unsigned long GC_get_full_gc_total_time() {
    const Runtime* const runtime = Runtime::if_started();
    if (runtime == nullptr || cost_before_measuring == Duration::max()) {
        return 0;
    }
    return static_cast<unsigned long>((runtime->collector.totals.cost - cost_before_measuring) /
                                      std::chrono::milliseconds{1});
}

TENURE_LIBGC_API void* GC_clear_stack(void* result) {
    os::scrub_below(os::own_stack(address_of(__builtin_frame_address(0))), 4 * kib);
    return result;
}

TENURE_LIBGC_API void GC_noop1(Address word) { asm volatile("" : : "r"(word) : "memory"); }

} // extern "C"

} // namespace tenure::detail::libgc
