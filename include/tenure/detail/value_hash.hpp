#pragma once

#include <tenure/identity.hpp>
#include <tenure/ref.hpp>

#include <optional> // for std::hash, which it declares more cheaply than <functional>

// Hashes the value of an Optional or a Variant, in agreement with its `==`.

namespace tenure::detail {

template <class T>
requires std::is_default_constructible_v<std::hash<T>> std::size_t hash_of_value(const T& value) {
    return std::hash<T>{}(value);
}

template <class T>
std::size_t hash_of_value(const Ref<T>& value) {
    return identity_hash(value.get());
}

template <class T>
concept HashableValue = requires(const T& value) {
    detail::hash_of_value(value);
};

} // namespace tenure::detail
