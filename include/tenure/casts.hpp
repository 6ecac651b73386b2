#pragma once

#include <tenure/detail/pointer_like.hpp>

namespace tenure {

/// `static_cast<T*>` of a plain pointer, a Ref, an InteriorRef or a Root.
///
///     Circle* circle = tenure::ref_cast<Circle>(scene->first_shape);
template <class T, class Source>
requires requires(detail::PointerOf<Source> pointer) { static_cast<T*>(pointer); }
[[nodiscard]] TENURE_INLINE T* ref_cast(const Source& source) noexcept {
    return static_cast<T*>(detail::as_pointer(source));
}

/// The same for `dynamic_cast<T*>`: null unless the object is a `T`.
///
///     if (Circle* circle = tenure::dynamic_ref_cast<Circle>(shape)) circle->radius *= 2;
template <class T, class Source>
requires requires { typename detail::PointerOf<Source>; }
[[nodiscard]] TENURE_INLINE T* dynamic_ref_cast(const Source& source) noexcept {
    return dynamic_cast<T*>(detail::as_pointer(source));
}

} // namespace tenure
