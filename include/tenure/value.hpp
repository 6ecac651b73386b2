#pragma once

#include <tenure/detail/barriers.hpp>
#include <tenure/detail/place.hpp>

namespace tenure {

/// A member, element or local that holds either a reference or a 63-bit integer, which needs no
/// allocation. It starts as a null reference, and has a Ref's rules for threads.
///
///     tenure::Value cell = tenure::Value::integer(42);
///     cell = tenure::make<Pair>();
///     if (!cell.is_integer()) cell.get<Pair>()->first = tenure::Value::integer(-1);
class Value {
public:
    static constexpr std::int64_t max_integer = INT64_MAX / 2;
    static constexpr std::int64_t min_integer = INT64_MIN / 2;

    TENURE_INLINE Value() noexcept { detail::initialise_null(&word_); }
    TENURE_INLINE Value(const Value& other) noexcept : Value{other.bits()} {}

    /// A pointer to a member, an element or a base at another offset ends the program.
    template <detail::PointsTo<const void> Source>
    TENURE_INLINE Value(const Source& object) noexcept
        : Value{bits_of(detail::start_of<const void>(object, "a Value"))} {}

    /// The top bit of a number outside the range above is lost.
    [[nodiscard]] TENURE_INLINE static Value integer(std::int64_t number) noexcept {
        return Value{Bits{static_cast<detail::Word>(number) << 1 | detail::immediate_bit}};
    }

    TENURE_INLINE Value& operator=(const Value& other) noexcept {
        detail::store_value(&word_, static_cast<detail::Word>(other.bits()));
        return *this;
    }

    [[nodiscard]] TENURE_INLINE bool is_integer() const noexcept {
        return detail::is_immediate(raw());
    }

    /// It is an integer.
    [[nodiscard]] TENURE_INLINE std::int64_t as_integer() const noexcept {
        return static_cast<std::int64_t>(raw()) >> 1;
    }

    /// The object, which must be a `T`; null for an integer.
    template <class T = void>
    [[nodiscard]] TENURE_INLINE T* get() const noexcept {
        const auto loaded = static_cast<detail::Word>(bits());
        return detail::is_immediate(loaded) ? nullptr : reinterpret_cast<T*>(loaded);
    }

    /// The same integer, or the same object.
    TENURE_INLINE friend bool operator==(const Value& a, const Value& b) noexcept {
        return a.bits() == b.bits();
    }

private:
    /// An immediate, or a plain pointer.
    enum class Bits : detail::Word {};

    TENURE_INLINE explicit Value(Bits bits) noexcept {
        const auto word = static_cast<detail::Word>(bits);
        if (detail::is_immediate(word)) {
            detail::initialise_immediate(&word_, word);
        } else {
            detail::initialise(&word_, reinterpret_cast<const void*>(word));
        }
    }

    TENURE_INLINE static Bits bits_of(const void* object) noexcept {
        return Bits{reinterpret_cast<detail::Word>(detail::checked_start(object, "a Value"))};
    }

    [[nodiscard]] TENURE_INLINE Bits bits() const noexcept {
        return Bits{detail::load_value(&word_)};
    }

    // Relaxed pairs with nothing: collectors never change an immediate, nor a word into one.
    [[nodiscard]] TENURE_INLINE detail::Word raw() const noexcept {
        return __atomic_load_n(&word_, __ATOMIC_RELAXED);
    }

    mutable detail::Word word_;
};

} // namespace tenure
