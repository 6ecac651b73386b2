// The functions that print, and those that check a program's pointer arithmetic.
#include "libgc/allocation.hpp"
#include "libgc/runtime.hpp"
#include "os/output.hpp"

#include <cstdarg>
#include <cstdlib>

namespace tenure::detail::libgc {

namespace {

__attribute__((format(printf, 2, 0))) void print_to(int descriptor, const char* format,
                                                    std::va_list arguments) {
    std::array<char, 1024> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    os::write_all(descriptor, text.data());
}

/// Whether a pointer from the heap to this place would keep an object alive.
bool is_valid_reference(const Place& place, Address pointer) {
    const std::size_t offset = pointer - place.start;
    return offset < place.bytes &&
           (GC_all_interior_pointers != 0 ||
            (offset < Kinds::displacement_limit && kinds.displacements[offset]));
}

} // namespace

extern "C" {

#define TENURE_PRINTER(name, descriptor)                                                           \
    TENURE_LIBGC_API __attribute__((format(printf, 1, 2))) void name(const char* format, ...) {    \
        std::va_list arguments;                                                                    \
        va_start(arguments, format);                                                               \
        print_to(descriptor, format, arguments);                                                   \
        va_end(arguments);                                                                         \
    }

TENURE_PRINTER(GC_printf, STDOUT_FILENO)
TENURE_PRINTER(GC_err_printf, STDERR_FILENO)
TENURE_PRINTER(GC_log_printf, client.log_descriptor)

TENURE_LIBGC_API void GC_ignore_warn_proc(char* /*format*/, Address /*argument*/) {}

TENURE_LIBGC_API void GC_abort_on_oom() {
    GC_err_printf("The heap has no memory for an allocation\n");
    GC_on_abort(nullptr);
    std::exit(1);
}

TENURE_LIBGC_API void GC_dump_regions() {
    const Locked runtime;
    const ArenaView& arena = runtime->heap.arena;
    runtime->heap.spans.for_each([&](BlockIndex span) {
        GC_printf("span %p: kind %u, %u of %u slots of %zu bytes in use\n",
                  pointer_to(arena.start_of(span)), arena.format(span).kind,
                  arena.state(span).used_slots, arena.state(span).slots,
                  arena.format(span).object_bytes());
    });
}

TENURE_LIBGC_API void GC_dump_named(const char* name) {
    const Locked runtime;
    const HeapParts& heap = runtime->heap;
    GC_printf("Heap %s after %zu collections: %zu bytes used, %zu committed, limit %zu\n",
              name != nullptr ? name : "dump", GC_gc_no, heap.spans.used_bytes(),
              heap.spans.committed_bytes(), heap.size.limit());
    for (const Span root : heap.roots.added()) {
        GC_printf("root %p to %p\n", pointer_to(root.start), pointer_to(root.end));
    }
    GC_dump_regions();
}

TENURE_LIBGC_API void GC_dump() { GC_dump_named(nullptr); }

TENURE_LIBGC_API void GC_dump_finalization() {
    const Locked runtime;
    References& references = runtime->heap.references;
    for (WeakLinks* const links : {&references.short_links, &references.long_links}) {
        links->table.for_each([&](const WeakLinks::Link& link) {
            GC_printf("%s link %p to %p\n", links == &references.long_links ? "long" : "short",
                      pointer_to(link.key), pointer_to(link.target));
        });
    }
    references.finalization.table.for_each([&](const Finalization::Registration& registration) {
        std::array<char, 41> type{};
        const Place object = runtime->heap.arena.locate(registration.key);
        if (object && kinds[object.format->kind].describe != nullptr) {
            kinds[object.format->kind].describe(pointer_to(object.start), type.data());
        }
        GC_printf("finalizer for %p %s\n", pointer_to(registration.key), type.data());
    });
}

// There is no global list, so it prints the caller's.
TENURE_LIBGC_API void GC_print_free_list(int kind, std::size_t granules) {
    if (static_cast<unsigned>(kind) < kind_count && granules < class_by_granules.size()) {
        const FreeList& list =
            own_free_lists->of(static_cast<unsigned>(kind), class_by_granules[granules]);
        FreeList::for_each_from(
            list.head, [](Address object) { GC_printf("free object %p\n", pointer_to(object)); });
    }
}

TENURE_LIBGC_API void* GC_same_obj(void* first, void* second) {
    const Place place = locate(first);
    if (place ? !place.extent().contains(address_of(second)) : bool{locate(second)}) {
        GC_same_obj_print_proc(first, second);
    }
    return first;
}

TENURE_LIBGC_API void* GC_is_valid_displacement(void* pointer) {
    if (const Place place = locate(pointer);
        place && !is_valid_reference(place, address_of(pointer))) {
        GC_is_valid_displacement_print_proc(pointer);
    }
    return pointer;
}

TENURE_LIBGC_API void* GC_is_visible(void* pointer) {
    const Place place = locate(pointer);
    if (address_of(pointer) % word_bytes != 0 ||
        (place && !place.extent().contains(address_of(pointer)))) {
        GC_is_visible_print_proc(pointer);
    }
    return pointer;
}

TENURE_LIBGC_API void* GC_pre_incr(void** pointer, std::ptrdiff_t bytes) {
    void* const moved = GC_same_obj(static_cast<char*>(*pointer) + bytes, *pointer);
    return *pointer = GC_all_interior_pointers != 0 ? moved : GC_is_valid_displacement(moved);
}

TENURE_LIBGC_API void* GC_post_incr(void** pointer, std::ptrdiff_t bytes) {
    void* const before = *pointer;
    GC_pre_incr(pointer, bytes);
    return before;
}

} // extern "C"

} // namespace tenure::detail::libgc
