#pragma once

#include <tenure/detail/allocation.hpp>

#include <initializer_list>
#include <new>
#include <utility>

namespace tenure {

// Braces stand in for the parenthesised aggregate initialisation that Clang 14 lacks, so they must
// accept what it accepts.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#endif

/// A class whose constructors are private names it as a friend, so that make() can call them.
///
///     friend tenure::Access;
class Access {
public:
    Access() = delete;

    /// For make(), not for programs.
    template <class T, class... Args>
    TENURE_INLINE static T* construct(void* memory, Args&&... args) {
        return ::new (memory) T(std::forward<Args>(args)...);
    }
};

namespace detail {

template <class T, class... Args>
TENURE_INLINE T* construct(void* memory, Args&&... args) {
    static_assert(!std::is_array_v<T>, "tenure: make an array with tenure::make_array<T>(n)");
    if constexpr (std::is_aggregate_v<T> && !std::is_constructible_v<T, Args...>) {
        return ::new (memory) T{std::forward<Args>(args)...};
    } else {
        return Access::construct<T>(memory, std::forward<Args>(args)...);
    }
}

/// The `T` that construct() would make, as a value.
template <class T, class... Args>
TENURE_INLINE T value_from(Args&&... args) {
    if constexpr (std::is_aggregate_v<T> && !std::is_constructible_v<T, Args...>) {
        return T{std::forward<Args>(args)...};
    } else {
        static_assert(std::is_constructible_v<T, Args...>,
                      "tenure: the element has no constructor for these arguments");
        return T(std::forward<Args>(args)...);
    }
}

#pragma GCC diagnostic pop

template <class T, class... Args>
__attribute__((noinline)) T* make_out_of_line(Placement placement, Args&&... args) {
    Construction construction{type_handle<std::remove_cv_t<T>>, 0, placement};
    T* const object = detail::construct<T>(construction.object(), std::forward<Args>(args)...);
    construction.complete();
    return object;
}

} // namespace detail

/// Allocates and constructs a `T` in the heap that this thread is attached to.
///
/// The object may move if `T` is trivially destructible, copy-constructible and not immovable.
/// Otherwise it stays put, and its destructor runs on the finalizer thread after it dies. See also
/// skip_destructor. A
/// constructor may allocate, or throw: then no destructor runs. Throws OutOfMemory.
template <class T, class... Args>
TENURE_INLINE T* make(Args&&... args) {
    using Plain = std::remove_cv_t<T>;
    using detail::Placement;
    constexpr std::size_t bytes = detail::allocation_bytes(sizeof(T));
    if constexpr (detail::moves<Plain> && bytes <= detail::max_inline_bytes) {
        return detail::construct<T>(detail::allocate(detail::type_handle<Plain>, bytes),
                                    std::forward<Args>(args)...);
    } else {
        if constexpr (bytes <= detail::max_inline_bytes && alignof(T) <= sizeof(detail::Word)) {
            constexpr bool owes = detail::owes_destructor<Plain>;
            if (void* const memory = detail::try_allocate_in_nursery<owes>(
                    detail::type_handle<Plain>, bytes)) [[likely]] {
                T* const object = detail::construct<T>(memory, std::forward<Args>(args)...);
                if constexpr (owes) {
                    detail::set_finalizable(memory, true);
                }
                return object;
            }
        }
        return detail::make_out_of_line<T>(detail::moves<Plain> ? Placement::may_move
                                                                : Placement::nursery,
                                           std::forward<Args>(args)...);
    }
}

/// Makes a container from a list in braces: `make<Vector<int>>({1, 2, 3})`.
template <class T>
T* make(std::initializer_list<typename T::value_type> elements) {
    return tenure::make<T, decltype(elements)&>(elements);
}

/// Like make(), for an object that never moves: one whose address C code, the kernel or a device
/// keeps. That address does not keep it alive; hold a Root as well.
template <class T, class... Args>
T* make_pinned(Args&&... args) {
    return detail::make_out_of_line<T>(detail::Placement::fixed, std::forward<Args>(args)...);
}

} // namespace tenure
