// The fast paths of allocation and of GC_free, which take no lock.
#pragma once

#include "libgc/client.hpp"
#include "libgc/free_lists.hpp"
#include "libgc/sampling.hpp"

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

/// Like allocate() with end_byte(). The most common sizes find their list with no table, and with
/// a branch for that byte, so that the program's next loads need not wait for ours.
__attribute__((always_inline)) inline void* allocate_plainly(std::size_t bytes, unsigned kind) {
    std::size_t last = bytes;
    if (GC_all_interior_pointers == 0) {
        asm volatile(""); // keeps it a branch
        --last;
    }
    if (last < finely_classed_bytes) [[likely]] {
        if (void* const object = own_free_lists->lists[kind][last / granule_bytes].pop())
            [[likely]] {
            return object;
        }
    }
    return allocate(bytes, end_byte(), kind);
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

/// A copy of the heap's, which saves a load. It contains no address until the library has started.
inline constinit ArenaView arena_in_use;

/// Needs no lock.
__attribute__((always_inline)) inline Place locate(const void* pointer) {
    return arena_in_use.locate(address_of(pointer));
}

void free_slowly(void* object);

__attribute__((always_inline)) inline void free_object(void* object) {
    const Address address = address_of(object);
    if (!arena_in_use.contains(address) || is_sampling()) [[unlikely]] {
        return free_slowly(object);
    }
    const BlockFormat& format = arena_in_use.format(arena_in_use.block_of(address));
    const std::size_t bytes = format.object_bytes();
    if (format.kind > normal_kind || bytes - 1 >= largest_small_bytes) [[unlikely]] {
        return free_slowly(object);
    }
    FreeList& list = own_free_lists->of(format.kind, format.size_class);
    if (list.unchecked_room < bytes) [[unlikely]] {
        return free_slowly(object);
    }
    list.unchecked_room -= static_cast<std::uint32_t>(bytes);
    if (format.kind == normal_kind) {
        clear_words(address, bytes);
    }
    list.push(object, object);
}

void* reallocate(void* object, std::size_t bytes);

} // namespace tenure::detail::libgc
