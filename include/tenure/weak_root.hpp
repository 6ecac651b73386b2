#pragma once

#include <tenure/make.hpp>
#include <tenure/reference.hpp>
#include <tenure/root.hpp>

namespace tenure {

/// Refers to an object from outside the heap without keeping it alive, as std::weak_ptr does. It
/// may point to any part of the object, and is cleared when a Weak would be.
///
/// Any thread may copy, move, reset or destroy one, also after its heap. Making one allocates, so
/// it may throw OutOfMemory. That and get() need a thread that is attached to the object's heap.
///
///     std::vector<tenure::WeakRoot<Listener>> listeners{player};
///     if (Listener* listener = listeners[0].get()) listener->notify();
template <class T>
class WeakRoot {
public:
    using element_type = T;

    constexpr WeakRoot() noexcept = default;

    /// From a plain pointer, nullptr, a Ref, an InteriorRef or a Root.
    template <detail::PointsTo<T> Source>
    WeakRoot(const Source& source) {
        const detail::Place place = detail::place_of<T>(source, "a WeakRoot");
        if (place.object != nullptr) {
            reference_ = detail::KnownStart{tenure::make<Weak<const void>>(place.object)};
            offset_ = place.offset;
        }
    }

    /// Null once the object has been found dead, or its heap is gone.
    [[nodiscard]] T* get() const noexcept {
        const void* const object = reference_ ? reference_->get() : nullptr;
        return object == nullptr ? nullptr : detail::pointer_at<T>({object, offset_});
    }

    /// Makes this one null, but not its copies.
    void reset() noexcept { reference_.reset(); }

private:
    Root<Weak<const void>> reference_;
    std::size_t offset_ = 0;
};

template <class T>
WeakRoot(T*) -> WeakRoot<T>;

template <class Handle, class T>
WeakRoot(const detail::PointerLike<Handle, T>&) -> WeakRoot<T>;

} // namespace tenure
