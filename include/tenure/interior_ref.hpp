#pragma once

#include <tenure/detail/place.hpp>
#include <tenure/fields.hpp>
#include <tenure/ref.hpp>

namespace tenure {

/// A Ref to any part of a managed object: a second base, a member, an element, or the end of an
/// array. It keeps the whole object alive, and follows it when it moves.
///
/// It takes two words, and has a Ref's rules for threads. Making it from another handle is cheap.
/// From a plain pointer it may have to search for the start of the object, and a pointer to no
/// managed object ends the program.
///
///     struct Bus {
///         tenure::InteriorRef<Listener> listener;
///         using Fields = tenure::Fields<Bus, &Bus::listener>;
///     };
///     bus->listener = tenure::make<Player>(); // struct Player : Entity, Listener
template <class T>
class InteriorRef : public detail::PointerLike<InteriorRef<T>, T> {
public:
    using element_type = T;

    TENURE_INLINE InteriorRef() noexcept = default;
    TENURE_INLINE InteriorRef(std::nullptr_t) noexcept {}
    TENURE_INLINE InteriorRef(T* target) noexcept : InteriorRef{place_of(target)} {}

    template <class U>
    requires std::is_convertible_v<U*, T*> TENURE_INLINE InteriorRef(U* target)
    noexcept : InteriorRef{place_of(target)} {}

    template <class Handle, class U>
    requires std::is_convertible_v<U*, T*> TENURE_INLINE
    InteriorRef(const detail::PointerLike<Handle, U>& other)
    noexcept : InteriorRef{place_of(other)} {}

    template <detail::PointsTo<T> Source>
    TENURE_INLINE InteriorRef& operator=(const Source& source) noexcept {
        const detail::Place place = place_of(source);
        object_ = place.object;
        offset_ = place.offset;
        return *this;
    }

    [[nodiscard]] TENURE_INLINE T* get() const noexcept { return detail::pointer_at<T>(place()); }

    TENURE_INLINE void reset() noexcept { *this = nullptr; }

private:
    friend struct detail::HandleAccess;

    TENURE_INLINE explicit InteriorRef(detail::Place place) noexcept
        : object_{place.object}, offset_{place.offset} {}

    template <class Source>
    TENURE_INLINE static detail::Place place_of(const Source& source) noexcept {
        return detail::place_of<T>(source, "an InteriorRef");
    }

    [[nodiscard]] TENURE_INLINE detail::Place place() const noexcept {
        return {object_.get(), offset_};
    }

    Ref<const void> object_;
    std::size_t offset_ = 0;

public:
    using Fields = tenure::Fields<InteriorRef, &InteriorRef::object_>;
};

template <class T>
InteriorRef(T*) -> InteriorRef<T>;

template <class Handle, class T>
InteriorRef(const detail::PointerLike<Handle, T>&) -> InteriorRef<T>;

} // namespace tenure
