#pragma once

#include <tenure/detail/entries.hpp>

#include <bit>
#include <cstring>
#include <string_view>

namespace tenure::detail {

/// The first eight bytes of a text as a number. Where two heads differ, they order their texts.
inline std::uint64_t head_of(std::string_view text) noexcept {
    std::uint64_t head = 0;
    if (text.size() >= sizeof head) {
        std::memcpy(&head, text.data(), sizeof head);
        return std::endian::native == std::endian::little ? __builtin_bswap64(head) : head;
    }
    for (std::size_t i = 0; i < text.size(); ++i) {
        head |= std::uint64_t{static_cast<unsigned char>(text[i])} << (56 - 8 * i);
    }
    return head;
}

template <class Entries, bool ByText>
struct TreeBranch;

/// A node of a B-tree: a leaf, or the first part of a TreeBranch.
///
/// An entry stays in its *slot* for as long as it is in the node. Its *rank* is its place in the
/// order, and a list of bytes leads from ranks to slots. So adding an entry shifts only bytes, and
/// no std::string or Ref. If keys are text, the node also keeps the head of each, which settles
/// most comparisons without a look at the text.
///
/// The slots are an array of their own, so that a node has no destructor whatever it holds.
template <class Entries, bool ByText>
class TreeNode {
    using Branch = TreeBranch<Entries, ByText>;

public:
    using Slot = typename Entries::Slot;

    static constexpr unsigned most_entries = 32;

    TreeNode(Array<Slot>* slots, bool is_leaf) noexcept : slots_{slots}, is_leaf_{is_leaf} {}

    static TreeNode* make_leaf(std::size_t capacity = most_entries) {
        return tenure::make<TreeNode>(Entries::make_slots(capacity), true);
    }

    static TreeNode* make_branch() {
        return tenure::make<Branch>(Entries::make_slots(most_entries));
    }

    [[nodiscard]] bool is_leaf() const noexcept { return is_leaf_; }
    [[nodiscard]] unsigned size() const noexcept { return size_; }
    [[nodiscard]] std::size_t capacity() const noexcept { return slots_.target->size(); }

    [[nodiscard]] Slot* slots() const noexcept { return slots_.target->data(); }
    [[nodiscard]] unsigned slot_of(unsigned rank) const noexcept { return order_[rank]; }
    [[nodiscard]] Slot& at(unsigned rank) const noexcept { return slots()[order_[rank]]; }

    [[nodiscard]] std::uint64_t head_in(unsigned slot) const noexcept requires ByText {
        return heads_[slot];
    }

    [[nodiscard]] std::uint64_t head_at([[maybe_unused]] unsigned rank) const noexcept {
        if constexpr (ByText) {
            return heads_[order_[rank]];
        } else {
            return 0;
        }
    }

    [[nodiscard]] TreeNode* parent() const noexcept { return parent_; }
    void set_parent(TreeNode* parent) noexcept { parent_ = parent; }

    /// The keys of the child at an index come just before the entry of that rank.
    [[nodiscard]] TreeNode* child(unsigned index) const noexcept { return link(index); }

    [[nodiscard]] Ref<TreeNode>& link(unsigned index) const noexcept {
        return static_cast<Branch*>(const_cast<TreeNode*>(this))->children[index].target;
    }

    void adopt(unsigned index, TreeNode* child) noexcept {
        link(index) = child;
        child->parent_ = this;
    }

    [[nodiscard]] unsigned index_of(const TreeNode* child) const noexcept {
        unsigned index = 0;
        while (link(index) != child) {
            ++index;
        }
        return index;
    }

    [[nodiscard]] TreeNode* first_leaf() noexcept {
        TreeNode* node = this;
        while (!node->is_leaf()) {
            node = node->child(0);
        }
        return node;
    }

    [[nodiscard]] TreeNode* last_leaf() noexcept {
        TreeNode* node = this;
        while (!node->is_leaf()) {
            node = node->child(node->size());
        }
        return node;
    }

    /// Adds an entry that `fill(Slot&)` assigns. There is room for it.
    template <class Fill>
    TENURE_INLINE void insert(unsigned rank, std::uint64_t head, Fill fill) {
        const auto slot = static_cast<unsigned>(std::countr_one(taken_));
        fill(slots()[slot]);
        set_head(slot, head);
        taken_ |= std::uint32_t{1} << slot;
        if (rank != size_) {
            std::memmove(order_ + rank + 1, order_ + rank, size_ - rank);
        }
        order_[rank] = static_cast<std::uint8_t>(slot);
        ++size_;
    }

    void remove(unsigned rank) {
        const unsigned slot = order_[rank];
        taken_ &= ~(std::uint32_t{1} << slot);
        if (rank != --size_) {
            std::memmove(order_ + rank, order_ + rank + 1, size_ - rank);
        }
        Entries::vacate(slots()[slot]);
    }

    /// Adds an entry by moving from one of `source`, which the caller then removes or replaces.
    void insert_from(unsigned rank, TreeNode& source, unsigned source_rank) {
        insert(rank, source.head_at(source_rank),
               [&](Slot& slot) { slot = std::move(source.at(source_rank)); });
    }

    /// The same in place of an entry.
    void replace_from(unsigned rank, TreeNode& source, unsigned source_rank) {
        at(rank) = std::move(source.at(source_rank));
        set_head(order_[rank], source.head_at(source_rank));
    }

    /// For a tree's only leaf, which starts small.
    void grow(std::size_t new_capacity) {
        Array<Slot>* const fresh = Entries::make_slots(new_capacity);
        const StackPin to{fresh};
        const StackPin from{slots()};
        std::move(slots(), slots() + capacity(), fresh->begin());
        slots_.target = fresh;
    }

    /// Makes the entries in and below this node own nothing.
    void vacate_all() {
        for (unsigned rank = 0; rank < size_; ++rank) {
            Entries::vacate(at(rank));
        }
        for (unsigned index = 0; !is_leaf_ && index <= size_; ++index) {
            child(index)->vacate_all();
        }
    }

    [[nodiscard]] TreeNode* copy() const {
        TreeNode* const twin = is_leaf_ ? make_leaf(capacity()) : make_branch();
        for (unsigned rank = 0; rank < size_; ++rank) {
            Entries::with_copy(at(rank), [&](auto&&... parts) {
                twin->insert(rank, head_at(rank),
                             [&](Slot& slot) { Entries::fill(slot, std::move(parts)...); });
            });
        }
        for (unsigned index = 0; !is_leaf_ && index <= size_; ++index) {
            twin->adopt(index, child(index)->copy());
        }
        return twin;
    }

private:
    struct NoHeads {};

    void set_head([[maybe_unused]] unsigned slot, [[maybe_unused]] std::uint64_t head) noexcept {
        if constexpr (ByText) {
            heads_[slot] = head;
        }
    }

    Owned<Array<Slot>> slots_;
    Ref<TreeNode> parent_;
    std::uint32_t taken_ = 0; ///< a bit for each slot
    std::uint8_t size_ = 0;
    bool is_leaf_;
    std::uint8_t order_[most_entries] = {};
    [[no_unique_address]] std::conditional_t<ByText, std::uint64_t[most_entries], NoHeads> heads_{};

public:
    using Fields = tenure::Fields<TreeNode, &TreeNode::slots_, &TreeNode::parent_>;
};

template <class Entries, bool ByText>
struct TreeBranch : TreeNode<Entries, ByText> {
    using Node = TreeNode<Entries, ByText>;

    explicit TreeBranch(Array<typename Node::Slot>* slots) noexcept : Node{slots, false} {}

    Owned<Node> children[Node::most_entries + 1]; ///< null beyond size()
    using Fields = typename Node::Fields::template extend<TreeBranch, &TreeBranch::children>;
};

} // namespace tenure::detail
