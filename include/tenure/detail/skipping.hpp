#pragma once

#include <tenure/detail/type_content.hpp>

// Which types inherit skip_destructor, and which of those that have it may move.
//
// Behind a virtual destructor, no trait tells whether a member has one too. But a member that owns
// memory nearly always makes its holder's copy constructor throw, or deletes it.

namespace tenure::detail {

/// Sums up the members that a type's Fields list, or that were found in it.
struct KnownMembers {
    std::size_t bytes = 0;
    bool copy_throws = false;
    bool has_destructor = false;
    bool owns_memory = false;

    constexpr KnownMembers operator+(const KnownMembers& other) const {
        return {bytes + other.bytes, copy_throws || other.copy_throws,
                has_destructor || other.has_destructor, owns_memory || other.owns_memory};
    }

    template <class T>
    static constexpr KnownMembers of() {
        if constexpr (shape_of<T>() == TypeShape::listed) {
            return of_list(fields_of<T>());
        } else if constexpr (shape_of<T>() == TypeShape::parts) {
            return of_each(PartTypes<T>{});
        } else {
            return {};
        }
    }

private:
    template <class Member>
    static constexpr KnownMembers of_member() {
        using T = std::remove_cvref_t<std::remove_all_extents_t<Member>>;
        constexpr bool destroys = !std::is_trivially_destructible_v<T> && !skip_destructor<T>;
        return {sizeof(Member), !std::is_nothrow_copy_constructible_v<T>, destroys,
                destroys && is_standard<T>};
    }

    template <class... Types>
    static constexpr KnownMembers of_each(TypeList<Types...>) {
        return (KnownMembers{} + ... + of_member<Types>());
    }

    template <class T, auto... Entries>
    static constexpr KnownMembers of_list(const Fields<T, Entries...>*) {
        return (KnownMembers{} + ... + of_entry(Entries));
    }

    template <class Member, class Holder>
    static constexpr KnownMembers of_entry(Member Holder::*) {
        return of_member<Member>();
    }

    template <class Derived, class Base>
    static constexpr KnownMembers of_entry(ListedBase<Derived, Base>*) {
        return of<Base>();
    }

    static constexpr KnownMembers of_entry(const void*) { return {}; }
};

template <class T>
constexpr bool may_own_memory() {
    constexpr KnownMembers known = KnownMembers::of<T>();
    if (known.has_destructor || !std::is_copy_constructible_v<T>) {
        return true;
    }
    if (std::is_nothrow_copy_constructible_v<T>) {
        return false;
    }
    // A tenure::Vector explains the throwing, if there is no room for a std::vector beside it.
    constexpr std::size_t smallest_owner = 3 * sizeof(void*);
    constexpr std::size_t table_pointer = std::is_polymorphic_v<T> ? sizeof(void*) : 0;
    return !known.copy_throws || sizeof(T) >= table_pointer + known.bytes + smallest_owner;
}

template <class Entry>
struct ClassNamedBy;
template <class Member, class Holder>
struct ClassNamedBy<Member Holder::*> {
    using Type = Holder;
};
template <class Derived, class Base>
struct ClassNamedBy<ListedBase<Derived, Base>*> {
    using Type = Base;
};
template <class Base>
struct ClassNamedBy<ExtendedList<Base>*> {
    using Type = Base;
};

/// Whether a direct base has skip_destructor: one that the compiler shows, or that Fields names.
template <class T>
struct SkippingBases {
    static constexpr bool any() {
        if constexpr (requires { of_list(static_cast<typename T::Fields*>(nullptr)); }) {
            if (of_list(static_cast<typename T::Fields*>(nullptr))) {
                return true;
            }
        }
        if constexpr (HasOutsideFields<T>) {
            if (of_list(fields_of<T>())) {
                return true;
            }
        }
        return of_each(typename VisibleBases<T>::List{});
    }

private:
    template <class Base>
    static constexpr bool skips() {
        if constexpr (is_proper_base<Base, T>) {
            return skip_destructor<Base>;
        } else {
            return false;
        }
    }

    template <class... Bases>
    static constexpr bool of_each(TypeList<Bases...>) {
        return (skips<Bases>() || ...);
    }

    /// `Owner` is a base if the list is inherited.
    template <class Owner, auto... Entries>
    static constexpr bool of_list(const Fields<Owner, Entries...>*) {
        if constexpr (std::is_same_v<Owner, T>) {
            // A list repeats its ancestors' entries, but a nearer base may have said otherwise.
            return of_nearest(
                static_cast<typename ClassNamedBy<decltype(Entries)>::Type*>(nullptr)...);
        } else {
            return skips<Owner>();
        }
    }

    template <class Base, class... Others>
    static constexpr bool
        is_hidden = ((is_proper_base<Base, Others> && is_proper_base<Others, T>) || ...);

    template <class... Classes>
    static constexpr bool of_nearest(Classes*...) {
        return ((!is_hidden<Classes, Classes...> && skips<Classes>()) || ...);
    }
};

template <class T>
constexpr bool inherits_skipping() {
    if constexpr (!std::is_class_v<T>) {
        return false;
    } else if constexpr (!SkippingBases<T>::any()) {
        return false;
    } else if constexpr (std::is_abstract_v<T> || !std::is_destructible_v<T>) {
        // It is only ever a base, and its members are judged with the class that derives from it.
        return true;
    } else {
        return !may_own_memory<T>();
    }
}

} // namespace tenure::detail
