// What the program has set: libgc's exported variables, and the settings that have only functions.
#pragma once

#include "os/address.hpp"

#include <csignal>

/// Marks a part of libgc's binary interface. An executable may hold its own copy of such a
/// variable, so the library must never bind one to itself.
#define TENURE_LIBGC_API __attribute__((visibility("default")))

/// Exports another name for a function of the same file. It ignores any further arguments.
#define TENURE_ALSO_NAMED(name, function)                                                          \
    extern TENURE_LIBGC_API decltype(function) name __attribute__((alias(#function)))

namespace tenure::detail::libgc {

/// The values of GC_EventType.
enum class Milestone {
    start,
    mark_start,
    mark_end,
    reclaim_start,
    reclaim_end,
    end,
    before_stop,
    after_stop,
    before_resume,
    after_resume,
    thread_suspended,
    thread_resumed,
};

/// The results of calls that register something.
enum Status { success = 0, duplicate = 1, unimplemented = 3, not_found = 4 };

using Action = void (*)();
using ObjectAction = void (*)(void*);
using PairAction = void (*)(void*, void*);
using ClientFunction = void* (*)(void*);
using OutOfMemoryHook = void* (*)(std::size_t);
using ResizeHook = void (*)(std::size_t);
using MilestoneHook = void (*)(Milestone);
using ThreadHook = void (*)(Milestone, void*);
using StopFunction = int (*)();
using WarningHook = void (*)(char*, Address);
using AbortHook = void (*)(const char*);
using ToggleHook = int (*)(void*);
using SegmentFilter = int (*)(const char*, void*, std::size_t);
using Finalizer = void (*)(void*, void*);

inline constexpr unsigned long unlimited_time = 999'999;

int never_stop();
void print_warning(char* format, Address argument);

/// Guarded by the heap's lock wherever libgc's are.
struct ClientSettings {
    Action start_callback = nullptr;
    MilestoneHook on_milestone = nullptr;
    ThreadHook on_thread = nullptr;
    StopFunction should_stop = never_stop;
    WarningHook warn = print_warning;
    ToggleHook toggle = nullptr;
    ObjectAction awaits_finalizer = nullptr;
    SegmentFilter has_static_roots = nullptr;

    std::size_t max_heap_bytes = 0; ///< 0 leaves it to -Xmx
    std::size_t least_allocation = 1;
    std::size_t bytes_per_finalizer = 10'000;
    unsigned long time_limit_nanos = 0;
    int rate = 10;
    int prior_attempts = 1;
    int no_automatic_collection = 0;
    int unmap_on_collect = 0;
    int manual_dirty_bits = 0;
    int log_descriptor = 2;
    bool asked_for_incremental = false;

    // Read once, as the library starts.
    unsigned markers = 0;
    int executable_pages = 0;
    int handle_fork = 0;
    int suspend_signal = SIGPWR;
    int restart_signal = SIGXCPU;
};

extern constinit ClientSettings client;

inline void announce(Milestone milestone) {
    if (client.on_milestone != nullptr) {
        client.on_milestone(milestone);
    }
}

/// Through the program's hook. `format` takes one word.
void warn_client(const char* format, Address argument = 0);
[[noreturn]] void abort_client(const char* message);

// NOLINTBEGIN: libgc's names
extern "C" {
extern TENURE_LIBGC_API int GC_all_interior_pointers;
extern TENURE_LIBGC_API int GC_dont_expand;
extern TENURE_LIBGC_API int GC_dont_gc;
extern TENURE_LIBGC_API int GC_dont_precollect;
extern TENURE_LIBGC_API int GC_finalize_on_demand;
extern TENURE_LIBGC_API int GC_find_leak;
extern TENURE_LIBGC_API int GC_full_freq;
extern TENURE_LIBGC_API int GC_gcj_kind;
extern TENURE_LIBGC_API int GC_gcj_debug_kind;
extern TENURE_LIBGC_API int GC_java_finalization;
extern TENURE_LIBGC_API int GC_no_dls;
extern TENURE_LIBGC_API int GC_parallel;
extern TENURE_LIBGC_API int GC_use_entire_heap;
extern TENURE_LIBGC_API std::size_t GC_free_space_divisor;
extern TENURE_LIBGC_API std::size_t GC_gc_no;
extern TENURE_LIBGC_API std::size_t GC_max_retries;
extern TENURE_LIBGC_API std::size_t GC_non_gc_bytes;
extern TENURE_LIBGC_API unsigned long GC_time_limit;
extern TENURE_LIBGC_API Address GC_least_plausible_heap_addr;
extern TENURE_LIBGC_API Address GC_greatest_plausible_heap_addr;
extern TENURE_LIBGC_API Address GC_stackbottom;
extern TENURE_LIBGC_API Action GC_finalizer_notifier;
extern TENURE_LIBGC_API Action GC_push_other_roots;
extern TENURE_LIBGC_API AbortHook GC_on_abort;
extern TENURE_LIBGC_API ResizeHook GC_on_heap_resize;
extern TENURE_LIBGC_API OutOfMemoryHook GC_oom_fn;
extern TENURE_LIBGC_API PairAction GC_same_obj_print_proc;
extern TENURE_LIBGC_API ObjectAction GC_is_valid_displacement_print_proc;
extern TENURE_LIBGC_API ObjectAction GC_is_visible_print_proc;
}
// NOLINTEND

} // namespace tenure::detail::libgc
