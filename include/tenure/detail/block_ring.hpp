#pragma once

#include <tenure/detail/elements.hpp>

#include <bit>
#include <compare>
#include <iterator>

// A Deque keeps its elements in *blocks* of equal length, which it finds through a *ring*: an array
// whose length is a power of two. Each element has a *position*, a number that wraps around, and
// that stays the same while elements come and go at either end. The ring is never full, so the
// position after the last element never leads to the first block.

namespace tenure::detail {

template <class T>
using BlockRing = Array<Owned<Array<T>>>;

/// A power of two. A function, so that a Deque can be declared while `T` is still incomplete.
template <class T>
constexpr std::size_t block_length() {
    // A block that owes destructors costs more to allocate.
    constexpr std::size_t bytes_wanted = std::is_trivially_destructible_v<T> ? 512 : 1024;
    constexpr std::size_t shortest = 4;
    return std::bit_floor(std::max(bytes_wanted / sizeof(T), shortest));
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
    TENURE_INLINE DequeIterator(BlockRing<T>* ring, std::size_t position) noexcept
        : ring_{ring}, limit_position_{position} {
        if (Array<T>* const block =
                ring == nullptr ? nullptr : block_link<T>(*ring, position).get()) {
            element_ = block->data() + position % block_length<T>();
            limit_ = block->data() + block_length<T>();
            limit_position_ = (position | (block_length<T>() - 1)) + 1;
        }
    }

    template <std::same_as<T> Mutable>
    requires std::is_const_v<Element> DequeIterator(const DequeIterator<Mutable>& other)
    noexcept
        : ring_{other.ring_}, element_{other.element_}, limit_{other.limit_},
          limit_position_{other.limit_position_} {}

    Element& operator*() const noexcept { return *element_; }
    Element* operator->() const noexcept { return element_; }
    Element& operator[](difference_type distance) const noexcept { return *(*this + distance); }

    TENURE_INLINE DequeIterator& operator++() noexcept {
        if (++element_ == limit_) [[unlikely]] {
            *this = {ring_, limit_position_};
        }
        return *this;
    }

    TENURE_INLINE DequeIterator& operator--() noexcept {
        if (position() % block_length<T>() == 0) [[unlikely]] {
            return *this = {ring_, position() - 1};
        }
        --element_;
        return *this;
    }

    DequeIterator operator++(int) noexcept { return std::exchange(*this, ++DequeIterator{*this}); }
    DequeIterator operator--(int) noexcept { return std::exchange(*this, --DequeIterator{*this}); }
    DequeIterator& operator+=(difference_type steps) noexcept { return *this = *this + steps; }
    DequeIterator& operator-=(difference_type steps) noexcept { return *this = *this - steps; }

    friend DequeIterator operator+(const DequeIterator& a, difference_type steps) noexcept {
        return {a.ring_, a.position() + static_cast<std::size_t>(steps)};
    }
    friend DequeIterator operator+(difference_type steps, const DequeIterator& a) noexcept {
        return a + steps;
    }
    friend DequeIterator operator-(const DequeIterator& a, difference_type steps) noexcept {
        return a + -steps;
    }
    friend difference_type operator-(const DequeIterator& a, const DequeIterator& b) noexcept {
        return static_cast<difference_type>(a.position() - b.position());
    }
    friend bool operator==(const DequeIterator& a, const DequeIterator& b) noexcept {
        return a.element_ == b.element_;
    }
    friend auto operator<=>(const DequeIterator& a, const DequeIterator& b) noexcept {
        return a - b <=> 0;
    }

private:
    friend class DequeIterator<const T>;

    [[nodiscard]] std::size_t position() const noexcept {
        return limit_position_ - static_cast<std::size_t>(limit_ - element_);
    }

    BlockRing<T>* ring_ = nullptr;
    Element* element_ = nullptr; ///< null, like `limit_`, at an end that has no block
    Element* limit_ = nullptr;   ///< the end of the element's block
    std::size_t limit_position_ = 0;
};

} // namespace tenure::detail
