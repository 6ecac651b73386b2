#pragma once

#include <tenure/detail/barriers.hpp>
#include <tenure/detail/pointer_like.hpp>

#include <utility>

namespace tenure {
namespace detail {

/// A slot in a heap's root table. Copies of a Root share one, so copying never reads the heap.
struct RootSlot {
    Word word;
    std::atomic<std::size_t> owners;
};

TENURE_SLOW void* load_root_slow(RootSlot* slot) noexcept;

TENURE_INLINE void* load_root(RootSlot* slot) noexcept {
    // Acquire pairs with the release of whoever wrote or healed the slot. The store mask is the
    // stricter one: what is read from a Root gets marked, so dropping one needs no barrier.
    const Word word = __atomic_load_n(&slot->word, __ATOMIC_ACQUIRE);
    if (__builtin_expect((word & read_field(own_block().store_bad)) != 0, 0)) {
        return load_root_slow(slot);
    }
    return pointer_in(word);
}

/// Gives up `slot`, which may be null, and returns one that refers to `target`.
TENURE_API RootSlot* assign_root(RootSlot* slot, const void* target);
TENURE_API void release_root(RootSlot* slot) noexcept;

} // namespace detail

class RootName;

/// Keeps an object alive from outside the heap and the stack: a global, a std::vector, an
/// exception, a capture that goes to another thread.
///
/// Any thread may copy, move or destroy a Root, also after its heap is gone. Reading one, or
/// pointing it at an object, needs a thread that is attached to the object's heap.
///
///     std::vector<tenure::Root<Node>> nodes;
///     nodes.push_back(tenure::make<Node>());
template <class T>
class Root : public detail::PointerLike<Root<T>, T> {
public:
    using element_type = T;

    constexpr Root() noexcept = default;
    constexpr Root(std::nullptr_t) noexcept {}
    Root(T* target) : slot_{detail::assign_root(nullptr, target)} {}

    template <class Handle, class U>
    requires std::is_convertible_v<U*, T*> Root(const detail::PointerLike<Handle, U>& other)
        : Root{static_cast<T*>(detail::as_pointer(other))} {}

    Root(const Root& other) noexcept : slot_{other.slot_} {
        if (slot_ != nullptr) {
            ++slot_->owners;
        }
    }

    Root(Root&& other) noexcept : slot_{std::exchange(other.slot_, nullptr)} {}

    ~Root() {
        if (slot_ != nullptr) {
            detail::release_root(slot_);
        }
    }

    Root& operator=(Root other) noexcept {
        std::swap(slot_, other.slot_);
        return *this;
    }

    template <detail::PointsTo<T> Source>
    requires(!std::is_same_v<Source, Root>) Root& operator=(const Source& source) {
        T* const target = detail::as_pointer(source);
        slot_ = detail::assign_root(slot_, target);
        return *this;
    }

    [[nodiscard]] TENURE_INLINE T* get() const noexcept {
        return slot_ == nullptr ? nullptr : static_cast<T*>(detail::load_root(slot_));
    }

private:
    friend class RootName;
    detail::RootSlot* slot_ = nullptr;
};

template <class T>
Root(T*) -> Root<T>;

template <class Handle, class T>
Root(const detail::PointerLike<Handle, T>&) -> Root<T>;

} // namespace tenure
