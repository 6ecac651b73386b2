// The fast paths of allocation and of GC_free, which take no lock.
#pragma once

#include "libgc/client.hpp"
#include "libgc/free_lists.hpp"

namespace tenure::detail::libgc {

/// With interior pointers, a request grows by a byte, so that a pointer to its end holds it.
inline std::size_t end_byte() { return GC_all_interior_pointers != 0 ? 1 : 0; }

inline std::size_t saturated_sum(std::size_t a, std::size_t b) {
    return a > SIZE_MAX - b ? SIZE_MAX : a + b;
}

/// Returns null, without asking the program's hook, if there is no memory.
void* allocate_slowly(std::size_t bytes, unsigned kind);
/// Asks that hook, which may throw.
void* allocate_slowly_or_ask(std::size_t bytes, std::size_t extra, unsigned kind);

/// Null if the caller has none at hand.
__attribute__((always_inline)) inline void* pop_object(std::size_t bytes, std::size_t extra,
                                                       unsigned kind) {
    if (bytes > largest_small_bytes - 64) [[unlikely]] {
        return nullptr;
    }
    return own_free_lists->of(kind, class_for(bytes + extra)).pop();
}

/// `extra` is at most 64.
__attribute__((always_inline)) inline void* allocate(std::size_t bytes, std::size_t extra,
                                                     unsigned kind) {
    if (void* const object = pop_object(bytes, extra, kind)) [[likely]] {
        return object;
    }
    return allocate_slowly_or_ask(bytes, extra, kind);
}

/// Of any kind that the program names. It keeps GC_non_gc_bytes.
void* allocate_of_kind(std::size_t bytes, int kind);

/// For an object that the library must write to: `prepare(object, its_size)` is not given what the
/// program's hook returns.
template <class Prepare>
void* allocate_and_prepare(std::size_t bytes, std::size_t extra, unsigned kind, Prepare prepare) {
    const std::size_t total = saturated_sum(bytes, extra);
    void* object = pop_object(bytes, extra, kind);
    if (object == nullptr && (object = allocate_slowly(total, kind)) == nullptr) {
        return GC_oom_fn(bytes);
    }
    return prepare(object, total > largest_small_bytes ? align_up(total, granule_bytes)
                                                       : size_classes[class_for(total)].bytes);
}

void free_object(void* object);
void* reallocate(void* object, std::size_t bytes);

/// Needs no lock. False before the library has started.
Place locate(const void* pointer);

} // namespace tenure::detail::libgc
