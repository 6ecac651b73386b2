#pragma once

#include <tenure/detail/barriers.hpp>
#include <tenure/detail/place.hpp>
#include <tenure/identity.hpp>

#include <functional>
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
    // Acquire pairs with the release of whoever wrote or healed the slot. The mask is as strict as
    // a store's: what is read from a Root gets marked, so dropping one needs no barrier.
    const Word word = __atomic_load_n(&slot->word, __ATOMIC_ACQUIRE);
    if (__builtin_expect((word & read_field(own_block().root_bad)) != 0, 0)) {
        return load_root_slow(slot);
    }
    return pointer_in(word);
}

/// A slot that refers to `target`, which is the start of an object, or null if that is null.
TENURE_API RootSlot* make_root(const void* target);

/// A Place whose object is in a slot.
struct RootPlace {
    RootSlot* slot = nullptr;
    std::size_t offset = 0;
};

/// find_place() and make_root() in one call.
TENURE_API RootPlace make_root(const void* pointer, PartHint& hint);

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
/// heap. It may point to any part of the object: a base, a member or an element.
///
///     std::vector<tenure::Root<Node>> nodes;
///     nodes.push_back(tenure::make<Node>());
template <class T>
class Root : public detail::PointerLike<Root<T>, T> {
public:
    using element_type = T;

    constexpr Root() noexcept = default;
    constexpr Root(std::nullptr_t) noexcept {}
    Root(T* target) : Root{held(target)} {}

    template <class U>
    requires std::is_convertible_v<U*, T*> Root(U* target) : Root{held(target)} {}

    template <class Handle, class U>
    requires std::is_convertible_v<U*, T*> Root(const detail::PointerLike<Handle, U>& other)
        : Root{held(detail::place_of<T>(other, "a Root"))} {}

    Root(const Root& other) noexcept : slot_{other.slot_}, offset_{other.offset_} {
        if (slot_ != nullptr) {
            ++slot_->owners;
        }
    }

    Root(Root&& other) noexcept
        : slot_{std::exchange(other.slot_, nullptr)}, offset_{other.offset_} {}

    ~Root() {
        if (slot_ != nullptr) {
            detail::release_root(slot_);
        }
    }

    Root& operator=(Root other) noexcept {
        swap(other);
        return *this;
    }

    template <detail::PointsTo<T> Source>
    requires(!std::is_same_v<Source, Root>) Root& operator=(const Source& source) {
        const detail::Place place = detail::place_of<T>(source, "a Root");
        slot_ = detail::assign_root(slot_, place.object);
        offset_ = place.offset;
        return *this;
    }

    [[nodiscard]] TENURE_INLINE T* get() const noexcept { return detail::pointer_at<T>(place()); }

    void reset() noexcept { *this = Root{}; }

    void swap(Root& other) noexcept {
        std::swap(slot_, other.slot_);
        std::swap(offset_, other.offset_);
    }

    friend void swap(Root& a, Root& b) noexcept { a.swap(b); }

    TENURE_INLINE explicit operator bool() const noexcept {
        // Relaxed pairs with nothing: the flag publishes no other data.
        return slot_ != nullptr && !slot_->outlived_heap.load(std::memory_order_relaxed);
    }

    TENURE_INLINE bool operator==(std::nullptr_t) const noexcept { return !*this; }

private:
    friend class RootName;
    friend struct detail::HandleAccess;

    explicit Root(detail::RootPlace place) noexcept : slot_{place.slot}, offset_{place.offset} {}

    static detail::RootPlace held(detail::Place place) {
        return {detail::make_root(place.object), place.offset};
    }

    template <class U>
    static detail::RootPlace held(U* target) {
        detail::RootPlace place = detail::make_root(target, detail::part_hint<std::remove_cv_t<U>>);
        place.offset += detail::place_of_base<T, U>({target, 0}).offset;
        return place;
    }

    [[nodiscard]] TENURE_INLINE detail::Place place() const noexcept {
        const void* const object = slot_ == nullptr ? nullptr : detail::load_root(slot_);
        return {object, object == nullptr ? 0 : offset_};
    }

    detail::RootSlot* slot_ = nullptr;
    std::size_t offset_ = 0; ///< from the start of the object; it means nothing if that is null
};

template <class T>
Root(T*) -> Root<T>;

template <class Handle, class T>
Root(const detail::PointerLike<Handle, T>&) -> Root<T>;

} // namespace tenure

/// It stays the same when the object moves. Like any reading of a Root, it needs an attached
/// thread.
template <class T>
struct std::hash<tenure::Root<T>> {
    std::size_t operator()(const tenure::Root<T>& root) const noexcept {
        const tenure::detail::Place place = tenure::detail::HandleAccess::in(root);
        return tenure::identity_hash(place.object) + place.offset;
    }
};
