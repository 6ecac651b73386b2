#pragma once

#include <tenure/detail/object_start.hpp>
#include <tenure/detail/pointer_like.hpp>

// A collector follows only references to the start of an object. So a handle that may point to any
// part of one keeps the start, and the part's distance from it.

namespace tenure::detail {

/// Where a pointer leads. Both members are zero for null.
struct Place {
    const void* object = nullptr;
    std::size_t offset = 0;
};

/// What is known about where a pointer to one type can lead. It spares most searches for the start
/// of the object: a type for which no managed type has room is never a part of another object.
struct PartHint {
    std::size_t bytes = 0; ///< 0 if the type tells nothing: it is no class, empty or incomplete
    std::size_t alignment = 1;
    bool is_plain_data = true;

    // The library fills these in: see src/object/parts.hpp.
    std::uint64_t references = 0;
    std::atomic<std::uint64_t> verdict{0};
};

template <class T, std::size_t Bytes = sizeof(T)>
constexpr PartHint first_hint(int /*preferred*/) {
    if constexpr (std::is_class_v<T> && !std::is_empty_v<T>) {
        return {Bytes, alignof(T), std::is_trivially_copy_constructible_v<T>};
    } else {
        return {};
    }
}

template <class T>
constexpr PartHint first_hint(long /*fallback*/) {
    return {};
}

// Hidden for the same reason as type_handle: it describes the types of one copy of the library.
template <class T>
#if !defined(TENURE_SHARED_LIBRARY)
__attribute__((visibility("hidden")))
#endif
inline constinit PartHint part_hint = first_hint<T>(0);

/// The place of `pointer`, which may be null. It is exact whatever the object holds. Ends the
/// process if the pointer is in no object of this thread's heap. `holder` is "a Root".
TENURE_API Place find_place(const void* pointer, PartHint& hint, const char* holder) noexcept;

template <class T>
TENURE_INLINE T* pointer_at(Place place) noexcept {
    return static_cast<T*>(
        static_cast<void*>(static_cast<char*>(const_cast<void*>(place.object)) + place.offset));
}

/// Gives the library the place in a handle.
struct HandleAccess {
    template <class Handle, class T>
    TENURE_INLINE static Place in(const PointerLike<Handle, T>& handle) noexcept {
        return static_cast<const Handle&>(handle).place();
    }
};

/// A plain pointer that is null or the start of an object, so a handle needs no search for it.
template <class T>
class KnownStart : public PointerLike<KnownStart<T>, T> {
public:
    TENURE_INLINE explicit KnownStart(T* object) noexcept : object_{object} {}
    [[nodiscard]] TENURE_INLINE T* get() const noexcept { return object_; }
    [[nodiscard]] TENURE_INLINE Place place() const noexcept { return {object_, 0}; }

private:
    T* object_;
};

/// The place of the `T` that is a base of the `U` at `place`, or is that `U` itself.
template <class T, class U>
TENURE_INLINE Place place_of_base(Place place) noexcept {
    T* const base = detail::pointer_at<U>(place);
    return {place.object, reinterpret_cast<std::uintptr_t>(base) -
                              reinterpret_cast<std::uintptr_t>(place.object)};
}

// The place of a pointer or handle after its conversion to `T*`. Only a plain pointer needs a
// search.

template <class T>
TENURE_INLINE Place place_of(std::nullptr_t, const char* /*holder*/) noexcept {
    return {};
}

template <class T, class U>
TENURE_INLINE Place place_of(U* pointer, const char* holder) noexcept {
    return place_of_base<T, U>(find_place(pointer, part_hint<std::remove_cv_t<U>>, holder));
}

template <class T, class Handle, class U>
TENURE_INLINE Place place_of(const PointerLike<Handle, U>& handle,
                             const char* /*holder*/) noexcept {
    return place_of_base<T, U>(HandleAccess::in(handle));
}

// A pointer or handle as a `T*`, for a holder that can point only to the start of an object. Ends
// the process if the result is known to be elsewhere. Otherwise the test compiles to nothing.

template <class T, PlainPointer Pointer>
TENURE_INLINE T* start_of(Pointer pointer, const char* holder) noexcept {
    return detail::converted_in_place<T>(pointer, holder);
}

template <class T, class Handle, class U>
TENURE_INLINE T* start_of(const PointerLike<Handle, U>& handle, const char* holder) noexcept {
    const Place place = detail::place_of<T>(handle, holder);
    if (place.offset != 0) [[unlikely]] {
        refuse_offset(static_cast<std::ptrdiff_t>(place.offset), holder);
    }
    return detail::pointer_at<T>({place.object, 0});
}

} // namespace tenure::detail
