#include "libgc/client.hpp"

#include "libgc/kinds.hpp"
#include "os/output.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

namespace tenure::detail::libgc {

constinit ClientSettings client;

int never_stop() { return 0; }

void print_warning(char* format, Address argument) {
    std::array<char, 512> message{};
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" // the hook's interface passes the format on
    std::snprintf(message.data(), message.size(), format, argument);
#pragma GCC diagnostic pop
    os::write_all(STDERR_FILENO, message.data());
}

void warn_client(const char* format, Address argument) {
    std::array<char, 256> line{};
    std::snprintf(line.data(), line.size(), "GC Warning: %s\n", format);
    client.warn(line.data(), argument);
}

void abort_client(const char* message) {
    GC_on_abort(message);
    std::abort();
}

namespace {

void print_abort_message(const char* message) {
    if (message != nullptr) {
        os::write_all(STDERR_FILENO, message);
        os::write_all(STDERR_FILENO, "\n");
    }
}

} // namespace

extern "C" {
constinit int GC_all_interior_pointers = 1;
constinit int GC_dont_expand = 0;
constinit int GC_dont_gc = 0;
constinit int GC_dont_precollect = 0;
constinit int GC_finalize_on_demand = 0;
constinit int GC_find_leak = 0;
constinit int GC_full_freq = 19;
constinit int GC_gcj_kind = 0;
constinit int GC_gcj_debug_kind = 0;
constinit int GC_java_finalization = 1;
constinit int GC_no_dls = 0;
constinit int GC_parallel = 0;
constinit int GC_use_entire_heap = 0;
constinit std::size_t GC_free_space_divisor = 3;
constinit std::size_t GC_gc_no = 0;
constinit std::size_t GC_max_retries = 0;
constinit std::size_t GC_non_gc_bytes = 0;
constinit unsigned long GC_time_limit = unlimited_time;
constinit Address GC_least_plausible_heap_addr = ~Address{0};
constinit Address GC_greatest_plausible_heap_addr = 0;
constinit Address GC_stackbottom = 0;
constinit Action GC_finalizer_notifier = nullptr;
// Clients chain to it. It has nothing to do, since the threads' stacks are scanned after the hook.
constinit Action GC_push_other_roots = [] {};
constinit AbortHook GC_on_abort = print_abort_message;
constinit ResizeHook GC_on_heap_resize = nullptr;
constinit OutOfMemoryHook GC_oom_fn = [](std::size_t /*bytes*/) -> void* { return nullptr; };
constinit PairAction GC_same_obj_print_proc = [](void* /*first*/, void* /*second*/) {
    abort_client("GC_same_obj: the pointers are not in one object");
};
constinit ObjectAction GC_is_valid_displacement_print_proc = [](void* /*pointer*/) {
    abort_client("GC_is_valid_displacement: the pointer would not keep its object alive");
};
constinit ObjectAction GC_is_visible_print_proc = [](void* /*pointer*/) {
    abort_client("GC_is_visible: the collector does not see this place");
};

// Debugging allocation is the plain one, with no header.
TENURE_LIBGC_API constinit std::size_t GC_debug_header_size = 0;

// Old inline allocators keep their chains in these arrays.
TENURE_LIBGC_API constinit void** GC_aobjfreelist_ptr = built_in_chains[pointer_free_kind].data();
TENURE_LIBGC_API constinit void** GC_objfreelist_ptr = built_in_chains[normal_kind].data();
TENURE_LIBGC_API constinit void** GC_uobjfreelist_ptr = built_in_chains[uncollectable_kind].data();
TENURE_LIBGC_API constinit void** GC_auobjfreelist_ptr =
    built_in_chains[pointer_free_uncollectable_kind].data();

/// Boehm's private state, which no installed header describes. It is here so that programs link.
TENURE_LIBGC_API constinit Address GC_arrays[182'768 / word_bytes] = {};
}

} // namespace tenure::detail::libgc
