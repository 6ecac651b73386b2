#include "calls.hpp"

#include <algorithm>
#include <numeric>
#include <span>

// A call that writes discards the position that it returns: to subtract the array's start from it
// would keep that pointer alive to the end. What it wrote is compared all the same.

namespace sweep {
namespace {

namespace ranges = std::ranges;
using std::span;

template <class T>
auto below(const T& limit) {
    return [limit](const T& value) { return value < limit; };
}

/// Loops over several arrays, whose code differs with the width of an element.
template <class T>
Calls<T> walks() {
    return {
        SWEEP_CALL(shuffled, std::copy(a, a + n, out), 0),
        SWEEP_CALL(shuffled, std::move_backward(a, a + n, out + n), 0),
        SWEEP_CALL(shuffled, std::reverse_copy(a, a + n, out), 0),
        SWEEP_CALL(shuffled, std::rotate_copy(a, a + n / 3, a + n, out), 0),
        SWEEP_CALL(shuffled, std::swap_ranges(a, a + n, b), 0),
        SWEEP_CALL(shuffled, std::remove_copy(a, a + n, out, T{*b}), 0),
        SWEEP_CALL(shuffled, std::replace_copy(a, a + n, out, T{b[0]}, T{b[1]}), 0),
        SWEEP_CALL(shuffled, std::unique_copy(a, a + n, out), 0),
        SWEEP_CALL(shuffled, std::reverse(a, a + n), 0),
        SWEEP_CALL(shuffled, std::fill_n(out, n, T{*a}), 0),
        SWEEP_CALL(shuffled, std::count(a, a + n, T{*b})),
        SWEEP_CALL(sorted, std::find(a, a + n, T{a[n - 1]}) - a),
        SWEEP_CALL(sorted, std::merge(a, a + n, b, b + n, out), 0),
        SWEEP_CALL(same, std::equal(a, a + n, b)),
        SWEEP_CALL(same, std::mismatch(a, a + n, b).first - a),
        SWEEP_CALL(same, std::lexicographical_compare(a, a + n - 1, b, b + n)),
        SWEEP_CALL(same, std::lexicographical_compare_three_way(a, a + n, b, b + n) == 0),
        SWEEP_CALL(same, ranges::equal(span(a, n), span(b, n))),
        SWEEP_CALL(same, ranges::mismatch(span(a, n), span(b, n)).in2.base() - b),
        SWEEP_CALL(shuffled, ranges::swap_ranges(span(a, n), span(b, n)), 0),
        SWEEP_CALL(shuffled, ranges::reverse_copy(span(a, n), out), 0),
    };
}

template <class T>
Calls<T> arithmetic() {
    return {
        SWEEP_CALL(shuffled, std::transform(a, a + n, out, std::negate<T>{}), 0),
        SWEEP_CALL(shuffled, std::transform(a, a + n, b, out, std::plus<T>{}), 0),
        SWEEP_CALL(shuffled, ranges::transform(span(a, n), span(b, n), out, std::minus<T>{}), 0),
        SWEEP_CALL(shuffled, std::accumulate(a, a + n, T{})),
        SWEEP_CALL(shuffled, std::inner_product(a, a + n, b, T{})),
        SWEEP_CALL(shuffled, std::transform_reduce(a, a + n, b, T{})),
        SWEEP_CALL(shuffled, std::partial_sum(a, a + n, out), 0),
        SWEEP_CALL(shuffled, std::adjacent_difference(a, a + n, out), 0),
        SWEEP_CALL(shuffled, std::exclusive_scan(a, a + n, out, T{}), 0),
        SWEEP_CALL(shuffled, std::iota(out, out + n, T{}), 0),
    };
}

/// These take long to compile, so they are tried on one kind of number and on references.
template <class T>
Calls<T> orders_and_searches() {
    return {
        SWEEP_CALL(shuffled, std::sort(a, a + n), 0),
        SWEEP_CALL(shuffled, ranges::sort(span(a, n), ranges::greater{}), 0),
        SWEEP_CALL(shuffled, tenure::stable_sort(a, a + n), 0),
        SWEEP_CALL(shuffled, std::partial_sort(a, a + n / 2, a + n), 0),
        SWEEP_CALL(shuffled, std::partial_sort_copy(a, a + n, out, out + n / 2), 0),
        SWEEP_CALL(shuffled, std::nth_element(a, a + n / 2, a + n), 0),
        SWEEP_CALL(shuffled, std::make_heap(a, a + n), std::sort_heap(a, a + n), 0),
        SWEEP_CALL(shuffled, std::partition(a, a + n, below(*b)), 0),
        SWEEP_CALL(shuffled, std::partition_copy(a, a + n, b, out, below(*b)), 0),
        SWEEP_CALL(shuffled, std::copy_if(a, a + n, out, below(*b)), 0),
        SWEEP_CALL(shuffled, std::rotate(a, a + n / 3, a + n), 0),
        SWEEP_CALL(shuffled, ranges::copy_backward(span(a, n), out + n), 0),
        SWEEP_CALL(shuffled, std::shift_right(a, a + n, 5), 0),
        SWEEP_CALL(shuffled, std::remove(a, a + n, T{*b}), 0),
        SWEEP_CALL(sorted, std::unique(a, a + n), 0),
        SWEEP_CALL(shuffled, ranges::copy(span(a, n), out), 0),
        SWEEP_CALL(shuffled, std::minmax_element(a, a + n).second - a),
        SWEEP_CALL(sorted, std::is_sorted(a, a + n)),
        SWEEP_CALL(sorted, std::equal_range(a, a + n, b[n / 2]).second - a),
        SWEEP_CALL(same, std::search(a, a + n, b + n - 40, b + n) - a),
        SWEEP_CALL(same, ranges::includes(span(a, n), span(b, n))),
        SWEEP_CALL(same, std::find_end(a, a + n, b, b + 40) - a),
        SWEEP_CALL(same, std::find_first_of(a, a + n, b + n - 4, b + n) - a),
        SWEEP_CALL(shuffled, std::search_n(a, a + n, 3, T{*b}) - a),
        SWEEP_CALL(same, std::is_permutation(a, a + n, b)),
        SWEEP_CALL(same, std::includes(a, a + n, b, b + n)),
        SWEEP_CALL(sorted, std::set_union(a, a + n, b, b + n, out), 0),
        SWEEP_CALL(sorted, std::set_intersection(a, a + n, b, b + n, out), 0),
        SWEEP_CALL(sorted, std::set_difference(a, a + n, b, b + n, out), 0),
        SWEEP_CALL(sorted, std::set_symmetric_difference(a, a + n, b, b + n, out), 0),
        SWEEP_CALL(sorted, ranges::merge(span(a, n), span(b, n), out), 0),
        SWEEP_CALL(sorted, ranges::set_union(span(a, n), span(b, n), out), 0),
    };
}

/// They park elements in malloc memory, so references are not allowed.
template <class T>
Calls<T> with_a_buffer() {
    return {
        SWEEP_CALL(shuffled, std::stable_sort(a, a + n), 0),
        SWEEP_CALL(shuffled, std::stable_partition(a, a + n, below(*b)), 0),
        SWEEP_CALL(sorted, std::copy(b, b + n, std::copy(a, a + n, out)),
                   std::inplace_merge(out, out + n, out + 2 * n), 0),
    };
}

} // namespace

template <class T>
Calls<T> algorithms() {
    Calls<T> calls = walks<T>();
    const auto add = [&](const Calls<T>& more) {
        calls.insert(calls.end(), more.begin(), more.end());
    };
    if constexpr (std::is_arithmetic_v<T>) {
        add(arithmetic<T>());
    }
    if constexpr (std::is_same_v<T, std::uint32_t> || std::is_same_v<T, Boxed>) {
        add(orders_and_searches<T>());
    }
    if constexpr (std::is_same_v<T, std::uint32_t>) {
        add(with_a_buffer<T>());
    }
    return calls;
}

template Calls<std::uint8_t> algorithms();
template Calls<std::uint16_t> algorithms();
template Calls<std::uint32_t> algorithms();
template Calls<std::uint64_t> algorithms();
template Calls<double> algorithms();
template Calls<Boxed> algorithms();

} // namespace sweep
