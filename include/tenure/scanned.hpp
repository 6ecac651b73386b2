// Native memory that collectors read as they do a stack. See docs/native-memory.md.
#pragma once

#include <tenure/detail/thread_block.hpp>

#include <cstddef>
#include <limits>
#include <new>
#include <type_traits>

namespace tenure {

namespace detail {

inline constexpr std::size_t scanned_alignment = 16;

/// These return null if there is no memory. Any thread may call them, with or without a heap.
TENURE_API void* allocate_scanned(std::size_t bytes) noexcept;
TENURE_API void* allocate_scanned(std::size_t bytes, std::size_t alignment) noexcept;
/// Nothing past the first `bytes` of it has been written.
TENURE_API void free_scanned(void* memory, std::size_t bytes) noexcept;

/// The same for a block that scopes must know of. Throws std::bad_alloc.
TENURE_API void* allocate_counted(std::size_t bytes, std::size_t alignment);
TENURE_API void free_counted(void* memory, std::size_t bytes) noexcept;

// For tenure::scan_native.
using ExceptionDestructor = void (*)(void*);
TENURE_API void scan_whole_program() noexcept;
TENURE_API void watch_exception(void* exception, std::size_t bytes) noexcept;
/// Returns the destructor to give the runtime in place of `own`.
TENURE_API ExceptionDestructor adopt_exception(void* exception, ExceptionDestructor own) noexcept;
TENURE_API void forget_exception(void* exception) noexcept;

} // namespace detail

/// A standard allocator. A `T*` or a `Ref` in its memory keeps its object alive and in place, until
/// it is overwritten or the memory is freed.
template <class T>
class scanned_allocator { // NOLINT: named as the standard's are
public:
    using value_type = T;
    using is_always_equal = std::true_type;

    constexpr scanned_allocator() noexcept = default;
    template <class Other>
    constexpr scanned_allocator(const scanned_allocator<Other>& /*other*/) noexcept {}

    [[nodiscard]] T* allocate(std::size_t count) {
        if (count > std::numeric_limits<std::size_t>::max() / sizeof(T)) {
            throw std::bad_array_new_length{};
        }
        return static_cast<T*>(detail::allocate_counted(count * sizeof(T), alignof(T)));
    }

    void deallocate(T* memory, std::size_t count) noexcept {
        detail::free_counted(memory, count * sizeof(T));
    }

    template <class Other>
    constexpr bool operator==(const scanned_allocator<Other>& /*other*/) const noexcept {
        return true;
    }
};

/// A base for a coroutine's promise. The coroutine's locals and parameters may then be plain
/// pointers and Refs, as a function's may.
struct ScannedFrame {
    static void* operator new(std::size_t bytes) {
        return detail::allocate_counted(bytes, detail::scanned_alignment);
    }
    static void operator delete(void* frame, std::size_t bytes) noexcept {
        detail::free_counted(frame, bytes);
    }
};

} // namespace tenure
