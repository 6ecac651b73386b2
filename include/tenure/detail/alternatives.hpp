#pragma once

#include <tenure/detail/sum_storage.hpp>

#include <variant>

// Choosing and reaching the alternatives of a Variant.

namespace tenure {

template <class... Ts>
class Variant;

namespace detail {

template <class T, class... Ts>
constexpr std::size_t index_of_type() {
    static_assert((std::is_same_v<T, Ts> + ...) == 1,
                  "tenure: this type is not exactly one of the Variant's alternatives. Name one as "
                  "it is written there (a Ref<T>, not a T*), or use its index");
    std::size_t index = 0;
    static_cast<void>(((std::is_same_v<T, Ts> || (++index, false)) || ...));
    return index % sizeof...(Ts);
}

template <class T, class V>
inline constexpr std::size_t index_in = 0;
template <class T, class... Ts>
inline constexpr std::size_t index_in<T, Variant<Ts...>> = index_of_type<T, Ts...>();

/// As in std::variant, a value chooses by overload resolution, among those that it would not narrow
/// to.
template <std::size_t I, class T>
struct Candidate {
    template <class Source>
    requires requires { std::type_identity_t<T[]>{std::declval<Source>()}; }
    static std::integral_constant<std::size_t, I> choose(T);
};

template <class Indices, class... Ts>
struct Candidates;
template <std::size_t... I, class... Ts>
struct Candidates<std::index_sequence<I...>, Ts...> : Candidate<I, Ts>... {
    using Candidate<I, Ts>::choose...;
};

template <class Source, class... Ts>
using Choice = decltype(Candidates<std::index_sequence_for<Ts...>, Ts...>::template choose<Source>(
    std::declval<Source>()));

template <class T>
concept HasEquality = requires(const T& a, const T& b) {
    a == b;
};

template <class... Ts>
const Variant<Ts...>& as_variant(const Variant<Ts...>& variant);

/// A Variant, or a class derived from one.
template <class V>
using VariantIn = std::remove_cvref_t<decltype(detail::as_variant(std::declval<V>()))>;

struct VariantAccess {
    /// Alternative `I`, with the constness and value category of `variant`.
    template <std::size_t I, class V>
    static decltype(auto) get(V&& variant) noexcept {
        using Base = std::conditional_t<std::is_const_v<std::remove_reference_t<V>>,
                                        const VariantIn<V>, VariantIn<V>>;
        auto& value = static_cast<Base&>(variant).storage_.template get<I>();
        if constexpr (std::is_lvalue_reference_v<V>) {
            return value;
        } else {
            return std::move(value);
        }
    }

    template <class V>
    static std::size_t index(const V& variant) noexcept {
        return static_cast<const VariantIn<V>&>(variant).index();
    }
};

template <class Visitor>
decltype(auto) visit_each(Visitor&& visitor) {
    return std::forward<Visitor>(visitor)();
}

/// Binds the first Variant's value to the visitor, and goes on with the rest.
template <class Visitor, class First, class... Rest>
decltype(auto) visit_each(Visitor&& visitor, First&& first, Rest&&... rest) {
    const std::size_t index = VariantAccess::index(first);
    if (index == std::variant_npos) {
        throw std::bad_variant_access{};
    }
    return with_index<std::variant_size_v<VariantIn<First>>>(index, [&](auto i) -> decltype(auto) {
        const auto bound = [&]<class... Values>(Values&&... values) -> decltype(auto) {
            return std::forward<Visitor>(visitor)(
                VariantAccess::get<decltype(i)::value>(std::forward<First>(first)),
                std::forward<Values>(values)...);
        };
        return detail::visit_each(bound, std::forward<Rest>(rest)...);
    });
}

} // namespace detail
} // namespace tenure
