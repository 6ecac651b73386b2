#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>
#include <vector>

namespace tenure {

/// std::stable_sort for ranges that hold Refs. The standard one parks elements in a buffer from
/// malloc, where no collector sees them; this one sorts indexes, then moves each element once.
/// As in std::ranges, it compares what `project` makes of each: `stable_sort(nodes, {},
/// &Node::id)`.
template <std::random_access_iterator Iterator, class Compare = std::less<>,
          class Projection = std::identity>
void stable_sort(Iterator first, Iterator last, Compare compare = {}, Projection project = {}) {
    using Index = std::iter_difference_t<Iterator>;
    std::vector<Index> sources(static_cast<std::size_t>(last - first));
    std::iota(sources.begin(), sources.end(), Index{0});
    std::stable_sort(sources.begin(), sources.end(), [&](Index a, Index b) {
        return std::invoke(compare, std::invoke(project, first[a]), std::invoke(project, first[b]));
    });

    const auto source = sources.begin();
    for (Index start = 0; start < last - first; ++start) {
        if (source[start] == start) {
            continue;
        }
        std::iter_value_t<Iterator> displaced = std::move(first[start]);
        Index at = start;
        while (source[at] != start) {
            const Index from = source[at];
            first[at] = std::move(first[from]);
            source[at] = at;
            at = from;
        }
        first[at] = std::move(displaced);
        source[at] = at;
    }
}

template <std::ranges::random_access_range Range, class Compare = std::less<>,
          class Projection = std::identity>
void stable_sort(Range&& range, Compare compare = {}, Projection project = {}) {
    tenure::stable_sort(std::ranges::begin(range), std::ranges::end(range), std::move(compare),
                        std::move(project));
}

} // namespace tenure
