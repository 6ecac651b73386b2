#pragma once

#include <tenure/detail/ordering.hpp>
#include <tenure/detail/pointer_like.hpp>

#include <compare>
#include <functional>
#include <tuple>
#include <utility>

namespace tenure {

/// Compares pairs or tuples by their first members alone, so the others may be handles, which have
/// no order. Two with equal first members are equivalent: a set would keep only one of them.
///
///     using Step = std::pair<int, tenure::Ref<Node>>;
///     std::priority_queue<Step, tenure::Vector<Step>, tenure::ByFirst<std::greater<>>> nearest;
template <class Compare = std::less<>>
struct ByFirst {
    template <class A, class B>
    bool operator()(const A& a, const B& b) const {
        return compare(std::get<0>(a), std::get<0>(b));
    }

    [[no_unique_address]] Compare compare{};
};

namespace detail {

/// Leaves out a handle for which the program has its own operator<.
template <class... Members>
concept SomeHandle = ((AnyHandle<Members> && !Ordered<Members>) || ...);

template <class Refused>
std::weak_ordering refuse_order_of_handles() {
    static_assert(
        sizeof(Refused) == 0,
        "tenure: a pair or tuple that holds a Ref or a Root has no order, because objects "
        "move. To order by its first member, use tenure::ByFirst<std::greater<>> in place "
        "of std::greater<>, and tenure::ByFirst<> in place of std::less<> or the default");
    return std::weak_ordering::equivalent;
}

} // namespace detail

// Without these, the first error would be that some line of the C++ library finds no operator.

template <class A, class B>
requires detail::SomeHandle<A, B> std::weak_ordering operator<=>(const std::pair<A, B>& /*a*/,
                                                                 const std::pair<A, B>& /*b*/) {
    return detail::refuse_order_of_handles<std::pair<A, B>>();
}

template <class... Members>
requires detail::SomeHandle<Members...> std::weak_ordering
operator<=>(const std::tuple<Members...>& /*a*/, const std::tuple<Members...>& /*b*/) {
    return detail::refuse_order_of_handles<std::tuple<Members...>>();
}

} // namespace tenure
