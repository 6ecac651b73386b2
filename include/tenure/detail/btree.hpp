#pragma once

#include <tenure/detail/key_forms.hpp>
#include <tenure/detail/tree_balance.hpp>
#include <tenure/detail/tree_iterator.hpp>
#include <tenure/detail/tree_search.hpp>

namespace tenure::detail {

template <class K, class Compare>
inline constexpr bool orders_by_address =
    is_ref<K> && !(is_text<K> && std::is_same_v<Compare, KeyLess<K>>)&&(
                     is_ascending<Compare, K> || std::is_same_v<Compare, std::greater<K>> ||
                     std::is_same_v<Compare, std::greater<>>);

/// The B-tree under Map and Set. Branches hold entries as leaves do, so no key is ever copied, and
/// none stays behind when it is erased.
template <class Entries, class Compare>
class BTree {
public:
    using key_type = typename Entries::Key;

    static_assert(!orders_by_address<key_type, Compare>,
                  "tenure: a Ref key has no order, because objects move. Give the Map or Set a "
                  "Compare that looks at the objects, or use a HashMap or HashSet. A Ref<String> "
                  "key is ordered by its text if you name no Compare");

protected:
    using Keys = OrderedKeys<key_type, Compare>;

private:
    using Node = TreeNode<Entries, Keys::by_text>;
    using Balance = TreeBalance<Node>;

    template <class Given>
    using Sought = typename Keys::template Sought<Given>;

public:
    using value_type = std::remove_const_t<typename Entries::Visible>;
    using size_type = std::size_t;
    using key_compare = Compare;
    using iterator = TreeIterator<Node, typename Entries::Visible>;
    using const_iterator = TreeIterator<Node, const value_type>;
    using reverse_iterator = std::reverse_iterator<iterator>;
    using const_reverse_iterator = std::reverse_iterator<const_iterator>;

    BTree() noexcept(std::is_nothrow_default_constructible_v<Compare>) : compare_() {}
    explicit BTree(const Compare& compare) : compare_(compare) {}

    BTree(const BTree& other)
        : root_{other.empty() ? nullptr : other.root()->copy()}, size_{other.size_},
          compare_(other.compare_) {}

    BTree(BTree&& other) noexcept
        : root_{std::exchange(other.root_.target, nullptr)}, size_{std::exchange(other.size_, 0)},
          compare_(other.compare_) {}

    BTree& operator=(BTree other) noexcept {
        swap(other);
        return *this;
    }

    [[nodiscard]] size_type size() const noexcept { return size_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
    [[nodiscard]] key_compare key_comp() const { return compare_; }

    iterator begin() noexcept { return first_entry(); }
    iterator end() noexcept { return iterator{root()}; }
    [[nodiscard]] const_iterator begin() const noexcept { return first_entry(); }
    [[nodiscard]] const_iterator end() const noexcept { return const_iterator{root()}; }
    reverse_iterator rbegin() noexcept { return reverse_iterator{end()}; }
    reverse_iterator rend() noexcept { return reverse_iterator{begin()}; }
    [[nodiscard]] const_reverse_iterator rbegin() const noexcept { return crbegin(); }
    [[nodiscard]] const_reverse_iterator rend() const noexcept { return crend(); }
    [[nodiscard]] auto crbegin() const noexcept { return const_reverse_iterator{end()}; }
    [[nodiscard]] auto crend() const noexcept { return const_reverse_iterator{begin()}; }

    template <class Given = key_type>
    [[nodiscard]] iterator lower_bound(const Sought<Given>& key) {
        return descend<Bound::lower>(Keys::probe(key)).entry;
    }

    template <class Given = key_type>
    [[nodiscard]] const_iterator lower_bound(const Sought<Given>& key) const {
        return descend<Bound::lower>(Keys::probe(key)).entry;
    }

    template <class Given = key_type>
    [[nodiscard]] iterator upper_bound(const Sought<Given>& key) {
        return descend<Bound::upper>(Keys::probe(key)).entry;
    }

    template <class Given = key_type>
    [[nodiscard]] const_iterator upper_bound(const Sought<Given>& key) const {
        return descend<Bound::upper>(Keys::probe(key)).entry;
    }

    iterator erase(const_iterator position) {
        const bool in_leaf = node_of(position)->is_leaf();
        const auto [leaf, rank] = remove(position);
        const iterator next = iterator::at_or_after(leaf, rank);
        return in_leaf ? next : std::next(next);
    }

    void clear() {
        Node* const old_root = std::exchange(root_.target, nullptr);
        size_ = 0;
        // Also for Refs: a leftover iterator keeps all the nodes alive, through their parents.
        if (!is_plain<typename Entries::Slot> && old_root != nullptr) {
            old_root->vacate_all();
        }
    }

    void swap(BTree& other) noexcept {
        std::swap(root_, other.root_);
        std::swap(size_, other.size_);
        if constexpr (!std::is_empty_v<Compare>) {
            std::swap(compare_, other.compare_);
        }
    }

protected:
    struct Spot {
        iterator entry; ///< the bound
        bool found;
        Node* leaf; ///< with `rank`, where a key that is not found belongs
        unsigned rank;
    };

    template <class Probe>
    [[nodiscard]] TENURE_INLINE Spot locate(const Probe& key) const {
        return descend<Bound::lower>(key);
    }

    template <class Probe>
    [[nodiscard]] TENURE_INLINE Spot search(const Probe& key) const {
        return locate(key);
    }

    template <class... Parts>
    iterator add(const Spot& spot, Parts&&... parts) {
        typename Balance::Gap gap{spot.leaf, spot.rank};
        if (gap.node == nullptr || gap.node->size() == gap.node->capacity()) [[unlikely]] {
            gap = Balance{root_.target}.make_room(gap);
        }
        gap.node->insert(gap.rank, std::forward<Parts>(parts)...);
        ++size_;
        return {gap.node, gap.rank};
    }

    void remove_found(const Spot& spot) { remove(spot.entry); }

private:
    [[nodiscard]] Node* root() const noexcept { return root_.target; }

    [[nodiscard]] iterator first_entry() const noexcept {
        return empty() ? iterator{root()} : iterator{root()->first_leaf(), 0};
    }

    template <Bound bound, class Probe>
    [[nodiscard]] TENURE_INLINE Spot descend(const Probe& key) const {
        if constexpr (Keys::by_text) {
            return descend_with<bound>(TextSearch<Entries>{key});
        } else {
            return descend_with<bound>(KeySearch<Entries, Compare, Probe>{compare_, key});
        }
    }

    template <Bound bound, class Search>
    [[nodiscard]] Spot descend_with(const Search search) const {
        constexpr size_type most_in_cache = 8192;
        Node* node = root();
        if (empty()) {
            return {iterator{node}, false, node, 0};
        }
        // A key may own memory, which lasts only as long as the tree.
        const StackPin pin{node};
        Node* holder = nullptr;
        unsigned holder_rank = 0;
        for (;;) {
            const auto [rank, is_key] = search.template rank_in<bound>(*node);
            if (is_key) {
                return {{node, rank}, true, nullptr, 0};
            }
            if (rank < node->size()) {
                holder = node;
                holder_rank = rank;
            }
            if (node->is_leaf()) {
                if (holder == nullptr) {
                    return {iterator{node}, false, node, rank};
                }
                const bool found = bound == Bound::lower && search.is_at(*holder, holder_rank);
                return {{holder, holder_rank}, found, node, rank};
            }
            node = node->child(rank);
            if (size_ > most_in_cache) {
                search.warm(*node);
            }
        }
    }

    /// Returns the gap that it leaves in a leaf. An entry of a branch is replaced by the one before
    /// it, which is in a leaf, so then the gap is before that one.
    auto remove(const_iterator position) {
        typename Balance::Gap gap{node_of(position), rank_of(position)};
        if (!gap.node->is_leaf()) {
            Node* const leaf = gap.node->child(gap.rank)->last_leaf();
            Entries::vacate(gap.node->at(gap.rank));
            gap.node->replace_from(gap.rank, *leaf, leaf->size() - 1);
            gap = {leaf, leaf->size() - 1};
        }
        --size_;
        gap.node->remove(gap.rank);
        if (gap.node->size() < Balance::fewest_entries && gap.node->parent() != nullptr) {
            gap = Balance{root_.target}.refill(gap);
        }
        return gap;
    }

    Owned<Node> root_;
    size_type size_ = 0;
    [[no_unique_address]] Compare compare_;

public:
    using Fields =
        ExtendedBy<BTree, tenure::Fields<BTree, &BTree::root_>, &BTree::compare_, Compare>;
};

} // namespace tenure::detail
