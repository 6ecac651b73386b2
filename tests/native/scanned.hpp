#pragma once

#include "support/collector_test.hpp"
#include "support/objects.hpp"
#include "support/run_length.hpp"

#include <vector>

namespace tenure::test {

template <class T>
using ScannedVector = std::vector<T, scanned_allocator<T>>;

/// Fills `nodes` with new ones, valued by their positions, with garbage between them.
template <class Nodes>
__attribute__((noinline)) void fill_with_nodes(Nodes& nodes) {
    long value = 0;
    for (auto& node : nodes) {
        make_garbage(64);
        node = make<Node>(value, make<Node>(-value));
        ++value;
    }
}

template <class Nodes>
__attribute__((noinline)) std::size_t count_damaged(const Nodes& nodes) {
    std::size_t damaged = 0;
    long value = 0;
    for (const Node* const node : nodes) {
        damaged += node->value == value && node->next->value == -value ? 0 : 1;
        ++value;
    }
    return damaged;
}

/// Young and whole collections that see no stack, and garbage over whatever they have freed.
inline void collect_without_stacks(Heap& heap) {
    for (int round = 0; round < 2; ++round) {
        heap.collect_young(Stacks::ignore);
        make_garbage(2 * mb);
        churn(heap, Stacks::ignore);
    }
    heap.verify();
}

} // namespace tenure::test
