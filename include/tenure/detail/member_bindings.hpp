#pragma once

#include <array>
#include <cstddef>

// C++20 can expand a pack neither into a structured binding nor into a row of empty braces, so the
// preprocessor writes both out for each number of members.

namespace tenure::detail {

template <class... Types>
struct TypeList {};

inline constexpr std::size_t max_found_members = 64;

/// Where each of `Types` is in one object.
template <class... Types>
struct Places {
    using List = TypeList<Types...>;
    std::array<const volatile void*, sizeof...(Types)> addresses;
};

/// A bit-field binds to a temporary. Its address is never used, since it holds no reference.
template <class... Types, class... Members>
constexpr Places<Types...> places_of(const Members&... members) {
    return {{__builtin_addressof(members)...}};
}

/// `accepts<T, More...>`: T can be initialised from `Count` pairs of braces and then `More`.
/// `bind(object)`: the Places of its members. It does not compile unless there are just `Count`.
template <std::size_t Count>
struct Bindings;

template <>
struct Bindings<0> {
    template <class T, class... More>
    static constexpr bool accepts = requires {
        T{More{}...};
    };
};

// clang-format off
#define TENURE_ROW_1(F, row) F(row##0)
#define TENURE_ROW_2(F, row) TENURE_ROW_1(F, row), F(row##1)
#define TENURE_ROW_3(F, row) TENURE_ROW_2(F, row), F(row##2)
#define TENURE_ROW_4(F, row) TENURE_ROW_3(F, row), F(row##3)
#define TENURE_ROW_5(F, row) TENURE_ROW_4(F, row), F(row##4)
#define TENURE_ROW_6(F, row) TENURE_ROW_5(F, row), F(row##5)
#define TENURE_ROW_7(F, row) TENURE_ROW_6(F, row), F(row##6)
#define TENURE_ROW_8(F, row) TENURE_ROW_7(F, row), F(row##7)

#define TENURE_ABOVE_0(F)
#define TENURE_ABOVE_1(F) TENURE_ROW_8(F, 0),
#define TENURE_ABOVE_2(F) TENURE_ABOVE_1(F) TENURE_ROW_8(F, 1),
#define TENURE_ABOVE_3(F) TENURE_ABOVE_2(F) TENURE_ROW_8(F, 2),
#define TENURE_ABOVE_4(F) TENURE_ABOVE_3(F) TENURE_ROW_8(F, 3),
#define TENURE_ABOVE_5(F) TENURE_ABOVE_4(F) TENURE_ROW_8(F, 4),
#define TENURE_ABOVE_6(F) TENURE_ABOVE_5(F) TENURE_ROW_8(F, 5),
#define TENURE_ABOVE_7(F) TENURE_ABOVE_6(F) TENURE_ROW_8(F, 6),

#define TENURE_EACH(F, row, columns) TENURE_ABOVE_##row(F) TENURE_ROW_##columns(F, row)
#define TENURE_BRACES(number) {}
#define TENURE_NAME(number) member##number
#define TENURE_TYPE(number) decltype(member##number)

#define TENURE_BINDINGS(row, columns)                                                              \
    template <>                                                                                    \
    struct Bindings<8 * (row) + (columns)> {                                                       \
        template <class T, class... More>                                                          \
        static constexpr bool accepts =                                                            \
            requires { T{TENURE_EACH(TENURE_BRACES, row, columns), More{}...}; };                  \
                                                                                                   \
        template <class T>                                                                         \
        static constexpr auto bind(T& object) {                                                    \
            auto& [TENURE_EACH(TENURE_NAME, row, columns)] = object; /* if not, give it Fields */  \
            return detail::places_of<TENURE_EACH(TENURE_TYPE, row, columns)>(                      \
                TENURE_EACH(TENURE_NAME, row, columns));                                           \
        }                                                                                          \
    };

#define TENURE_BINDINGS_ROW(row)                                                                   \
    TENURE_BINDINGS(row, 1) TENURE_BINDINGS(row, 2) TENURE_BINDINGS(row, 3)                        \
    TENURE_BINDINGS(row, 4) TENURE_BINDINGS(row, 5) TENURE_BINDINGS(row, 6)                        \
    TENURE_BINDINGS(row, 7) TENURE_BINDINGS(row, 8)

TENURE_BINDINGS_ROW(0) TENURE_BINDINGS_ROW(1) TENURE_BINDINGS_ROW(2) TENURE_BINDINGS_ROW(3)
TENURE_BINDINGS_ROW(4) TENURE_BINDINGS_ROW(5) TENURE_BINDINGS_ROW(6) TENURE_BINDINGS_ROW(7)
// clang-format on

#undef TENURE_ROW_1
#undef TENURE_ROW_2
#undef TENURE_ROW_3
#undef TENURE_ROW_4
#undef TENURE_ROW_5
#undef TENURE_ROW_6
#undef TENURE_ROW_7
#undef TENURE_ROW_8
#undef TENURE_ABOVE_0
#undef TENURE_ABOVE_1
#undef TENURE_ABOVE_2
#undef TENURE_ABOVE_3
#undef TENURE_ABOVE_4
#undef TENURE_ABOVE_5
#undef TENURE_ABOVE_6
#undef TENURE_ABOVE_7
#undef TENURE_EACH
#undef TENURE_BRACES
#undef TENURE_NAME
#undef TENURE_TYPE
#undef TENURE_BINDINGS
#undef TENURE_BINDINGS_ROW

} // namespace tenure::detail
