#pragma once

#include <tenure/detail/block_ring.hpp>
#include <tenure/detail/sequence_members.hpp>

namespace tenure {

/// A managed std::deque of whatever a Vector can hold. It may be a local, a member, or an object
/// from make(), and the container of a std::queue or std::stack.
///
/// An element that is removed keeps nothing alive, and frees what it owns. Iterators and references
/// belong on the stack, no collection invalidates them, and otherwise std::deque's rules apply.
/// Whatever grows the deque may throw OutOfMemory, and then leaves its elements as they were.
///
///     tenure::Deque<tenure::Ref<Node>> pending{start};
///     for (; !pending.empty(); pending.pop_front()) visit(pending.front(), pending);
template <class T>
class Deque : public detail::SequenceMembers<Deque<T>, T, detail::DequeIterator<T>,
                                             detail::DequeIterator<const T>> {
public:
    using size_type = std::size_t;
    using difference_type = std::ptrdiff_t;
    using iterator = detail::DequeIterator<T>;
    using const_iterator = detail::DequeIterator<const T>;

    Deque() noexcept = default;
    explicit Deque(size_type count) { this->resize(count); }
    Deque(size_type count, const T& value) { this->resize(count, value); }
    Deque(std::initializer_list<T> elements) : Deque(elements.begin(), elements.end()) {}
    Deque(const Deque& other) : Deque(other.begin(), other.end()) {}
    Deque(Deque&& other) noexcept { swap(other); }

    template <std::input_iterator Iterator>
    Deque(Iterator first, Iterator last) {
        this->append(first, last);
    }

    Deque& operator=(Deque other) noexcept {
        swap(other);
        return *this;
    }

    [[nodiscard]] size_type size() const noexcept { return last_ - first_; }
    [[nodiscard]] bool empty() const noexcept { return last_ == first_; }

    T& operator[](size_type index) noexcept { return element(first_ + index); }
    const T& operator[](size_type index) const noexcept { return element(first_ + index); }

    T& front() noexcept { return (*front_)[offset(first_)]; }
    T& back() noexcept { return (*back_)[offset(last_ - 1)]; }
    [[nodiscard]] const T& front() const noexcept { return (*front_)[offset(first_)]; }
    [[nodiscard]] const T& back() const noexcept { return (*back_)[offset(last_ - 1)]; }

    iterator begin() noexcept { return {ring_.target, first_}; }
    iterator end() noexcept { return {ring_.target, last_}; }
    [[nodiscard]] const_iterator begin() const noexcept { return {ring_.target, first_}; }
    [[nodiscard]] const_iterator end() const noexcept { return {ring_.target, last_}; }

    template <class... Args>
    TENURE_INLINE T& emplace_back(Args&&... args) {
        const size_type position = last_;
        if (offset(position) == 0) [[unlikely]] {
            return add_in_new_block(position, detail::value_from<T>(std::forward<Args>(args)...));
        }
        T& slot = (*back_)[offset(position)];
        detail::occupy(slot, std::forward<Args>(args)...);
        last_ = position + 1;
        return slot;
    }

    template <class... Args>
    TENURE_INLINE T& emplace_front(Args&&... args) {
        const size_type position = first_ - 1;
        if (offset(first_) == 0) [[unlikely]] {
            return add_in_new_block(position, detail::value_from<T>(std::forward<Args>(args)...));
        }
        T& slot = (*front_)[offset(position)];
        detail::occupy(slot, std::forward<Args>(args)...);
        first_ = position;
        return slot;
    }

    void push_front(const T& value) { emplace_front(value); }
    void push_front(T&& value) { emplace_front(std::move(value)); }

    TENURE_INLINE void pop_back() {
        const size_type position = --last_;
        vacate(back_, position);
        if (offset(position) == 0) [[unlikely]] {
            drop_block(position, back_, position - 1);
        }
    }

    TENURE_INLINE void pop_front() {
        const size_type position = first_++;
        vacate(front_, position);
        if (offset(position + 1) == 0) [[unlikely]] {
            drop_block(position, front_, position + 1);
        }
    }

    template <class... Args>
    iterator emplace(const_iterator position, Args&&... args) {
        const difference_type index = position - begin();
        if (index < end() - position) {
            T value = std::move(emplace_front(std::forward<Args>(args)...));
            *std::move(begin() + 1, begin() + index + 1, begin()) = std::move(value);
        } else {
            T value = std::move(emplace_back(std::forward<Args>(args)...));
            *--std::move_backward(begin() + index, end() - 1, end()) = std::move(value);
        }
        return begin() + index;
    }

    using Deque::SequenceMembers::erase;

    iterator erase(const_iterator first, const_iterator last) {
        const difference_type index = first - begin();
        const difference_type count = last - first;
        if (count != 0 && index < end() - last) {
            std::move_backward(begin(), begin() + index, begin() + index + count);
            for (difference_type i = 0; i < count; ++i) {
                pop_front();
            }
        } else if (count != 0) {
            std::move(begin() + index + count, end(), begin() + index);
            this->truncate(size() - static_cast<size_type>(count));
        }
        return begin() + index;
    }

    void clear() {
        if constexpr (detail::is_plain<T>) {
            *this = Deque{};
        } else {
            this->truncate(0);
        }
    }

    void shrink_to_fit() {
        spare_.target = nullptr;
        if (empty()) {
            *this = Deque{};
        } else if (2 * blocks() < ring_.target->size()) {
            resize_ring(blocks());
        }
    }

    void swap(Deque& other) noexcept {
        std::swap(ring_, other.ring_);
        std::swap(spare_, other.spare_);
        std::swap(front_, other.front_);
        std::swap(back_, other.back_);
        std::swap(first_, other.first_);
        std::swap(last_, other.last_);
    }

private:
    friend typename Deque::SequenceMembers;

    using Block = Array<T>;
    using Ring = detail::BlockRing<T>;

    static constexpr const char* described = "a Deque";

    static constexpr size_type length() noexcept { return detail::block_length<T>(); }
    static size_type offset(size_type position) noexcept { return position % length(); }

    [[nodiscard]] T& element(size_type position) const noexcept {
        return (*detail::block_link<T>(*ring_.target, position))[offset(position)];
    }

    /// How many are in the ring. An empty deque has one unless it is at the edge of a block.
    [[nodiscard]] size_type blocks() const noexcept {
        return (offset(first_) + size() + length() - 1) / length();
    }

    /// Spares plain data the load of the block, which the compiler could not leave out.
    TENURE_INLINE static void vacate(const Ref<Block>& block, size_type position) {
        if constexpr (!detail::is_plain<T>) {
            detail::vacate((*block)[offset(position)]);
        }
    }

    /// Only the ring grows ahead, which is enough to refuse an absurd count at once.
    void make_room(size_type extra) {
        if (extra > length()) {
            reserve_blocks(blocks() + extra / length() + 1);
        }
    }

    TENURE_INLINE Ring* reserve_blocks(size_type count) {
        Ring* const ring = ring_.target;
        return ring != nullptr && count < ring->size() ? ring : resize_ring(count);
    }

    Ring* resize_ring(size_type count) {
        constexpr size_type least = 8;
        Ring* const fresh = detail::make_storage<detail::Owned<Block>, Ref<Block>>(
            std::bit_ceil(std::max(count + 1, least)));
        Ring* const old = ring_.target;
        const detail::StackPin pins[] = {detail::StackPin{fresh}, detail::StackPin{old}};
        for (size_type left = blocks(), at = first_; left > 0; --left, at += length()) {
            detail::block_link<T>(*fresh, at) = detail::block_link<T>(*old, at);
        }
        ring_.target = fresh;
        return fresh;
    }

    /// `position` is just beyond either end.
    __attribute__((noinline)) T& add_in_new_block(size_type position, T value) {
        const bool at_back = position == last_;
        const bool is_only = empty();
        Ring* const ring = reserve_blocks(blocks() + 1);
        Block* block = spare_.target;
        if (block == nullptr) {
            block = detail::make_storage<T, T>(length());
        } else {
            spare_.target = nullptr;
        }
        // An only element leaves room on both sides, so that a short deque needs no second block.
        position = is_only ? length() / 2 : position;
        T& slot = (*block)[offset(position)];
        slot = std::move(value);
        detail::block_link<T>(*ring, position) = block;
        if (is_only || at_back) {
            back_ = block;
            last_ = position + 1;
        }
        if (is_only || !at_back) {
            front_ = block;
            first_ = position;
        }
        return slot;
    }

    /// The block of `position` has been emptied, so `end` passes to that of `neighbour`.
    __attribute__((noinline)) void drop_block(size_type position, Ref<Block>& end,
                                              size_type neighbour) noexcept {
        Ring& ring = *ring_.target;
        if (spare_.target == nullptr) {
            spare_.target = end;
        } else {
            detail::retire(end.get());
        }
        detail::block_link<T>(ring, position) = nullptr;
        end = detail::block_link<T>(ring, neighbour);
    }

    detail::Owned<Ring> ring_;
    detail::Owned<Block> spare_; ///< an emptied block, so that a queue allocates none
    Ref<Block> front_;           ///< the block of `first_`, unless the deque has no block
    Ref<Block> back_;            ///< likewise that of the position before `last_`
    size_type first_ = 0;        ///< the position of the first element
    size_type last_ = 0;         ///< the position after the last one

public:
    using Fields =
        tenure::Fields<Deque, &Deque::ring_, &Deque::spare_, &Deque::front_, &Deque::back_>;
};

} // namespace tenure
