#pragma once

#include <tenure/detail/thread_block.hpp>

#include <cstddef>
#include <type_traits>

namespace tenure::detail {

// Compilers print this name when they refuse `delete ref`.
struct never_delete_a_managed_object_assign_nullptr_instead;

/// The pointer interface of Ref, InteriorRef and Root, in terms of `Handle::get()`.
template <class Handle, class T>
class PointerLike {
public:
    TENURE_INLINE operator T*() const noexcept { return target(); }
    TENURE_INLINE T* operator->() const noexcept { return target(); }
    TENURE_INLINE std::add_lvalue_reference_t<T> operator*() const noexcept { return *target(); }

    // Makes `delete` ambiguous. The volatile makes it lose every other overload resolution.
    operator never_delete_a_managed_object_assign_nullptr_instead*() const volatile = delete;

private:
    TENURE_INLINE T* target() const noexcept { return static_cast<const Handle*>(this)->get(); }
};

template <class H, class T>
TENURE_INLINE T* as_pointer(const PointerLike<H, T>& handle) noexcept {
    return handle.operator->();
}

template <class T>
TENURE_INLINE T* as_pointer(T* pointer) noexcept {
    return pointer;
}

TENURE_INLINE std::nullptr_t as_pointer(std::nullptr_t) noexcept { return nullptr; }

template <class Source>
using PointerOf = decltype(detail::as_pointer(std::declval<const Source&>()));

/// A plain pointer, nullptr, or a handle that converts to `T*`.
template <class Source, class T>
concept PointsTo = std::is_convertible_v<PointerOf<Source>, T*>;

template <class Source>
concept AnyHandle = std::is_class_v<Source> && requires {
    typename PointerOf<Source>;
};

template <class Source>
concept PlainPointer = std::is_pointer_v<Source> || std::is_null_pointer_v<Source>;

template <AnyHandle A, AnyHandle B>
TENURE_INLINE bool operator==(const A& a, const B& b) noexcept {
    return detail::as_pointer(a) == detail::as_pointer(b);
}

template <AnyHandle A, PlainPointer B>
TENURE_INLINE bool operator==(const A& a, B b) noexcept {
    return detail::as_pointer(a) == b;
}

// The comments stay on the declarations' lines, because compilers quote those.
// clang-format off
template <AnyHandle A, AnyHandle B>
void operator<=>(const A&, const B&) = delete; // objects move: order by a key or identity_hash()
template <AnyHandle A, PlainPointer B>
void operator<=>(const A&, B) = delete; // objects move: order by a key or identity_hash()
// clang-format on

template <class Handle, class T>
void require_pointer_like(const PointerLike<Handle, T>* handle);

/// Unlike AnyHandle, this is false for a program's class that converts to anything.
template <class Source>
concept OwnHandle = requires(const Source* source) {
    detail::require_pointer_like(source);
};

/// Two different types that compare as pointers, of which one at least is a handle.
template <class A, class B>
concept MixedHandles = !std::is_same_v<A, B> && (OwnHandle<A> || OwnHandle<B>)&&requires {
    typename std::common_type_t<PointerOf<A>, PointerOf<B>>;
};

} // namespace tenure::detail

/// The algorithms of std::ranges compare two types only if they have a common one. A handle and a
/// pointer each convert to the other, so that has to be named: it is the plain pointer.
template <class A, class B, template <class> class AsA, template <class> class AsB>
requires tenure::detail::MixedHandles<A, B>
struct std::basic_common_reference<A, B, AsA, AsB> {
    using type = std::common_type_t<tenure::detail::PointerOf<A>, tenure::detail::PointerOf<B>>;
};
