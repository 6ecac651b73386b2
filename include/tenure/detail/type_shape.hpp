#pragma once

#include <tenure/atomic_ref.hpp>
#include <tenure/detail/type_parts.hpp>
#include <tenure/detail/virtual_base.hpp>
#include <tenure/fields.hpp>
#include <tenure/ref.hpp>
#include <tenure/value.hpp>

// Decides how the references of a type are found.

namespace tenure::detail {

template <class T>
inline constexpr bool is_slot = false;
template <class T>
inline constexpr bool is_slot<Ref<T>> = true;
template <class T>
inline constexpr bool is_slot<AtomicRef<T>> = true;
template <>
inline constexpr bool is_slot<Value> = true;

/// A container whose Refs lead to arrays that are its alone, and are destroyed after its owner.
template <class T>
inline constexpr bool owns_storage = false;

/// A base of the types that a collector knows by their own address. They move but cannot be copied.
struct WholeObject {};

template <class T>
struct FixedArray {};
template <class T, std::size_t N>
struct FixedArray<T[N]> {
    using Element = std::remove_cv_t<T>;
    static constexpr std::size_t size = N;
};
template <class T, std::size_t N>
struct FixedArray<std::array<T, N>> {
    using Element = std::remove_cv_t<T>;
    static constexpr std::size_t size = N;
};

template <class T, auto... Entries>
constexpr bool lists(const Fields<T, Entries...>*) {
    return true;
}

template <class T>
concept HasOutsideFields = requires(typename FieldsOf<T>::Fields* list) {
    detail::lists<T>(list);
};

/// Fields that are only inherited do not count: they would miss the derived class's own members.
template <class T>
concept HasInsideFields = requires(typename T::Fields* list) {
    detail::lists<T>(list);
};

/// A null pointer, from whose type the entries of the list are deduced.
template <class T>
constexpr auto fields_of() {
    if constexpr (HasOutsideFields<T>) {
        return static_cast<const typename FieldsOf<T>::Fields*>(nullptr);
    } else {
        return static_cast<const typename T::Fields*>(nullptr);
    }
}

/// No reference can be in it, because every kind of reference has a copy constructor of its own.
template <class T>
concept PlainData = std::is_trivially_copy_constructible_v<std::remove_all_extents_t<T>>;

enum class TypeShape {
    slot,
    array,
    listed, ///< has Fields
    parts,  ///< has Parts
    closed, ///< there is no way to look inside it, or no need
};

template <class T>
constexpr TypeShape shape_of() {
    if constexpr (is_slot<T>) {
        return TypeShape::slot;
    } else if constexpr (requires { FixedArray<T>::size; }) {
        return PlainData<T> ? TypeShape::closed : TypeShape::array;
    } else if constexpr (has_virtual_base<T>()) {
        return TypeShape::closed;
    } else if constexpr (HasOutsideFields<T> || HasInsideFields<T>) {
        return TypeShape::listed;
    } else if constexpr (PlainData<T> || !std::is_class_v<T> || std::is_empty_v<T>) {
        return TypeShape::closed;
    } else {
        return HasParts<T> ? TypeShape::parts : TypeShape::closed;
    }
}

} // namespace tenure::detail
