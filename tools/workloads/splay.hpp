#pragma once

#include "workloads/crew.hpp"
#include "workloads/memory_model.hpp"
#include "workloads/random.hpp"
#include "workloads/settings.hpp"

#include <utility>

namespace workloads {

/// Fills a splay tree, then inserts and removes random keys. Nearly everything that it makes lives
/// long, and every operation rewrites old objects. Each thread has a tree of its own.
template <class M>
class Splay {
public:
    static Tally work(Crew& crew, unsigned member, const Settings& settings) {
        const unsigned nodes =
            per_thread(settings.splay.live_mb * megabyte / bytes_per_node, settings);
        const unsigned operations = per_thread(settings.splay.operations, settings);
        Random random{member};
        std::uint64_t checksum = 0;
        Tree tree{};

        crew.start();
        for (unsigned i = 0; i < nodes; ++i) {
            tree = insert(std::move(tree), random.next());
        }
        for (unsigned i = 0; i < operations; ++i) {
            tree = insert(std::move(tree), random.next());
            tree = splay(std::move(tree), static_cast<std::int64_t>(random.next()));
            checksum = fold(checksum, static_cast<std::uint64_t>(tree->key));
            tree = remove_root(std::move(tree));
        }
        crew.stop();
        return {.operations = operations, .checksum = fold_in_order(checksum, borrow(tree))};
    }

private:
    static constexpr unsigned payload_depth = 4;
    static constexpr unsigned leaf_words = 10;

    /// With 8-byte Refs: the node, 31 Payloads and 16 arrays. Every model makes as many nodes.
    static constexpr std::uint64_t bytes_per_node = 40 + 31 * 32 + 16 * 96;

    struct Payload {
        explicit Payload(Local<M, Words<M>> leaf) : words{std::move(leaf)} {}
        Payload(Local<M, Payload> left_tree, Local<M, Payload> right_tree)
            : left{std::move(left_tree)}, right{std::move(right_tree)} {}

        Field<M, Payload> left{}, right{};
        Field<M, Words<M>> words{};
        using Fields = FieldList<M, Payload, &Payload::left, &Payload::right, &Payload::words>;
    };

    struct Node {
        Node(std::int64_t new_key, Local<M, Payload> new_payload)
            : payload{std::move(new_payload)}, key{new_key} {}

        Field<M, Node> left{}, right{};
        Field<M, Payload> payload;
        std::int64_t key;
        using Fields = FieldList<M, Node, &Node::left, &Node::right, &Node::payload>;
    };

    using Tree = Local<M, Node>;

    /// The nodes that a top-down splay has passed on one side. Each hangs on the last one's `Link`.
    template <Field<M, Node> Node::*Link>
    struct Side {
        void append(Tree tree) {
            Node* const appended = borrow(tree);
            if (last == nullptr) {
                root = std::move(tree);
            } else {
                last->*Link = std::move(tree);
            }
            last = appended;
        }

        Tree root{};
        Node* last = nullptr;
    };

    static Local<M, Payload> make_payload(unsigned depth, std::uint64_t seed) {
        if (depth == 0) {
            return M::template make<Payload>(make_words<M>(leaf_words, seed));
        }
        auto left = make_payload(depth - 1, 2 * seed);
        auto right = make_payload(depth - 1, 2 * seed + 1);
        return M::template make<Payload>(std::move(left), std::move(right));
    }

    /// Lifts the `Up` child of `tree` into its place.
    template <auto Up, auto Down>
    static Tree rotate(Tree tree) {
        Tree child = std::move(borrow(tree)->*Up);
        borrow(tree)->*Up = std::move(borrow(child)->*Down);
        borrow(child)->*Down = std::move(tree);
        return child;
    }

    /// Brings the node with `key`, or one next to where it would be, to the root.
    static Tree splay(Tree tree, std::int64_t key) {
        Side<&Node::right> smaller;
        Side<&Node::left> larger;
        while (key != tree->key) {
            const bool go_left = key < tree->key;
            const Node* const child = borrow(go_left ? tree->left : tree->right);
            if (child != nullptr && go_left && key < child->key) {
                tree = rotate<&Node::left, &Node::right>(std::move(tree));
            } else if (child != nullptr && !go_left && key > child->key) {
                tree = rotate<&Node::right, &Node::left>(std::move(tree));
            }
            Tree next = std::move(go_left ? tree->left : tree->right);
            if (next == nullptr) {
                break;
            }
            if (go_left) {
                larger.append(std::exchange(tree, std::move(next)));
            } else {
                smaller.append(std::exchange(tree, std::move(next)));
            }
        }
        smaller.append(std::move(tree->left));
        larger.append(std::move(tree->right));
        tree->left = std::move(smaller.root);
        tree->right = std::move(larger.root);
        return tree;
    }

    static Tree insert(Tree tree, std::uint64_t bits) {
        const auto key = static_cast<std::int64_t>(bits);
        Tree node = M::template make<Node>(key, make_payload(payload_depth, bits));
        if (tree == nullptr) {
            return node;
        }
        tree = splay(std::move(tree), key);
        if (key < tree->key) {
            node->left = std::move(tree->left);
            tree->left = nullptr;
            node->right = std::move(tree);
        } else {
            node->right = std::move(tree->right);
            tree->right = nullptr;
            node->left = std::move(tree);
        }
        return node;
    }

    // Keys are distinct, because Random never repeats a value.
    static Tree remove_root(Tree tree) {
        Tree left = std::move(tree->left);
        Tree right = std::move(tree->right);
        // A stale stack word that points at the removed node must not keep its successors alive.
        tree->left = nullptr;
        tree->right = nullptr;
        if (left == nullptr) {
            return right;
        }
        left = splay(std::move(left), tree->key);
        left->right = std::move(right);
        return left;
    }

    static std::uint64_t sum_payload(const Payload* payload) {
        if (const Payload* const left = borrow(payload->left)) {
            return sum_payload(left) + sum_payload(borrow(payload->right));
        }
        return sum_of(M::elements(payload->words), leaf_words);
    }

    static std::uint64_t fold_in_order(std::uint64_t checksum, const Node* node) {
        for (; node != nullptr; node = borrow(node->right)) {
            checksum = fold_in_order(checksum, borrow(node->left));
            checksum = fold(checksum, sum_payload(borrow(node->payload)));
        }
        return checksum;
    }
};

} // namespace workloads
