// The functions by which a program says where its objects' pointers are.
#include "libgc/allocation.hpp"
#include "libgc/runtime.hpp"

#include <cstdlib>

namespace tenure::detail::libgc {

namespace {

template <class T>
T& trailer_of(void* object, std::size_t bytes) {
    return *pointer_to<T>(address_of(object) + bytes - sizeof(T));
}

/// The first word of an object from GC_finalized_malloc() points to one.
struct FinalizerClosure {
    Finalizer function;
    void* data;
};

int run_closure(void* object) {
    void** const words = static_cast<void**>(object);
    if (const auto* const closure = static_cast<const FinalizerClosure*>(words[0])) {
        closure->function(words + 1, closure->data);
    }
    return 0;
}

} // namespace

extern "C" {

TENURE_LIBGC_API void** GC_new_free_list() { return (new ChainArray{})->data(); }
TENURE_ALSO_NAMED(GC_new_free_list_inner, GC_new_free_list);

TENURE_LIBGC_API unsigned GC_new_kind(void** chains, Descriptor descriptor, int adds_size,
                                      int is_cleared) {
    const HeapLock lock;
    return kinds.add_kind(chains, descriptor, adds_size != 0, is_cleared != 0);
}
TENURE_ALSO_NAMED(GC_new_kind_inner, GC_new_kind);

TENURE_LIBGC_API unsigned GC_new_proc(MarkProcedure procedure) {
    const HeapLock lock;
    return kinds.add_procedure(procedure);
}
TENURE_ALSO_NAMED(GC_new_proc_inner, GC_new_proc);

TENURE_LIBGC_API void GC_register_displacement(std::size_t offset) {
    const HeapLock lock;
    kinds.add_displacement(offset);
}
TENURE_ALSO_NAMED(GC_debug_register_displacement, GC_register_displacement);

TENURE_LIBGC_API void GC_register_describe_type_fn(int kind, void (*describe)(void*, char*)) {
    const HeapLock lock;
    kinds.all.at(static_cast<unsigned>(kind)).describe = describe;
}

TENURE_LIBGC_API Descriptor GC_make_descriptor(const std::uint64_t* bits, std::size_t words) {
    const auto is_pointer = [&](std::size_t word) {
        return (bits[word / 64] >> word % 64 & 1) != 0;
    };
    while (words != 0 && !is_pointer(words - 1)) {
        --words;
    }
    constexpr std::size_t most_in_descriptor = 62;
    if (words <= most_in_descriptor) {
        Descriptor bitmap = 0;
        for (std::size_t word = 0; word < words; ++word) {
            bitmap |= Descriptor{is_pointer(word)} << (63 - word);
        }
        return words == 0 ? 0 : tagged(bitmap, Tag::bitmap);
    }
    // It lasts for ever, as a type does.
    auto* const bitmap =
        static_cast<LongBitmap*>(std::calloc(1, sizeof(LongBitmap) + align_up(words, 64) / 8));
    if (bitmap == nullptr) {
        return tagged(words * word_bytes, Tag::length);
    }
    bitmap->words = words;
    auto* const copy = reinterpret_cast<std::uint64_t*>(bitmap + 1);
    for (std::size_t word = 0; word < words; ++word) {
        copy[word / 64] |= std::uint64_t{is_pointer(word)} << word % 64;
    }
    return tagged(address_of(bitmap) << 8 | long_bitmap_index << 2, Tag::procedure);
}

TENURE_LIBGC_API void* GC_malloc_explicitly_typed(std::size_t bytes, Descriptor descriptor) {
    // The first word may be a free list's link, so it is never the descriptor.
    return allocate_and_prepare(bytes, word_bytes, typed_kind, [&](void* object, std::size_t size) {
        trailer_of<Descriptor>(object, size) = descriptor;
        return object;
    });
}
TENURE_ALSO_NAMED(GC_malloc_explicitly_typed_ignore_off_page, GC_malloc_explicitly_typed);

TENURE_LIBGC_API void* GC_calloc_explicitly_typed(std::size_t count, std::size_t element_bytes,
                                                  Descriptor descriptor) {
    std::size_t bytes = 0;
    if (__builtin_mul_overflow(count, element_bytes, &bytes)) {
        return GC_oom_fn(SIZE_MAX);
    }
    if (element_bytes % word_bytes != 0 && descriptor != 0) {
        return allocate(bytes, end_byte(), normal_kind);
    }
    return allocate_and_prepare(bytes, sizeof(ArrayShape), typed_array_kind,
                                [&](void* object, std::size_t size) {
                                    trailer_of<ArrayShape>(object, size) = {
                                        descriptor == 0 ? 0 : count, element_bytes, descriptor};
                                    return object;
                                });
}

TENURE_LIBGC_API void GC_init_gcj_malloc(int index, void* procedure) {
    const Locked runtime;
    if (static_cast<unsigned>(index) >= long_bitmap_index) {
        abort_client("GC_init_gcj_malloc: the procedure's index must be under 63");
    }
    kinds.procedures[static_cast<unsigned>(index)] = reinterpret_cast<MarkProcedure>(procedure);
    GC_gcj_kind = GC_gcj_debug_kind = vtable_kind;
}

TENURE_LIBGC_API void* GC_gcj_malloc(std::size_t bytes, void* type) {
    return allocate_and_prepare(bytes, end_byte(), vtable_kind,
                                [&](void* object, std::size_t /*size*/) {
                                    *static_cast<void**>(object) = type;
                                    return object;
                                });
}
TENURE_ALSO_NAMED(GC_gcj_malloc_ignore_off_page, GC_gcj_malloc);
TENURE_ALSO_NAMED(GC_debug_gcj_malloc, GC_gcj_malloc);

TENURE_LIBGC_API void GC_register_disclaim_proc(int number, int (*disclaim)(void*),
                                                int is_always_scanned) {
    const Locked runtime;
    Kind& kind = kinds.all.at(static_cast<unsigned>(number));
    kind.disclaim = disclaim;
    if (is_always_scanned != 0 && kind.has_pointers() && !kind.is_always_scanned) {
        runtime->collector.distrust_marks();
        kind.is_always_scanned = true;
    }
}

TENURE_LIBGC_API void GC_init_finalized_malloc() {
    const Locked runtime;
    kinds.add_displacement(word_bytes);
    kinds.all[finalized_kind].disclaim = run_closure;
}

TENURE_LIBGC_API void* GC_finalized_malloc(std::size_t bytes, const void* closure) {
    return allocate_and_prepare(bytes, word_bytes + end_byte(), finalized_kind,
                                [&](void* object, std::size_t /*size*/) -> void* {
                                    *static_cast<const void**>(object) = closure;
                                    return static_cast<void**>(object) + 1;
                                });
}

} // extern "C"

} // namespace tenure::detail::libgc
