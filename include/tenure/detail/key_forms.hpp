#pragma once

#include <tenure/detail/map_keys.hpp>

// The forms in which the members of a map or a set take a key.

namespace tenure::detail {

[[noreturn]] TENURE_SLOW void throw_missing_key();
[[noreturn]] TENURE_SLOW void throw_missing_key(std::string_view key);
[[noreturn]] TENURE_SLOW void throw_missing_number(const char* sign, std::uint64_t magnitude);

template <class K>
inline constexpr bool is_ref = false;
template <class T>
inline constexpr bool is_ref<Ref<T>> = true;

template <class K>
inline constexpr bool is_text = std::is_same_v<K, std::string> || std::is_same_v<K, Ref<String>> ||
                                std::is_same_v<K, Ref<const String>>;

template <class Function>
concept Transparent = requires {
    typename Function::is_transparent;
};

template <class Given, class K>
concept PointsToTargetOf = is_ref<K> && PointsTo<Given, const typename K::element_type>;

/// Unlike std::conditional_t, it leaves `Given` deducible where it is chosen.
template <bool Deduced>
struct Parameter {
    template <class Given, class K>
    using Type = Given;
};

template <>
struct Parameter<false> {
    template <class Given, class K>
    using Type = K;
};

/// `ByText` says that keys stand for their text, and `AnyForm` that the container's function
/// objects take other types than `K`.
template <class K, bool ByText, bool AnyForm>
struct KeyForms {
    static constexpr bool by_text = ByText;

    /// The parameter of a member that looks a key up, in a template whose `Given` defaults to `K`.
    template <class Given>
    using Sought = typename Parameter<ByText || AnyForm || is_ref<K>>::template Type<Given, K>;

    /// The same for one that may add the key.
    template <class Given>
    using Added = typename Parameter<ByText>::template Type<Given, K>;

    /// The function objects are given it as it is, and it is no key.
    template <class Given>
    static constexpr bool is_foreign =
        AnyForm && !ByText && !std::is_same_v<Given, K> && !PointsToTargetOf<Given, K>;

    /// What to search for. It copies no text.
    template <class Given>
    TENURE_INLINE static decltype(auto) probe(const Given& key) {
        if constexpr (ByText && is_ref<K>) {
            return text_key(key).text();
        } else if constexpr (ByText && std::is_convertible_v<const Given&, std::string_view>) {
            return std::string_view{key};
        } else if constexpr (std::is_same_v<Given, K> || is_foreign<Given>) {
            return (key);
        } else if constexpr (PointsToTargetOf<Given, K>) {
            using Target = typename K::element_type;
            const auto* const target = converted_in_place<const Target>(as_pointer(key), "a Ref");
            return K{const_cast<Target*>(target)};
        } else {
            return converted(key);
        }
    }

    template <class Given>
    static K to_store(Given&& key) {
        if constexpr (ByText && is_ref<K>) {
            return text_key(key).string();
        } else if constexpr (ByText && std::is_convertible_v<Given, std::string_view> &&
                             !std::is_same_v<std::remove_cvref_t<Given>, K>) {
            const std::string_view text = key;
            const StackPin pin{text.data()};
            return K(text);
        } else {
            return K(std::forward<Given>(key));
        }
    }

    template <class Probe>
    [[noreturn]] static void report_missing([[maybe_unused]] const Probe& key) {
        if constexpr (ByText) {
            throw_missing_key(key);
        } else if constexpr (std::is_integral_v<Probe>) {
            const auto bits = static_cast<std::uint64_t>(key);
            const bool negative = std::is_signed_v<Probe> && static_cast<std::int64_t>(bits) < 0;
            throw_missing_number(negative ? "-" : "", negative ? -bits : bits);
        } else {
            throw_missing_key();
        }
    }

private:
    template <class Given>
    static auto text_key(const Given& key) {
        return TextKey<typename K::element_type>(key);
    }

    template <class Given>
    static K converted(const Given& key) {
        return key;
    }
};

template <class K, class Hash, class Equal>
using HashedKeys =
    KeyForms<K,
             is_text<K> && std::is_same_v<Hash, KeyHash<K>> && std::is_same_v<Equal, KeyEqual<K>>,
             Transparent<Hash> && Transparent<Equal> && !std::is_scalar_v<K>>;

template <class Compare, class K>
inline constexpr bool is_ascending =
    std::is_same_v<Compare, KeyLess<K>> || std::is_same_v<Compare, std::less<K>> ||
    std::is_same_v<Compare, std::less<>>;

template <class K, class Compare>
using OrderedKeys = KeyForms<K, is_text<K> && is_ascending<Compare, K>, Transparent<Compare>>;

} // namespace tenure::detail
