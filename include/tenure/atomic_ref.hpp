#pragma once

#include <tenure/detail/barriers.hpp>
#include <tenure/detail/object_start.hpp>

#include <atomic>

namespace tenure {

/// A Ref that several threads may read and write at once.
///
/// Lock-free structures built on it need no hazard pointers and have no ABA problem, because an
/// object that a thread can still see is never reused. Every operation is sequentially consistent;
/// a weaker order is accepted, as std::atomic may strengthen one too. Storing a pointer to a
/// member, an element or a base at another offset ends the program.
///
///     Node* top = stack->top.load();
///     do node->next = top;
///     while (!stack->top.compare_exchange_strong(top, node));
template <class T>
class AtomicRef {
    using Order = std::memory_order;
    static constexpr Order strongest = std::memory_order_seq_cst;

public:
    AtomicRef() noexcept { detail::initialise_null(&word_); }
    AtomicRef(T* target) noexcept { detail::initialise(&word_, checked(target)); }

    /// Copyable, unlike std::atomic, so that its holder counts as a type that can move.
    AtomicRef(const AtomicRef& other) noexcept : AtomicRef{other.load()} {}
    AtomicRef& operator=(const AtomicRef& other) noexcept {
        store(other.load());
        return *this;
    }

    [[nodiscard]] T* load(Order = strongest) const noexcept {
        return static_cast<T*>(detail::load<__ATOMIC_SEQ_CST>(&word_));
    }

    void store(T* target, Order = strongest) noexcept { exchange(target); }

    T* exchange(T* target, Order = strongest) noexcept {
        return static_cast<T*>(detail::swap(&word_, nullptr, checked(target)));
    }

    /// Compares objects, not bits: it does not fail because the expected object has moved.
    bool compare_exchange_strong(T*& expected, T* desired, Order = strongest,
                                 Order = strongest) noexcept {
        const void* const wanted = expected;
        void* const found = detail::swap(&word_, &wanted, checked(desired));
        if (found == wanted) {
            return true;
        }
        expected = static_cast<T*>(found);
        return false;
    }

    bool compare_exchange_weak(T*& expected, T* desired, Order = strongest,
                               Order = strongest) noexcept {
        return compare_exchange_strong(expected, desired);
    }

private:
    static T* checked(T* target) noexcept { return detail::checked_start(target, "an AtomicRef"); }

    mutable detail::RefWord word_;
};

} // namespace tenure
