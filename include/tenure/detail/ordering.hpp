#pragma once

#include <compare>
#include <concepts>

// The lexicographic order of two containers.

namespace tenure::detail {

template <class T>
concept Ordered = requires(const T& a) {
    { a < a } -> std::convertible_to<bool>;
};

/// `a <=> b`, also for a type that has only <.
template <Ordered T>
auto three_way(const T& a, const T& b) {
    if constexpr (std::three_way_comparable<T>) {
        return a <=> b;
    } else if (a < b) {
        return std::weak_ordering::less;
    } else {
        return b < a ? std::weak_ordering::greater : std::weak_ordering::equivalent;
    }
}

template <class Container, class Compare>
auto compare_in_order(const Container& a, const Container& b, Compare compare)
    -> decltype(compare(*a.begin(), *b.begin())) {
    auto in_b = b.begin();
    const auto a_end = a.end();
    const auto b_end = b.end();
    for (auto in_a = a.begin(); in_a != a_end && in_b != b_end; ++in_a, ++in_b) {
        if (const auto order = compare(*in_a, *in_b); std::is_neq(order)) {
            return order;
        }
    }
    return a.size() <=> b.size();
}

} // namespace tenure::detail
