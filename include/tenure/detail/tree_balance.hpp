#pragma once

#include <tenure/detail/tree_node.hpp>

namespace tenure::detail {

/// Splits and merges the nodes of a B-tree, so that all leaves stay at one depth, and every node
/// but an empty tree's root has an entry. It is a view of the tree's root, for the stack.
///
/// A node that leaves the tree keeps a parent from which the root can be reached, so that an end()
/// that was taken earlier can still be decremented.
template <class Node>
class TreeBalance {
public:
    /// The place in a node before the entry of a rank, or after the last entry.
    struct Gap {
        Node* node;
        unsigned rank;
    };

    static constexpr unsigned fewest_entries = Node::most_entries / 3;

    explicit TreeBalance(Ref<Node>& root) noexcept : root_{root} {}

    /// Returns the same gap in a leaf that has room for an entry. The given leaf is full, or null
    /// in an empty tree. If it throws OutOfMemory, the tree has the same entries as before.
    __attribute__((noinline)) Gap make_room(Gap gap) const {
        constexpr std::size_t first_bytes = 256;
        constexpr std::size_t first_capacity =
            std::clamp<std::size_t>(first_bytes / sizeof(typename Node::Slot), 4, most_entries / 2);
        if (gap.node == nullptr) {
            Node* const leaf = Node::make_leaf(first_capacity);
            root_ = leaf;
            return {leaf, 0};
        }
        if (gap.node->capacity() < Node::most_entries) {
            gap.node->grow(std::min<std::size_t>(2 * gap.node->capacity(), most_entries));
            return gap;
        }
        return split(gap);
    }

    /// Refills a leaf that has too few entries. Returns where the gap in it is then.
    __attribute__((noinline)) Gap refill(Gap gap) const {
        Node* parent = gap.node->parent();
        gap = even_out(parent, gap);
        while (parent->size() < fewest_entries && parent->parent() != nullptr) {
            Node* const node = std::exchange(parent, parent->parent());
            even_out(parent, {node, 0});
        }
        if (parent->size() == 0) {
            Node* const heir = parent->child(0);
            heir->set_parent(nullptr);
            parent->link(0) = nullptr;
            parent->set_parent(heir);
            root_ = heir;
        }
        return gap;
    }

private:
    static constexpr unsigned most_entries = Node::most_entries;

    /// Keeps the compiler from hiding either of two nodes, or their slots, in a loop over both.
    struct Pins {
        Pins(const Node* a, const Node* b) noexcept
            : pins{StackPin{a}, StackPin{b}, StackPin{a->slots()}, StackPin{b->slots()}} {}

        StackPin pins[4];
    };

    Gap split(Gap gap) const {
        Node* const left = gap.node;
        if (Node* const above = left->parent(); above != nullptr && above->size() == most_entries) {
            split({above, above->index_of(left)});
        }
        Node* const right = left->is_leaf() ? Node::make_leaf() : Node::make_branch();
        if (left->parent() == nullptr) {
            Node* const root = Node::make_branch();
            root->adopt(0, left);
            root_ = root;
        }
        // Keys that come in order leave nearly full nodes behind them.
        const unsigned kept = gap.rank == most_entries ? most_entries - 2
                              : gap.rank == 0          ? 1
                                                       : most_entries / 2;
        const Pins pins{left, right};
        right->heads().take_prefix(left->heads());
        append(right, left, kept + 1);

        Node* const parent = left->parent();
        const unsigned index = parent->index_of(left);
        insert_child(parent, index + 1, right);
        parent->insert_from(index, *left, kept);
        left->remove(kept);
        for (Node* const changed : {left, right, parent}) {
            changed->heads().sharpen(*changed);
        }
        return gap.rank <= kept ? gap : Gap{right, gap.rank - kept - 1};
    }

    /// Merges a node with a neighbour, or shares their entries equally.
    static Gap even_out(Node* parent, Gap gap) {
        const unsigned between = std::max(parent->index_of(gap.node), 1U) - 1;
        Node* const left = parent->child(between);
        Node* const right = parent->child(between + 1);
        const Pins pins{left, right};
        // A merged node has room to spare, or the next insertion could split it again.
        if (left->size() + right->size() < most_entries * 3 / 4) {
            const unsigned rank = gap.rank + (gap.node == right ? left->size() + 1 : 0);
            left->insert_from(left->size(), *parent, between);
            append(left, right, 0);
            right->retire_slots();
            remove_child(parent, between + 1);
            parent->remove(between);
            return {left, rank};
        }
        while (gap.node == left && left->size() + 1 < right->size()) {
            rotate_left(parent, between, left, right);
        }
        for (; gap.node == right && right->size() + 1 < left->size(); ++gap.rank) {
            rotate_right(parent, between, left, right);
        }
        return gap;
    }

    /// Moves the entries of `source` from rank `first` on, and the children around them.
    static void append(Node* target, Node* source, unsigned first) {
        for (unsigned index = first; !source->is_leaf() && index <= source->size(); ++index) {
            target->adopt(target->size() + index - first, source->child(index));
            source->link(index) = nullptr;
        }
        for (unsigned rank = first; rank < source->size(); ++rank) {
            target->insert_from(target->size(), *source, rank);
        }
        while (source->size() > first) {
            source->remove(source->size() - 1);
        }
    }

    static void rotate_left(Node* parent, unsigned between, Node* left, Node* right) {
        if (!left->is_leaf()) {
            left->adopt(left->size() + 1, right->child(0));
            remove_child(right, 0);
        }
        left->insert_from(left->size(), *parent, between);
        parent->replace_from(between, *right, 0);
        right->remove(0);
    }

    static void rotate_right(Node* parent, unsigned between, Node* left, Node* right) {
        if (!left->is_leaf()) {
            insert_child(right, 0, left->child(left->size()));
            remove_child(left, left->size());
        }
        right->insert_from(0, *parent, between);
        parent->replace_from(between, *left, left->size() - 1);
        left->remove(left->size() - 1);
    }

    // Each of these comes before the matching change to the entries.

    static void insert_child(Node* branch, unsigned index, Node* child) noexcept {
        for (unsigned i = branch->size() + 1; i > index; --i) {
            branch->link(i) = branch->link(i - 1);
        }
        branch->adopt(index, child);
    }

    static void remove_child(Node* branch, unsigned index) noexcept {
        for (unsigned i = index; i < branch->size(); ++i) {
            branch->link(i) = branch->link(i + 1);
        }
        branch->link(branch->size()) = nullptr;
    }

    Ref<Node>& root_;
};

} // namespace tenure::detail
