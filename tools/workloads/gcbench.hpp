#pragma once

#include "workloads/crew.hpp"
#include "workloads/random.hpp"
#include "workloads/settings.hpp"
#include "workloads/tree.hpp"

#include <bit>

namespace workloads {

/// The GCBench of Ellis, Kovac and Boehm, scaled by the depth of its stretch tree: builds and drops
/// trees top-down and bottom-up beside a long-lived tree and array. Each thread runs all of it.
template <class M>
class GcBench {
public:
    static Tally work(Crew& crew, unsigned /*member*/, const Settings& settings) {
        const unsigned stretch_depth = settings.depth;
        constexpr auto bottom_up = build_bottom_up<M, Node>;
        const unsigned long_lived_depth = stretch_depth - 2;
        const std::uint64_t array_length = 4 * nodes_in_tree(long_lived_depth);

        crew.start();
        Tally tally;
        build_and_drop<bottom_up>(stretch_depth, tally);

        const auto long_lived = build_top_down(long_lived_depth);
        tally.operations += nodes_in_tree(long_lived_depth);
        const auto array = M::template make_array<double>(array_length);
        double* const numbers = M::elements(array);
        for (std::uint64_t i = 0; i < array_length / 2; ++i) {
            numbers[i] = 1 / static_cast<double>(i + 1);
        }

        for (unsigned depth = shallowest_tree; depth <= long_lived_depth; depth += 2) {
            const std::uint64_t trees = 2 * nodes_in_tree(stretch_depth) / nodes_in_tree(depth);
            for (std::uint64_t tree = 0; tree < trees; ++tree) {
                build_and_drop<build_top_down>(depth, tally);
            }
            for (std::uint64_t tree = 0; tree < trees; ++tree) {
                build_and_drop<bottom_up>(depth, tally);
            }
        }
        crew.stop();

        tally.checksum = fold(tally.checksum, count_nodes(borrow(long_lived)));
        for (std::uint64_t i = 0; i < array_length / 2; ++i) {
            tally.checksum += std::bit_cast<std::uint64_t>(M::elements(array)[i]);
        }
        return tally;
    }

private:
    struct Node {
        Node() = default;
        Node(Local<M, Node> left_tree, Local<M, Node> right_tree)
            : left{std::move(left_tree)}, right{std::move(right_tree)} {}

        Field<M, Node> left{}, right{};
        std::int32_t i = 0, j = 0;
        using Fields = FieldList<M, Node, &Node::left, &Node::right>;
    };

    static void populate(Node* node, unsigned depth) {
        if (depth > 0) {
            node->left = M::template make<Node>();
            node->right = M::template make<Node>();
            populate(borrow(node->left), depth - 1);
            populate(borrow(node->right), depth - 1);
        }
    }

    static Local<M, Node> build_top_down(unsigned depth) {
        auto tree = M::template make<Node>();
        populate(borrow(tree), depth);
        return tree;
    }

    // GCBench does not walk its short-lived trees. One path is enough for a checksum.
    static std::uint64_t height(const Node* tree) {
        std::uint64_t levels = 0;
        for (; tree != nullptr; tree = borrow(tree->left)) {
            ++levels;
        }
        return levels;
    }

    // Not inlined, so that a conservative scan finds no dead tree in the caller's frame.
    template <auto Build>
    [[gnu::noinline]] static void build_and_drop(unsigned depth, Tally& tally) {
        tally.checksum += short_lived<M>([depth] { return height(borrow(Build(depth))); });
        tally.operations += nodes_in_tree(depth);
    }
};

} // namespace workloads
