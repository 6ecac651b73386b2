// The functions that make, free and measure objects.
#include "libgc/allocation.hpp"
#include "libgc/runtime.hpp"

#include <cstring>

namespace tenure::detail::libgc {

namespace {

char* copy_text(const char* text, std::size_t length) {
    auto* const copy = static_cast<char*>(allocate(length + 1, end_byte(), pointer_free_kind));
    if (copy == nullptr) {
        errno = ENOMEM;
        return nullptr;
    }
    std::memcpy(copy, text, length);
    copy[length] = 0;
    return copy;
}

void make_chain_for_client(std::size_t bytes, int kind, void** result) {
    if (static_cast<unsigned>(kind) >= kind_count) {
        abort_client("GC_generic_malloc_many: the kind does not exist");
    }
    Runtime& runtime = Runtime::get();
    runtime.attend_to_finalizers();
    runtime.allocator.allocate_chain(bytes, static_cast<unsigned>(kind), result);
    if (*result == nullptr) {
        runtime.note_refusal(bytes);
    }
    // The program hands them out by itself, so each counts for the code that has asked for all.
    for (void* object = *result; is_sampling() && object != nullptr;
         object = FreeList::link(object)) {
        consider_sample(object);
    }
}

} // namespace

extern "C" {

TENURE_LIBGC_API void* GC_malloc(std::size_t bytes) { return allocate_plainly(bytes, normal_kind); }
// Any pointer into a large object keeps it, so the promise of "ignore_off_page" is not needed.
TENURE_ALSO_NAMED(GC_malloc_ignore_off_page, GC_malloc);
TENURE_ALSO_NAMED(GC_malloc_stubborn, GC_malloc);
TENURE_ALSO_NAMED(GC_debug_malloc, GC_malloc);
TENURE_ALSO_NAMED(GC_debug_malloc_ignore_off_page, GC_malloc);
TENURE_ALSO_NAMED(GC_debug_malloc_stubborn, GC_malloc);
TENURE_ALSO_NAMED(GC_debug_malloc_replacement, GC_malloc);

TENURE_LIBGC_API void* GC_malloc_atomic(std::size_t bytes) {
    return allocate_plainly(bytes, pointer_free_kind);
}
TENURE_ALSO_NAMED(GC_malloc_atomic_ignore_off_page, GC_malloc_atomic);
TENURE_ALSO_NAMED(GC_debug_malloc_atomic, GC_malloc_atomic);
TENURE_ALSO_NAMED(GC_debug_malloc_atomic_ignore_off_page, GC_malloc_atomic);

TENURE_LIBGC_API void* GC_malloc_uncollectable(std::size_t bytes) {
    return allocate_of_kind(bytes, uncollectable_kind);
}
TENURE_ALSO_NAMED(GC_debug_malloc_uncollectable, GC_malloc_uncollectable);

TENURE_LIBGC_API void* GC_malloc_atomic_uncollectable(std::size_t bytes) {
    return allocate_of_kind(bytes, pointer_free_uncollectable_kind);
}
TENURE_ALSO_NAMED(GC_debug_malloc_atomic_uncollectable, GC_malloc_atomic_uncollectable);

TENURE_LIBGC_API void* GC_malloc_kind(std::size_t bytes, int kind) {
    return allocate_of_kind(bytes, kind);
}
TENURE_ALSO_NAMED(GC_malloc_kind_global, GC_malloc_kind);
TENURE_ALSO_NAMED(GC_generic_malloc, GC_malloc_kind);
TENURE_ALSO_NAMED(GC_generic_malloc_ignore_off_page, GC_malloc_kind);
TENURE_ALSO_NAMED(GC_generic_malloc_uncollectable, GC_malloc_kind);
TENURE_ALSO_NAMED(GC_generic_or_special_malloc, GC_malloc_kind);
TENURE_ALSO_NAMED(GC_debug_generic_or_special_malloc, GC_malloc_kind);

TENURE_LIBGC_API void GC_generic_malloc_many(std::size_t bytes, int kind, void** result) {
    make_chain_for_client(bytes, kind, result);
}

TENURE_LIBGC_API void* GC_malloc_many(std::size_t bytes) {
    void* chain = nullptr;
    make_chain_for_client(saturated_sum(bytes, end_byte()), normal_kind, &chain);
    return chain;
}

TENURE_LIBGC_API void GC_free(void* object) { free_object(object); }
TENURE_ALSO_NAMED(GC_debug_free, GC_free);

TENURE_LIBGC_API void* GC_realloc(void* object, std::size_t bytes) {
    return reallocate(object, bytes);
}
TENURE_ALSO_NAMED(GC_debug_realloc, GC_realloc);
TENURE_ALSO_NAMED(GC_debug_realloc_replacement, GC_realloc);

TENURE_LIBGC_API char* GC_strdup(const char* text) {
    return text == nullptr ? nullptr : copy_text(text, std::strlen(text));
}
TENURE_ALSO_NAMED(GC_debug_strdup, GC_strdup);

TENURE_LIBGC_API char* GC_strndup(const char* text, std::size_t most) {
    return copy_text(text, strnlen(text, most));
}
TENURE_ALSO_NAMED(GC_debug_strndup, GC_strndup);

TENURE_LIBGC_API void* GC_memalign(std::size_t alignment, std::size_t bytes) {
    if (alignment > block_bytes) {
        warn_client("GC_memalign: an alignment of %lu is over the limit of 16384", alignment);
        return GC_oom_fn(bytes);
    }
    // A span starts on a block, so a slot whose size is a power of two is aligned to that.
    std::size_t size = saturated_sum(bytes, end_byte());
    if (alignment > granule_bytes && size <= largest_small_bytes) {
        size = std::bit_ceil(std::max(size, alignment));
    }
    return allocate(size, 0, normal_kind);
}

TENURE_LIBGC_API int GC_posix_memalign(void** result, std::size_t alignment, std::size_t bytes) {
    if (alignment < word_bytes || !std::has_single_bit(alignment)) {
        return EINVAL;
    }
    *result = GC_memalign(alignment, bytes);
    return *result == nullptr ? ENOMEM : 0;
}

TENURE_LIBGC_API void* GC_base(void* pointer) {
    const Place place = locate(pointer);
    if (!place || !place.extent().contains(address_of(pointer)) ||
        place.slot >= Runtime::if_started()->heap.arena.state(place.span).slots) {
        return nullptr;
    }
    return pointer_to(place.start);
}

TENURE_LIBGC_API int GC_is_heap_ptr(const void* pointer) { return locate(pointer) ? 1 : 0; }

TENURE_LIBGC_API std::size_t GC_size(const void* object) { return locate(object).bytes; }

TENURE_LIBGC_API int GC_get_kind_and_size(const void* object, std::size_t* bytes) {
    const Place place = locate(object);
    if (!place) {
        abort_client("GC_get_kind_and_size: the pointer is not to an object");
    }
    if (bytes != nullptr) {
        *bytes = place.bytes;
    }
    return place.format->kind;
}

TENURE_LIBGC_API std::size_t GC_get_size_map_at(int request) {
    const std::size_t bytes = static_cast<unsigned>(request) + end_byte();
    return bytes > largest_small_bytes ? SIZE_MAX : size_classes[class_for(bytes)].bytes;
}

TENURE_LIBGC_API std::size_t GC_get_debug_header_size() { return 0; }

// The kernel sees every store, so a program need not report its own.
TENURE_LIBGC_API void GC_end_stubborn_change(const void* /*object*/) {}
TENURE_ALSO_NAMED(GC_change_stubborn, GC_end_stubborn_change);
TENURE_ALSO_NAMED(GC_debug_change_stubborn, GC_end_stubborn_change);
TENURE_ALSO_NAMED(GC_debug_end_stubborn_change, GC_end_stubborn_change);

TENURE_LIBGC_API void GC_ptr_store_and_dirty(void* place, const void* value) {
    *static_cast<const void**>(place) = value;
}
TENURE_ALSO_NAMED(GC_debug_ptr_store_and_dirty, GC_ptr_store_and_dirty);

} // extern "C"

} // namespace tenure::detail::libgc
