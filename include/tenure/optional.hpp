#pragma once

#include <tenure/detail/sum_storage.hpp>
#include <tenure/detail/value_hash.hpp>

#include <optional>

namespace tenure {

template <class T>
class Optional;

namespace detail {

template <class T>
concept NoOptional = !is_instance<T, Optional> && !std::is_same_v<T, std::nullopt_t>;

/// An Optional<U> gives an Optional<T> its value, unless a `T` can be made of all of it.
template <class T, class U, class Value>
concept Unwraps = !std::is_same_v<T, U> && std::is_constructible_v<T, Value> &&
                  (std::is_same_v<T, bool> || !std::is_constructible_v<T, Optional<U>&>);

template <class Source, class T>
concept ValueFor =
    !std::is_same_v<std::remove_cvref_t<Source>, Optional<T>> &&
    !std::is_same_v<std::remove_cvref_t<Source>, std::in_place_t> &&
    !(std::is_same_v<T, bool> &&
      is_instance<std::remove_cvref_t<Source>, Optional>)&&std::is_constructible_v<T, Source>;

} // namespace detail

/// A std::optional whose value may hold references, as a member, an element or a local. Once reset,
/// it keeps nothing alive. See Variant for how the value is kept.
///
///     struct Account {
///         tenure::Optional<std::pair<tenure::Ref<Account>, double>> loan;
///     };
///     account->loan.emplace(bank, 0.05);
///     account->loan = std::nullopt;
template <class T>
class Optional {
    static_assert(std::is_object_v<T> && !std::is_array_v<T>,
                  "tenure: an Optional cannot hold a C++ reference, a C array or void. Use a "
                  "tenure::Ref<T> or a std::array");

public:
    using value_type = T;

    Optional() noexcept = default;
    Optional(std::nullopt_t) noexcept {}

    template <detail::ValueFor<T> Source = T>
    // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): ValueFor excludes an Optional
    explicit(!std::is_convertible_v<Source, T>) Optional(Source&& value)
        : storage_{std::in_place_index<0>, std::forward<Source>(value)} {}

    template <class... Args>
    requires detail::Makeable<T, Args...>
    explicit Optional(std::in_place_t, Args&&... args)
        : storage_{std::in_place_index<0>, std::forward<Args>(args)...} {}

    template <class Element, class... Args>
    requires std::is_constructible_v < T, std::initializer_list<Element>
    &, Args... >
           explicit Optional(std::in_place_t, std::initializer_list<Element> list, Args&&... args)
        : storage_{std::in_place_index<0>, list, std::forward<Args>(args)...} {}

    template <class U>
    requires detail::Unwraps<T, U, const U&>
    explicit(!std::is_convertible_v<const U&, T>) Optional(const Optional<U>& other) {
        if (other) {
            emplace(*other);
        }
    }

    template <class U>
    requires detail::Unwraps<T, U, U>
    explicit(!std::is_convertible_v<U, T>) Optional(Optional<U>&& other) {
        if (other) {
            emplace(*std::move(other));
        }
    }

    Optional& operator=(std::nullopt_t) noexcept {
        reset();
        return *this;
    }

    /// Not for a scalar `T` itself, so that `= {}` resets.
    template <detail::ValueFor<T> Source = T>
    requires(std::is_assignable_v<T&, Source> &&
             !(std::is_scalar_v<T> && std::is_same_v<T, std::decay_t<Source>>)) Optional&
    operator=(Source&& value) {
        storage_.template assign<0>(std::forward<Source>(value));
        return *this;
    }

    template <class... Args>
    T& emplace(Args&&... args) {
        return storage_.template emplace<0>(std::forward<Args>(args)...);
    }

    template <class Element, class... Args>
    T& emplace(std::initializer_list<Element> list, Args&&... args) {
        return storage_.template emplace<0>(list, std::forward<Args>(args)...);
    }

    void reset() noexcept { storage_.reset(); }
    void swap(Optional& other) { storage_.swap(other.storage_); }
    friend void swap(Optional& a, Optional& b) { a.swap(b); }

    [[nodiscard]] bool has_value() const noexcept { return storage_.has_value(); }
    explicit operator bool() const noexcept { return has_value(); }

    T& operator*() & noexcept { return storage_.template get<0>(); }
    const T& operator*() const& noexcept { return storage_.template get<0>(); }
    T&& operator*() && noexcept { return std::move(**this); }
    const T&& operator*() const&& noexcept { return std::move(**this); }
    T* operator->() noexcept { return std::addressof(**this); }
    const T* operator->() const noexcept { return std::addressof(**this); }

    /// Throws std::bad_optional_access.
    T& value() & { return *checked(*this); }
    const T& value() const& { return *checked(*this); }
    T&& value() && { return std::move(value()); }
    const T&& value() const&& { return std::move(value()); }

    template <class U = T>
    [[nodiscard]] T value_or(U&& other) const& {
        return has_value() ? **this : static_cast<T>(std::forward<U>(other));
    }

    template <class U = T>
    [[nodiscard]] T value_or(U&& other) && {
        return has_value() ? std::move(**this) : static_cast<T>(std::forward<U>(other));
    }

private:
    friend detail::Parts<Optional>;

    template <class Self>
    static Self& checked(Self& self) {
        if (!self.has_value()) {
            throw std::bad_optional_access{};
        }
        return self;
    }

    detail::SumOf<T> storage_;
};

template <class T>
Optional(T) -> Optional<T>;

template <class T, class U>
auto operator==(const Optional<T>& a, const Optional<U>& b) -> decltype(bool{*a == *b}) {
    return a && b ? *a == *b : a.has_value() == b.has_value();
}

template <class T, class U>
detail::OrderOf<T, U> operator<=>(const Optional<T>& a, const Optional<U>& b) {
    return a && b ? detail::order_of(*a, *b) : a.has_value() <=> b.has_value();
}

template <class T>
bool operator==(const Optional<T>& a, std::nullopt_t) noexcept {
    return !a;
}

template <class T>
std::strong_ordering operator<=>(const Optional<T>& a, std::nullopt_t) noexcept {
    return a.has_value() <=> false;
}

template <class T, detail::NoOptional U>
auto operator==(const Optional<T>& a, const U& b) -> decltype(bool{*a == b}) {
    return a && *a == b;
}

template <class T, detail::NoOptional U>
detail::OrderOf<T, U> operator<=>(const Optional<T>& a, const U& b) {
    return a ? detail::order_of(*a, b) : std::strong_ordering::less;
}

template <class T>
inline constexpr bool immovable<Optional<T>> = immovable<std::remove_cv_t<T>>;

template <class T>
inline constexpr bool detail::is_sum_type<Optional<T>> = true;

template <class T>
struct detail::Parts<Optional<T>> {
    static auto find(Optional<T>& optional) { return optional.storage_.find_parts(); }
    static const char* name(std::size_t) { return nullptr; }
};

} // namespace tenure

template <tenure::detail::HashableValue T>
struct std::hash<tenure::Optional<T>> {
    std::size_t operator()(const tenure::Optional<T>& optional) const {
        constexpr std::size_t of_nothing = 0x9e3779b97f4a7c15;
        return optional ? tenure::detail::hash_of_value(*optional) : of_nothing;
    }
};
