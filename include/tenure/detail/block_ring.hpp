#pragma once

#include <tenure/detail/elements.hpp>

#include <bit>
#include <compare>
#include <iterator>

// A Deque keeps its elements in *blocks* of equal length, which it finds through a *ring*: an array
// whose length is a power of two. Each element has a *position*, a number that wraps around, and
// that stays the same while elements come and go at either end.

namespace tenure::detail {

template <class T>
using BlockRing = Array<Owned<Array<T>>>;

/// A power of two. A function, so that a Deque can be declared while `T` is still incomplete.
template <class T>
constexpr std::size_t block_length() {
    constexpr std::size_t block_bytes = 512;
    constexpr std::size_t shortest = 4;
    return std::bit_floor(std::max(block_bytes / sizeof(T), shortest));
}

template <class T>
TENURE_INLINE Ref<Array<T>>& block_link(BlockRing<T>& ring, std::size_t position) noexcept {
    return ring[position / block_length<T>() & (ring.size() - 1)].target;
}

/// It points to the ring and an element, but not to the Deque, which may therefore be moved from or
/// swapped meanwhile.
template <class Element>
class DequeIterator {
    using T = std::remove_const_t<Element>;

public:
    using iterator_category = std::random_access_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = Element*;
    using reference = Element&;

    DequeIterator() = default;
    DequeIterator(BlockRing<T>* ring, std::size_t position) noexcept
        : ring_{ring}, position_{position}, element_{ring == nullptr ? nullptr : find()} {}

    template <std::same_as<T> Mutable>
    requires std::is_const_v<Element> DequeIterator(const DequeIterator<Mutable>& other)
    noexcept : ring_{other.ring_}, position_{other.position_}, element_{other.element_} {}

    Element& operator*() const noexcept { return *element_; }
    Element* operator->() const noexcept { return element_; }
    Element& operator[](difference_type distance) const noexcept { return *(*this + distance); }

    TENURE_INLINE DequeIterator& operator++() noexcept {
        ++element_;
        if (++position_ % block_length<T>() == 0) [[unlikely]] {
            element_ = find();
        }
        return *this;
    }

    TENURE_INLINE DequeIterator& operator--() noexcept {
        if (position_-- % block_length<T>() == 0) [[unlikely]] {
            element_ = find();
        } else {
            --element_;
        }
        return *this;
    }

    DequeIterator operator++(int) noexcept { return std::exchange(*this, ++DequeIterator{*this}); }
    DequeIterator operator--(int) noexcept { return std::exchange(*this, --DequeIterator{*this}); }
    DequeIterator& operator+=(difference_type steps) noexcept { return *this = *this + steps; }
    DequeIterator& operator-=(difference_type steps) noexcept { return *this = *this - steps; }

    friend DequeIterator operator+(const DequeIterator& a, difference_type steps) noexcept {
        return {a.ring_, a.position_ + static_cast<std::size_t>(steps)};
    }
    friend DequeIterator operator+(difference_type steps, const DequeIterator& a) noexcept {
        return a + steps;
    }
    friend DequeIterator operator-(const DequeIterator& a, difference_type steps) noexcept {
        return a + -steps;
    }
    friend difference_type operator-(const DequeIterator& a, const DequeIterator& b) noexcept {
        return static_cast<difference_type>(a.position_ - b.position_);
    }
    friend bool operator==(const DequeIterator& a, const DequeIterator& b) noexcept {
        return a.position_ == b.position_;
    }
    friend auto operator<=>(const DequeIterator& a, const DequeIterator& b) noexcept {
        return a - b <=> 0;
    }

private:
    friend class DequeIterator<const T>;

    /// The end may have no block.
    [[nodiscard]] TENURE_INLINE T* find() const noexcept {
        Array<T>* const block = block_link<T>(*ring_, position_);
        return block == nullptr ? nullptr : block->data() + position_ % block_length<T>();
    }

    BlockRing<T>* ring_ = nullptr;
    std::size_t position_ = 0;
    Element* element_ = nullptr;
};

} // namespace tenure::detail
