#pragma once

#include <tenure/detail/barriers.hpp>
#include <tenure/detail/place.hpp>

namespace tenure {

/// A member or element of a managed object that points to another one.
///
/// It acts as a pointer, and a copy on the stack works too. It must be null or point to the start
/// of an object in the same heap: converting to a base at another offset ends the program, so
/// use an InteriorRef for that. Like a plain pointer, it must not be written by one thread while
/// another uses it: see AtomicRef.
///
///     struct Node {
///         tenure::Ref<Node> next;
///         using Fields = tenure::Fields<Node, &Node::next>;
///     };
template <class T>
class Ref : public detail::PointerLike<Ref<T>, T> {
public:
    using element_type = T;

    TENURE_INLINE Ref() noexcept { detail::initialise_null(&word_); }
    TENURE_INLINE Ref(std::nullptr_t) noexcept : Ref{} {}
    TENURE_INLINE Ref(T* target) noexcept { detail::initialise(&word_, target); }
    TENURE_INLINE Ref(const Ref& other) noexcept : Ref{other.get()} {}

    template <class U>
    requires std::is_convertible_v<U*, T*> TENURE_INLINE Ref(U* target)
    noexcept { detail::initialise(&word_, detail::start_of<T>(target, "a Ref")); }

    template <class Handle, class U>
    requires std::is_convertible_v<U*, T*> TENURE_INLINE
    Ref(const detail::PointerLike<Handle, U>& other)
    noexcept : Ref{detail::start_of<T>(other, "a Ref")} {}

    TENURE_INLINE Ref& operator=(const Ref& other) noexcept {
        detail::store(&word_, other.get());
        return *this;
    }

    template <detail::PointsTo<T> Source>
    TENURE_INLINE Ref& operator=(const Source& source) noexcept {
        detail::store(&word_, detail::start_of<T>(source, "a Ref"));
        return *this;
    }

    [[nodiscard]] TENURE_INLINE T* get() const noexcept {
        return static_cast<T*>(detail::load(&word_));
    }

    TENURE_INLINE void reset() noexcept { *this = nullptr; }

private:
    friend struct detail::HandleAccess;

    [[nodiscard]] TENURE_INLINE detail::Place place() const noexcept { return {get(), 0}; }

    // Collectors and load barriers rewrite it, also in a const object.
    mutable detail::RefWord word_;
};

template <class T>
Ref(T*) -> Ref<T>;

} // namespace tenure
