#pragma once

#include "workloads/crew.hpp"
#include "workloads/settings.hpp"
#include "workloads/tree.hpp"

namespace workloads {

/// The Benchmarks Game's binary-trees: builds, walks and drops trees of many depths beside one that
/// lives on. Threads share out the trees of each depth. The checksum is the number of nodes walked.
template <class M>
class BinaryTrees {
public:
    static Tally work(Crew& crew, unsigned member, const Settings& settings) {
        crew.start();
        std::uint64_t nodes = 0;
        Local<M, Node> long_lived{};
        if (member == 0) {
            nodes += build_and_walk(settings.depth + 1);
            long_lived = build_bottom_up<M, Node>(settings.depth);
        }
        for (unsigned depth = shallowest_tree; depth <= settings.depth; depth += 2) {
            const unsigned trees = 1U << (settings.depth - depth + shallowest_tree);
            for (unsigned tree = member; tree < trees; tree += settings.threads) {
                nodes += build_and_walk(depth);
            }
        }
        if (member == 0) {
            nodes += count_nodes(borrow(long_lived));
        }
        crew.stop();
        return {.operations = nodes, .checksum = nodes};
    }

private:
    struct Node {
        Node() = default;
        Node(Local<M, Node> left_tree, Local<M, Node> right_tree)
            : left{std::move(left_tree)}, right{std::move(right_tree)} {}

        Field<M, Node> left{}, right{};
        using Fields = FieldList<M, Node, &Node::left, &Node::right>;
    };

    // Not inlined, so that a conservative scan finds no dead tree in the caller's frame.
    [[gnu::noinline]] static std::uint64_t build_and_walk(unsigned depth) {
        return short_lived<M>(
            [depth] { return count_nodes(borrow(build_bottom_up<M, Node>(depth))); });
    }
};

} // namespace workloads
