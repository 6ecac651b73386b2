#pragma once

#include <tenure/detail/thread_block.hpp>

#include <iterator>
#include <memory>
#include <utility>

namespace tenure::detail {

[[noreturn]] TENURE_SLOW void refuse_stale_iterator() noexcept;

/// Walks a B-tree in order. It points to a node and an entry, but not to the container, which may
/// therefore be moved from or swapped meanwhile.
///
/// The end has no entry. Its node, if it has one, serves only to find the root.
template <class Node, class Entry>
class TreeIterator {
public:
    using iterator_category = std::bidirectional_iterator_tag;
    using value_type = std::remove_const_t<Entry>;
    using difference_type = std::ptrdiff_t;
    using pointer = Entry*;
    using reference = Entry&;

    TreeIterator() = default;
    explicit TreeIterator(Node* any_node) noexcept : node_{any_node} {}
    TreeIterator(Node* node, unsigned rank) noexcept
        : TreeIterator{node, rank, std::addressof(node->at(rank))} {}
    TreeIterator(Node* node, unsigned rank, const Entry* entry) noexcept
        : node_{node}, entry_{const_cast<Entry*>(entry)}, rank_{rank} {}

    /// The entry of that rank, or the first one after `node` if the rank is its size.
    static TreeIterator at_or_after(Node* node, unsigned rank) noexcept {
        while (rank == node->size()) {
            Node* const parent = node->parent();
            if (parent == nullptr) {
                return TreeIterator{node};
            }
            rank = parent->index_of(node);
            node = parent;
        }
        return {node, rank};
    }

    template <std::same_as<const Entry> Constant>
    operator TreeIterator<Node, Constant>() const noexcept {
        return {node_, rank_, entry_};
    }

    Entry& operator*() const noexcept { return *entry_; }
    Entry* operator->() const noexcept { return entry_; }

    TENURE_INLINE TreeIterator& operator++() noexcept {
        check();
        if (node_->is_leaf() && rank_ + 1 < node_->size()) [[likely]] {
            return *this = {node_, rank_ + 1};
        }
        return *this = in_next_node(node_, rank_);
    }

    TENURE_INLINE TreeIterator& operator--() noexcept {
        if (rank_ > 0 && node_->is_leaf()) [[likely]] {
            return *this = {node_, rank_ - 1};
        }
        return *this = entry_ == nullptr ? last_in_tree(node_) : in_previous_node(node_, rank_);
    }

    TreeIterator operator++(int) noexcept { return std::exchange(*this, std::next(*this)); }
    TreeIterator operator--(int) noexcept { return std::exchange(*this, std::prev(*this)); }

    friend bool operator==(const TreeIterator& a, const TreeIterator& b) noexcept {
        return a.entry_ == b.entry_;
    }

    friend TreeIterator<Node, value_type> unconst(const TreeIterator& iterator) noexcept {
        return {iterator.node_, iterator.rank_, iterator.entry_};
    }

    friend Node* node_of(const TreeIterator& iterator) noexcept {
        iterator.check();
        return iterator.node_;
    }

    friend unsigned rank_of(const TreeIterator& iterator) noexcept { return iterator.rank_; }

private:
    /// Catches `map.erase(it++)`, which is right for std::map and would skip entries here.
    TENURE_INLINE void check() const noexcept {
        if (rank_ >= node_->size() || entry_ != std::addressof(node_->at(rank_))) [[unlikely]] {
            refuse_stale_iterator();
        }
    }

    static TreeIterator last_below(Node* node) noexcept {
        Node* const leaf = node->last_leaf();
        return {leaf, leaf->size() - 1};
    }

    static TreeIterator last_in_tree(Node* node) noexcept {
        while (Node* const parent = node->parent()) {
            node = parent;
        }
        return last_below(node);
    }

    static TreeIterator in_next_node(Node* node, unsigned rank) noexcept {
        return node->is_leaf() ? at_or_after(node, rank + 1)
                               : TreeIterator{node->child(rank + 1)->first_leaf(), 0};
    }

    static TreeIterator in_previous_node(Node* node, unsigned rank) noexcept {
        if (!node->is_leaf()) {
            return last_below(node->child(rank));
        }
        while (rank == 0) {
            Node* const parent = node->parent();
            rank = parent->index_of(node);
            node = parent;
        }
        return {node, rank - 1};
    }

    Node* node_ = nullptr;
    Entry* entry_ = nullptr;
    unsigned rank_ = 0;
};

} // namespace tenure::detail
