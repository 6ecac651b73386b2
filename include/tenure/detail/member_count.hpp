#pragma once

#include <tenure/detail/member_bindings.hpp>

#include <type_traits>
#include <utility>

// Counts the elements of an aggregate, which are its bases and then its members, by trying which
// initialisers it accepts. Nothing here runs. A wrong count could not lose a member, since the
// structured binding that uses it would not compile.

namespace tenure::detail {

/// Initialises any one element, or one element of a C array. Being const, its conversions lose to
/// a constructor that takes anything, where they would otherwise be ambiguous.
template <bool TakesUnions>
struct Initialiser {
    template <class T>
    operator T() const&& {
        __builtin_unreachable();
    }
    template <class T>
    operator T&() const& {
        __builtin_unreachable();
    }

private:
    // Were it deleted instead, Clang would go on to initialise the union's first member.
    template <class T>
    requires(std::is_union_v<T> && !TakesUnions) operator T() &&;
};

using AnyValue = Initialiser<true>;
using AnyButUnion = Initialiser<false>;

template <class Value, std::size_t>
using Repeat = Value;

template <class T, class Value, std::size_t... Each>
constexpr bool accepts_each(std::index_sequence<Each...>) {
    return requires { T{Repeat<Value, Each>{}...}; };
}

template <class T, std::size_t Count, class Value = AnyValue>
inline constexpr bool accepts_values = accepts_each<T, Value>(std::make_index_sequence<Count>{});

template <class T, std::size_t... Before, std::size_t... Inside, std::size_t... After>
constexpr bool accepts_around(std::index_sequence<Before...>, std::index_sequence<Inside...>,
                              std::index_sequence<After...>) {
    return requires {
        T{Repeat<AnyValue, Before>{}...,
          {Repeat<AnyValue, Inside>{}...},
          Repeat<AnyValue, After>{}...};
    };
}

/// Values, then braces that hold values, then more values.
template <class T, std::size_t Before, std::size_t Inside, std::size_t After>
inline constexpr bool accepts_group = accepts_around<T>(std::make_index_sequence<Before>{},
                                                        std::make_index_sequence<Inside>{},
                                                        std::make_index_sequence<After>{});

struct ElementCount {
    std::size_t elements = 0;
    bool has_union = false;
    bool is_known = true;
};

inline constexpr ElementCount too_many_elements{0, false, false};

/// Bounds the slower way of counting, in which each element of a C array counts as one.
inline constexpr std::size_t max_counted_values = 256;

/// How many of T's `Total` values go to the element that starts at value `First`. Braces around
/// those of an array leave room for no further value; any other element uses up only one.
template <class T, std::size_t Total, std::size_t First, std::size_t Length = 2>
constexpr std::size_t values_in_element() {
    if constexpr (First + Length > Total || accepts_group<T, First, 0, Total - First - 1>) {
        return 1;
    } else if constexpr (!accepts_group<T, First, Length, Total - First - Length>) {
        return values_in_element<T, Total, First, Length + 1>();
    } else {
        return accepts_group<T, First, Length, Total - First - Length + 1> ? 1 : Length;
    }
}

template <class T, std::size_t Total, std::size_t First = 0>
constexpr std::size_t elements_among_values() {
    if constexpr (First == Total) {
        return 0;
    } else {
        return 1 + elements_among_values<T, Total, First + values_in_element<T, Total, First>()>();
    }
}

/// For an aggregate with an element that empty braces cannot initialise.
template <class T, std::size_t Values = 1>
constexpr ElementCount count_by_values() {
    if constexpr (Values > max_counted_values) {
        return too_many_elements;
    } else if constexpr (accepts_values<T, Values> && !accepts_values<T, Values + 1>) {
        constexpr std::size_t elements = elements_among_values<T, Values>();
        return {elements, !accepts_values<T, Values, AnyButUnion>, elements <= max_found_members};
    } else {
        return count_by_values<T, Values + 1>();
    }
}

/// Empty braces initialise one whole element, even an array of a million.
template <class T, std::size_t Counted = 0, bool HasUnion = false>
constexpr ElementCount count_elements() {
    using Braces = Bindings<Counted>;
    constexpr bool takes_value = Braces::template accepts<T, AnyValue>;
    if constexpr (!Braces::template accepts<T>) {
        return count_by_values<T>();
    } else if constexpr (Counted == max_found_members) {
        return {Counted, HasUnion, !takes_value};
    } else if constexpr (Bindings<Counted + 1>::template accepts<T>) {
        constexpr bool is_union = takes_value && !Braces::template accepts<T, AnyButUnion>;
        return count_elements<T, Counted + 1, (HasUnion || is_union)>();
    } else if constexpr (takes_value) {
        return count_by_values<T>();
    } else {
        return {Counted, HasUnion};
    }
}

} // namespace tenure::detail
