#pragma once

#include "workloads/memory_model.hpp"

#include <utility>

// What binary-trees and gcbench do to complete binary trees, each with its own kind of node.

namespace workloads {

inline constexpr unsigned shallowest_tree = 4;

constexpr std::uint64_t nodes_in_tree(unsigned depth) { return (std::uint64_t{2} << depth) - 1; }

/// Children first, so no node points to a younger one.
template <class M, class Node>
Local<M, Node> build_bottom_up(unsigned depth) {
    if (depth == 0) {
        return M::template make<Node>();
    }
    auto left = build_bottom_up<M, Node>(depth - 1);
    auto right = build_bottom_up<M, Node>(depth - 1);
    return M::template make<Node>(std::move(left), std::move(right));
}

template <class Node>
std::uint64_t count_nodes(const Node* tree) {
    const Node* const left = borrow(tree->left);
    return left == nullptr ? 1 : 1 + count_nodes(left) + count_nodes<Node>(borrow(tree->right));
}

} // namespace workloads
