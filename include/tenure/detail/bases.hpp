#pragma once

#include <tenure/detail/member_count.hpp>

#include <bit>

// Which bases a class has, as far as each compiler tells, and where they are.

namespace tenure::detail {

template <class Base, class T>
inline constexpr bool is_proper_base = std::is_base_of_v<Base, T> && !std::is_same_v<Base, T>;

#if defined(__clang__)

// Clang cannot list bases, but it converts an aggregate's first initialisers to them. A BaseSpy
// notes the type that it is converted to, by defining the function that its BaseNote declares.

template <class Spy>
struct BaseNote {
    friend auto noted_base(BaseNote);
};

template <class Spy, class Base>
struct WriteBaseNote {
    friend auto noted_base(BaseNote<Spy>) { return std::type_identity<Base>{}; }
};

/// A member may have the type of a base, but then that base is in `Found`, or a base of one there.
template <class T, class... Found>
struct BaseSpy {
    template <class Base,
              class = std::enable_if_t<is_proper_base<Base, T> &&
                                       !(std::is_base_of_v<Base, Found> || ...)>,
              std::size_t = sizeof(WriteBaseNote<BaseSpy, Base>)>
    operator Base() const&& {
        __builtin_unreachable();
    }
};

template <class T, class... Found>
constexpr auto find_bases() {
    using Spy = BaseSpy<T, Found...>;
    // Only the attempt matters. It fails if a later member needs an initialiser.
    [[maybe_unused]] constexpr bool attempt = requires {
        T{Repeat<AnyValue, sizeof(Found)>{}..., Spy{}};
    };
    if constexpr (requires { noted_base(BaseNote<Spy>{}); }) {
        return find_bases<T, Found..., typename decltype(noted_base(BaseNote<Spy>{}))::type>();
    } else {
        return TypeList<Found...>{};
    }
}

template <class T>
struct VisibleBases {
    using List = TypeList<>;
};
template <class T>
requires std::is_aggregate_v<T>
struct VisibleBases<T> {
    using List = decltype(find_bases<T>());
};

#else

/// The direct bases of a class. Clang shows only those of an aggregate.
template <class T>
struct VisibleBases {
    using List = TypeList<__direct_bases(T)...>;
};

#endif

// A C-style cast reaches private bases too.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wold-style-cast"

/// Neither virtual nor ambiguous.
template <class Base, class T>
concept FixedBaseOf = std::is_base_of_v<Base, T> && requires(Base* base) {
    (T*)base;
};

/// In the Itanium ABI, a pointer to a data member is the member's offset.
template <class Base, class T>
std::size_t base_offset() {
    return std::bit_cast<std::size_t>((char T::*)std::bit_cast<char Base::*>(std::size_t{0}));
}

#pragma GCC diagnostic pop

} // namespace tenure::detail
