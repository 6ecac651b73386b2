#pragma once

#include <tenure/detail/alternatives.hpp>
#include <tenure/detail/value_hash.hpp>

namespace tenure {

/// A std::variant whose alternatives may hold references, as a member, an element or a local. It
/// may change while a collector runs, and an alternative that is gone keeps nothing alive.
///
/// Bare Refs share one word, and alternatives without references share their bytes. Each other one
/// has bytes of its own, or, if it has a destructor or cannot move, is allocated separately. So
/// making one of those may throw OutOfMemory.
///
///     tenure::Variant<double, tenure::Ref<tenure::String>> cell = 1.5;
///     cell = tenure::make<tenure::String>("text");
///     if (auto* number = tenure::get_if<double>(&cell)) *number += 1;
template <class... Ts>
class Variant {
    static_assert(sizeof...(Ts) != 0 && ((std::is_object_v<Ts> && !std::is_array_v<Ts>)&&...),
                  "tenure: a Variant needs alternatives, and none may be a C++ reference, a C "
                  "array or void. Use a tenure::Ref<T>, a std::array or std::monostate");

    template <std::size_t I>
    using Type = std::tuple_element_t<I, std::tuple<Ts...>>;

public:
    Variant() requires std::is_default_constructible_v<Type<0>> : storage_{std::in_place_index<0>} {
    }

    template <class Source,
              class = std::enable_if_t<!std::is_base_of_v<Variant, std::remove_cvref_t<Source>>>,
              std::size_t I = detail::Choice<Source, Ts...>::value>
    Variant(Source&& value) : storage_{std::in_place_index<I>, std::forward<Source>(value)} {}

    template <std::size_t I, class... Args>
    requires detail::Makeable<Type<I>, Args...>
    explicit Variant(std::in_place_index_t<I> index, Args&&... args)
        : storage_{index, std::forward<Args>(args)...} {}

    template <std::size_t I, class Element, class... Args>
    explicit Variant(std::in_place_index_t<I> index, std::initializer_list<Element> list,
                     Args&&... args)
        : storage_{index, list, std::forward<Args>(args)...} {}

    template <class T, class... Args>
    requires detail::Makeable<T, Args...>
    explicit Variant(std::in_place_type_t<T>, Args&&... args)
        : storage_{std::in_place_index<detail::index_of_type<T, Ts...>()>,
                   std::forward<Args>(args)...} {}

    template <class T, class Element, class... Args>
    explicit Variant(std::in_place_type_t<T>, std::initializer_list<Element> list, Args&&... args)
        : storage_{std::in_place_index<detail::index_of_type<T, Ts...>()>, list,
                   std::forward<Args>(args)...} {}

    template <class Source,
              class = std::enable_if_t<!std::is_base_of_v<Variant, std::remove_cvref_t<Source>>>,
              std::size_t I = detail::Choice<Source, Ts...>::value>
    requires std::is_assignable_v < Type<I>
    &, Source > Variant& operator=(Source&& value) {
        storage_.template assign<I>(std::forward<Source>(value));
        return *this;
    }

    template <std::size_t I, class... Args>
    Type<I>& emplace(Args&&... args) {
        return storage_.template emplace<I>(std::forward<Args>(args)...);
    }

    template <std::size_t I, class Element, class... Args>
    Type<I>& emplace(std::initializer_list<Element> list, Args&&... args) {
        return storage_.template emplace<I>(list, std::forward<Args>(args)...);
    }

    template <class T, class... Args>
    T& emplace(Args&&... args) {
        return emplace<detail::index_of_type<T, Ts...>()>(std::forward<Args>(args)...);
    }

    template <class T, class Element, class... Args>
    T& emplace(std::initializer_list<Element> list, Args&&... args) {
        return emplace<detail::index_of_type<T, Ts...>()>(list, std::forward<Args>(args)...);
    }

    [[nodiscard]] std::size_t index() const noexcept { return storage_.index(); }
    [[nodiscard]] bool valueless_by_exception() const noexcept { return !storage_.has_value(); }

    void swap(Variant& other) { storage_.swap(other.storage_); }
    friend void swap(Variant& a, Variant& b) { a.swap(b); }

private:
    friend detail::VariantAccess;
    friend detail::Parts<Variant>;

    detail::SumOf<Ts...> storage_;
};

template <class T, class... Ts>
bool holds_alternative(const Variant<Ts...>& variant) noexcept {
    return variant.index() == detail::index_of_type<T, Ts...>();
}

/// Throws std::bad_variant_access.
template <std::size_t I, class V, class = detail::VariantIn<V>>
decltype(auto) get(V&& variant) {
    if (detail::VariantAccess::index(variant) != I) {
        throw std::bad_variant_access{};
    }
    return detail::VariantAccess::get<I>(std::forward<V>(variant));
}

template <class T, class V, class = detail::VariantIn<V>>
decltype(auto) get(V&& variant) {
    return tenure::get<detail::index_in<T, detail::VariantIn<V>>>(std::forward<V>(variant));
}

/// Null if `variant` is null, or holds another alternative.
template <std::size_t I, class V, class = detail::VariantIn<V&>>
auto* get_if(V* variant) noexcept {
    return variant != nullptr && detail::VariantAccess::index(*variant) == I
               ? std::addressof(detail::VariantAccess::get<I>(*variant))
               : nullptr;
}

template <class T, class V, class = detail::VariantIn<V&>>
auto* get_if(V* variant) noexcept {
    return tenure::get_if<detail::index_in<T, detail::VariantIn<V&>>>(variant);
}

/// Calls `visitor` with the value of each Variant. Throws std::bad_variant_access if one has none.
template <class Visitor, class First, class... Rest, class = detail::VariantIn<First>>
decltype(auto) visit(Visitor&& visitor, First&& first, Rest&&... rest) {
    return detail::visit_each(std::forward<Visitor>(visitor), std::forward<First>(first),
                              std::forward<Rest>(rest)...);
}

/// The same, with the visitor's results converted to `Result`.
template <class Result, class Visitor, class First, class... Rest, class = detail::VariantIn<First>>
Result visit(Visitor&& visitor, First&& first, Rest&&... rest) {
    const auto converted = [&]<class... Values>(Values&&... values) -> Result {
        return static_cast<Result>(std::forward<Visitor>(visitor)(std::forward<Values>(values)...));
    };
    return detail::visit_each(converted, std::forward<First>(first), std::forward<Rest>(rest)...);
}

template <class... Ts>
requires(detail::HasEquality<Ts>&&...) bool operator==(const Variant<Ts...>& a,
                                                       const Variant<Ts...>& b) {
    if (a.index() != b.index() || a.valueless_by_exception()) {
        return a.index() == b.index();
    }
    return detail::with_index<sizeof...(Ts)>(a.index(), [&](auto i) -> bool {
        return detail::VariantAccess::get<i>(a) == detail::VariantAccess::get<i>(b);
    });
}

template <class... Ts, class Order = std::common_comparison_category_t<detail::OrderOf<Ts>...>>
Order operator<=>(const Variant<Ts...>& a, const Variant<Ts...>& b) {
    if (a.index() != b.index() || a.valueless_by_exception()) {
        // Adding one puts std::variant_npos first.
        return a.index() + 1 <=> b.index() + 1;
    }
    return detail::with_index<sizeof...(Ts)>(a.index(), [&](auto i) -> Order {
        return detail::order_of(detail::VariantAccess::get<i>(a), detail::VariantAccess::get<i>(b));
    });
}

template <class... Ts>
inline constexpr bool immovable<Variant<Ts...>> = (immovable<std::remove_cv_t<Ts>> || ...);

template <class... Ts>
inline constexpr bool detail::is_sum_type<Variant<Ts...>> = true;

template <class... Ts>
struct detail::Parts<Variant<Ts...>> {
    static auto find(Variant<Ts...>& variant) { return variant.storage_.find_parts(); }

    /// A word that alternatives share is named after none of them.
    static const char* name(std::size_t index) {
        constexpr std::array homes{home_of<std::remove_cv_t<Ts>>()...};
        return homes[index] == Home::own_bytes ? NumberedParts::name(index) : nullptr;
    }
};

} // namespace tenure

template <class... Ts>
struct std::variant_size<tenure::Variant<Ts...>>
    : std::integral_constant<std::size_t, sizeof...(Ts)> {};

template <std::size_t I, class... Ts>
struct std::variant_alternative<I, tenure::Variant<Ts...>>
    : std::tuple_element<I, std::tuple<Ts...>> {};

template <tenure::detail::HashableValue... Ts>
struct std::hash<tenure::Variant<Ts...>> {
    std::size_t operator()(const tenure::Variant<Ts...>& variant) const {
        if (variant.valueless_by_exception()) {
            return 0;
        }
        const auto hash_of = [](const auto& value) { return tenure::detail::hash_of_value(value); };
        return tenure::visit(hash_of, variant) * 31 + variant.index();
    }
};
