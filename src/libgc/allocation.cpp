#include "libgc/allocation.hpp"

#include "libgc/runtime.hpp"

#include <cstring>

namespace tenure::detail::libgc {

namespace {

/// Relaxed: it is only a statistic.
void count_uncollectable(std::size_t bytes) {
    __atomic_fetch_add(&GC_non_gc_bytes, bytes, __ATOMIC_RELAXED);
}

Place locate_or_abort(void* object, const char* complaint) {
    const Place place = locate(object);
    if (!place) [[unlikely]] {
        abort_client(complaint);
    }
    return place;
}

} // namespace

void* allocate_slowly(std::size_t bytes, unsigned kind) {
    Runtime& runtime = Runtime::get();
    runtime.attend_to_finalizers();
    void* const object = runtime.allocator.allocate(bytes, kind);
    if (object == nullptr) {
        runtime.note_refusal(bytes);
    }
    return object;
}

void* allocate_slowly_or_ask(std::size_t bytes, std::size_t extra, unsigned kind) {
    void* const object = allocate_slowly(saturated_sum(bytes, extra), kind);
    return object != nullptr ? object : GC_oom_fn(bytes);
}

void* allocate_of_kind(std::size_t bytes, int kind) {
    const auto number = static_cast<unsigned>(kind);
    if (number >= kind_count) [[unlikely]] {
        abort_client("an allocation names a kind that does not exist");
    }
    if (kinds[number].is_collectable) [[likely]] {
        return allocate(bytes, end_byte(), number);
    }
    return allocate_and_prepare(bytes, 0, number, [](void* object, std::size_t size) {
        count_uncollectable(size);
        return object;
    });
}

void free_slowly(void* object) {
    if (object == nullptr) {
        return;
    }
    const Place place = locate_or_abort(object, "GC_free: the pointer is not to an object");
    if (is_sampling()) {
        forget_sample(pointer_to(place.start));
    }
    const Kind& kind = kinds[place.format->kind];
    if (!kind.is_collectable) {
        count_uncollectable(-place.bytes);
    }
    FreeLists& lists = *own_free_lists;
    if (place.bytes > largest_small_bytes || !kind.is_cached || &lists == &no_free_lists) {
        Runtime::get().allocator.free_directly(place);
        return;
    }
    if (kind.is_cleared) {
        clear_words(place.start, place.bytes);
    }
    FreeList& list = lists.of(place.format->kind, place.format->size_class);
    list.push(pointer_to(place.start), pointer_to(place.start));
    if (is_sampling()) {
        pick_samples(list, 1, place.bytes);
    }
    if (list.unchecked_room < place.bytes) {
        Runtime::get().allocator.shorten(list, place.bytes);
    }
    list.unchecked_room -= static_cast<std::uint32_t>(place.bytes);
}

void* reallocate(void* object, std::size_t bytes) {
    if (object == nullptr) {
        return allocate(bytes, end_byte(), normal_kind);
    }
    if (bytes == 0) {
        free_object(object);
        return nullptr;
    }
    const Place place = locate_or_abort(object, "GC_realloc: the pointer is not to an object");
    if (bytes <= place.bytes - end_byte() && bytes >= place.bytes / 2) {
        // The rest must read as zero if the object grows again.
        if (kinds[place.format->kind].is_cleared) {
            std::memset(static_cast<char*>(object) + bytes, 0, place.bytes - bytes);
        }
        return object;
    }
    // A large object takes whole blocks anyway, and may go on growing by a few bytes at a time.
    const bool is_large = bytes > largest_small_bytes && bytes < largest_object_bytes;
    void* const moved =
        allocate_of_kind(is_large ? align_up(bytes + end_byte(), block_bytes) - end_byte() : bytes,
                         place.format->kind);
    if (moved != nullptr) {
        std::memcpy(moved, object, std::min(bytes, place.bytes));
        free_object(object);
    }
    return moved;
}

} // namespace tenure::detail::libgc
