#pragma once

#include <tenure/tenure.hpp>

#include <random>
#include <string>
#include <vector>

namespace scaling {

/// One thread's share of the workload: binary trees that stay alive, each held by a Root, and a
/// stream of small trees of which one in eight is grafted into one of those.
class Forest {
public:
    Forest(std::size_t live_bytes, unsigned seed) : random_{seed} {
        do {
            trees_.emplace_back(make_tree(tree_depth));
        } while (trees_.size() * bytes_in(tree_depth) < live_bytes);
    }

    /// For each 32 KB it also makes a Root, a Weak and an interned string.
    void allocate(std::size_t bytes) {
        for (std::size_t branch = 0; branch < bytes / bytes_in(branch_depth); ++branch) {
            Node* const made = make_tree(branch_depth);
            if (branch % 8 == 0) {
                graft(made);
            }
            if (branch % 16 == 0) {
                watched_ = tenure::make<tenure::Weak<Node>>(tenure::Root{made}.get());
                name_ = tenure::intern(std::to_string(random_() % 100'000));
            }
        }
    }

    [[nodiscard]] bool is_intact() const {
        return std::ranges::all_of(trees_,
                                   [](auto& tree) { return is_tree(tree.get(), tree_depth); });
    }

private:
    struct Node {
        tenure::Ref<Node> left, right;
        long depth = 0;
        using Fields = tenure::Fields<Node, &Node::left, &Node::right>;
    };

    static constexpr long tree_depth = 10;
    static constexpr long branch_depth = 6;

    /// Each node has a header of 8 bytes.
    static constexpr std::size_t bytes_in(long depth) {
        return ((std::size_t{1} << depth) - 1) * (sizeof(Node) + 8);
    }

    static Node* make_tree(long depth) {
        if (depth == 1) {
            return tenure::make<Node>(nullptr, nullptr, depth);
        }
        Node* const left = make_tree(depth - 1);
        return tenure::make<Node>(left, make_tree(depth - 1), depth);
    }

    static bool is_tree(const Node* node, long depth) {
        if (node == nullptr || depth == 0) {
            return node == nullptr && depth == 0;
        }
        return node->depth == depth && is_tree(node->left, depth - 1) &&
               is_tree(node->right, depth - 1);
    }

    void graft(Node* branch) {
        const auto either_child = [&](Node* node) -> tenure::Ref<Node>& {
            return random_() % 2 == 0 ? node->left : node->right;
        };
        Node* parent = trees_[random_() % trees_.size()].get();
        while (parent->depth > branch_depth + 1) {
            parent = either_child(parent);
        }
        either_child(parent) = branch;
    }

    std::mt19937 random_;
    std::vector<tenure::Root<Node>> trees_;
    tenure::Root<tenure::Weak<Node>> watched_;
    tenure::Root<tenure::String> name_;
};

} // namespace scaling
