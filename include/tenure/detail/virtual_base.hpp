#pragma once

#include <cstddef>
#include <type_traits>

// C++ has no trait for "has a virtual base". GCC can list the bases; on Clang the layout tells.

namespace tenure::detail {

#if defined(__clang__)

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Winvalid-offsetof"
#pragma clang diagnostic ignored "-Wnon-virtual-dtor"

template <class T>
struct WithVirtualTable : T {
    virtual void tenure_probe();
};

template <class T>
struct WithLastMember : T {
    alignas(T) char tenure_probe;
};

/// Misses one under a final class, and one without data under a polymorphic class. That does no
/// harm: listing a member of a virtual base in Fields never compiles.
template <class T>
constexpr bool has_virtual_base() {
    if constexpr (!std::is_class_v<T> || std::is_final_v<T> ||
                  std::is_trivially_copy_constructible_v<T> || std::is_empty_v<T>) {
        return false;
    } else if constexpr (std::is_polymorphic_v<T>) {
        // Virtual bases are laid out after the members of the most derived class.
        return offsetof(WithLastMember<T>, tenure_probe) < sizeof(T);
    } else {
        // Only a virtual base gives a table pointer to a class without virtual functions.
        return sizeof(WithVirtualTable<T>) == sizeof(T);
    }
}

#pragma clang diagnostic pop

#else

/// A C-style cast reaches private bases too, and fails on a virtual one.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wold-style-cast"
template <class Base, class T>
concept VirtualBaseOf = requires(T* derived) {
    (Base*)derived;
}
&&!requires(Base * base) { (T*)base; };
#pragma GCC diagnostic pop

template <class T, class... Bases>
struct AnyVirtual : std::bool_constant<(VirtualBaseOf<Bases, T> || ...)> {};

template <class T>
constexpr bool has_virtual_base() {
    if constexpr (std::is_class_v<T>) {
        return AnyVirtual<T, __bases(T)...>::value;
    } else {
        return false;
    }
}

#endif

} // namespace tenure::detail
