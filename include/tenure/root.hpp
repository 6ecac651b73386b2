#pragma once

#include <tenure/detail/barriers.hpp>
#include <tenure/detail/object_start.hpp>
#include <tenure/detail/pointer_like.hpp>

#include <utility>

namespace tenure {
namespace detail {

/// A slot in a heap's root table. Copies of a Root share one, so copying never reads the heap.
struct RootSlot {
    Word word;
    std::atomic<std::uint32_t> owners;
    std::atomic<bool> outlived_heap;
};

TENURE_SLOW void* load_root_slow(RootSlot* slot) noexcept;

TENURE_INLINE void* load_root(RootSlot* slot) noexcept {
    // Acquire pairs with the release of whoever wrote or healed the slot. The store mask is the
    // stricter one: what is read from a Root gets marked, so dropping one needs no barrier.
    const Word word = __atomic_load_n(&slot->word, __ATOMIC_ACQUIRE);
    if (__builtin_expect(!Width<Word>::may_overwrite(word), 0)) {
        return load_root_slow(slot);
    }
    return pointer_in(word);
}

/// A slot that refers to `target`, or null if that is null.
TENURE_API RootSlot* make_root(const void* target);

/// Gives up `slot`, which may be null, and returns one that refers to `target`.
TENURE_API RootSlot* assign_root(RootSlot* slot, const void* target);
TENURE_API void release_root(RootSlot* slot) noexcept;

} // namespace detail

class RootName;

/// Keeps an object alive from outside the heap and the stack: a global, a std::vector, an
/// exception, a capture that goes to another thread.
///
/// Any thread may copy, move or destroy a Root, or test it for null. It is null once its heap is
/// gone. Reading one, or pointing it at an object, needs a thread that is attached to the object's
/// heap. Pointing it at a member, an element or a base at another offset ends the program.
///
///     std::vector<tenure::Root<Node>> nodes;
///     nodes.push_back(tenure::make<Node>());
template <class T>
class Root : public detail::PointerLike<Root<T>, T> {
public:
    using element_type = T;

    constexpr Root() noexcept = default;
    constexpr Root(std::nullptr_t) noexcept {}
    Root(T* target) : slot_{detail::make_root(target)} {}

    template <class U>
    requires std::is_convertible_v<U*, T*> Root(U* target)
        : slot_{detail::make_root(detail::converted_in_place<T>(target, "a Root"))} {}

    template <class Handle, class U>
    requires std::is_convertible_v<U*, T*> Root(const detail::PointerLike<Handle, U>& other)
        : Root{detail::as_pointer(other)} {}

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
        T* const target = detail::converted_in_place<T>(detail::as_pointer(source), "a Root");
        slot_ = detail::assign_root(slot_, target);
        return *this;
    }

    [[nodiscard]] TENURE_INLINE T* get() const noexcept {
        return slot_ == nullptr ? nullptr : static_cast<T*>(detail::load_root(slot_));
    }

    TENURE_INLINE explicit operator bool() const noexcept {
        // Relaxed pairs with nothing: the flag publishes no other data.
        return slot_ != nullptr && !slot_->outlived_heap.load(std::memory_order_relaxed);
    }

    TENURE_INLINE bool operator==(std::nullptr_t) const noexcept { return !*this; }

private:
    friend class RootName;
    detail::RootSlot* slot_ = nullptr;
};

template <class T>
Root(T*) -> Root<T>;

template <class Handle, class T>
Root(const detail::PointerLike<Handle, T>&) -> Root<T>;

} // namespace tenure
