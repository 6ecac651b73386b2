#pragma once

#include <tenure/detail/entries.hpp>
#include <tenure/detail/text_heads.hpp>

namespace tenure::detail {

template <class Entries, bool ByText>
struct TreeBranch;

/// A node of a B-tree: a leaf, or the first part of a TreeBranch.
///
/// An entry stays in its *slot* for as long as it is in the node. Its *rank* is its place in the
/// order, and a list of bytes leads from ranks to slots. So adding an entry shifts only bytes, and
/// no std::string or Ref.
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

    [[nodiscard]] const auto& key_in(unsigned slot) const noexcept {
        return Entries::key_of(slots()[slot]);
    }

    [[nodiscard]] const auto& heads() const noexcept { return heads_; }
    [[nodiscard]] auto& heads() noexcept { return heads_; }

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

    /// There is room for it.
    template <class... Parts>
    TENURE_INLINE void insert(unsigned rank, Parts&&... parts) {
        Entries::fill(slots()[free_slot()], std::forward<Parts>(parts)...);
        heads_.note(*this, take_slot(rank));
    }

    void remove(unsigned rank) {
        const unsigned slot = order_[rank];
        taken_ &= ~(std::uint32_t{1} << slot);
        shift_order(rank + 1, rank);
        --size_;
        Entries::vacate(slots()[slot]);
    }

    /// Adds an entry by moving from one of `source`, which the caller then removes or replaces.
    void insert_from(unsigned rank, TreeNode& source, unsigned source_rank) {
        slots()[free_slot()] = std::move(source.at(source_rank));
        heads_.note_moved(*this, take_slot(rank), source.heads_, source.order_[source_rank]);
    }

    /// The same in place of an entry.
    void replace_from(unsigned rank, TreeNode& source, unsigned source_rank) {
        at(rank) = std::move(source.at(source_rank));
        heads_.note_moved(*this, order_[rank], source.heads_, source.order_[source_rank]);
    }

    /// For a tree's only leaf, which starts small.
    void grow(std::size_t new_capacity) {
        Array<Slot>* const fresh = Entries::make_slots(new_capacity);
        const StackPin to{fresh};
        const StackPin from{slots()};
        std::move(slots(), slots() + capacity(), fresh->begin());
        retire_slots();
        slots_.target = fresh;
        heads_.sharpen(*this);
    }

    void retire_slots() noexcept { detail::retire(slots_.target.get()); }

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
        twin->heads_.take_prefix(heads_);
        for (unsigned rank = 0; rank < size_; ++rank) {
            Entries::with_copy(at(rank),
                               [&](auto&&... parts) { twin->insert(rank, std::move(parts)...); });
        }
        for (unsigned index = 0; !is_leaf_ && index <= size_; ++index) {
            twin->adopt(index, child(index)->copy());
        }
        return twin;
    }

private:
    [[nodiscard]] unsigned free_slot() const noexcept {
        return static_cast<unsigned>(std::countr_one(taken_));
    }

    /// Gives the free slot a rank, and returns it.
    TENURE_INLINE unsigned take_slot(unsigned rank) noexcept {
        const unsigned slot = free_slot();
        taken_ |= std::uint32_t{1} << slot;
        shift_order(rank, rank + 1);
        order_[rank] = static_cast<std::uint8_t>(slot);
        ++size_;
        return slot;
    }

    /// A copy of fixed length is a few instructions, where memmove would be a call.
    TENURE_INLINE void shift_order(unsigned from, unsigned to) noexcept {
        std::uint8_t moved[most_entries];
        std::memcpy(moved, order_ + from, sizeof moved);
        std::memcpy(order_ + to, moved, sizeof moved);
    }

    Owned<Array<Slot>> slots_;
    Ref<TreeNode> parent_;
    std::uint32_t taken_ = 0; ///< a bit for each slot
    std::uint8_t size_ = 0;
    bool is_leaf_;
    std::uint8_t order_[2 * most_entries] = {}; ///< the second half is room for shift_order()
    [[no_unique_address]] std::conditional_t<ByText, TextHeads<most_entries>, NoHeads> heads_;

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
