#pragma once

#include <tenure/detail/hashing.hpp>
#include <tenure/detail/object_start.hpp>
#include <tenure/detail/stack_pin.hpp>
#include <tenure/identity.hpp>
#include <tenure/string.hpp>

#include <cstring>
#include <functional>
#include <string>

// How maps and sets hash, compare and order their keys unless they are told otherwise.

namespace tenure::detail {

[[noreturn]] TENURE_SLOW void throw_null_key();

template <class S>
concept AnyString = std::is_same_v<const S, const String>;

/// An argument that stands for a Ref<S> key: a pointer or handle to a String, or just text.
template <AnyString S>
class TextKey {
public:
    template <std::convertible_to<std::string_view> Text>
    requires(!std::is_null_pointer_v<Text>) TextKey(const Text& text) : text_{text} {}

    template <PointsTo<const String> Source>
    TextKey(const Source& source) {
        const PointerOf<Source> pointer = detail::as_pointer(source);
        const String* const string = pointer;
        if (string == nullptr) {
            throw_null_key();
        }
        text_ = string->view();
        if constexpr (PointsTo<Source, S>) {
            string_ = pointer;
        }
    }

    [[nodiscard]] std::string_view text() const noexcept { return text_; }

    /// The key to store, which is made only now if the argument was text.
    [[nodiscard]] S* string() const { return string_ != nullptr ? string_ : make_string(text_); }

private:
    std::string_view text_;
    S* string_ = nullptr;
};

/// The number behind identity_hash(), read inline once the object has one. A map mixes it anyway.
TENURE_INLINE std::uint64_t identity_number(const void* object) noexcept {
    if (object == nullptr) {
        return 0;
    }
    const StackPin pin{object};
    const std::uint64_t header = word_before(object);
    // The subtraction wraps for 0, so one comparison rules out that and the key of a bias.
    if (is_header(header) && (header >> identity_shift) - 1 < first_bias_key - 1) [[likely]] {
        return header >> identity_shift;
    }
    static_cast<void>(identity_hash(checked_start(object, "a map's key")));
    return word_before(object) >> identity_shift;
}

/// A quick, weak hash of a text's length and its first and last eight bytes.
inline std::uint64_t hash_ends(std::string_view text) noexcept {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    if (text.size() >= sizeof first) {
        std::memcpy(&first, text.data(), sizeof first);
        std::memcpy(&last, text.data() + text.size() - sizeof last, sizeof last);
    } else {
        for (const char byte : text) {
            first = first << 8 | static_cast<unsigned char>(byte);
        }
    }
    return first + mix(last + text.size());
}

template <class K>
struct KeyHash {
    std::uint64_t operator()(const K& key) const {
        static_assert(std::is_default_constructible_v<std::hash<K>>,
                      "tenure: this key has no hash. Specialise std::hash for it, or name a hash "
                      "function object: HashMap<K, V, Hash> or HashSet<K, Hash>");
        return std::hash<K>{}(key);
    }
};

template <class T>
struct KeyHash<Ref<T>> {
    std::uint64_t operator()(const Ref<T>& key) const { return identity_number(key.get()); }
};

template <AnyString S>
struct KeyHash<Ref<S>> {
    std::uint64_t operator()(TextKey<S> key) const { return hash_bytes(key.text()); }
};

template <>
struct KeyHash<std::string> {
    std::uint64_t operator()(std::string_view key) const { return hash_bytes(key); }
};

template <class K>
struct KeyEqual {
    bool operator()(const K& a, const K& b) const { return a == b; }
};

template <AnyString S>
struct KeyEqual<Ref<S>> {
    bool operator()(const Ref<S>& stored, TextKey<S> key) const { return *stored == key.text(); }
};

template <>
struct KeyEqual<std::string> {
    bool operator()(const std::string& stored, std::string_view key) const {
        return same_text(stored, key);
    }
};

template <class K>
struct KeyLess {
    bool operator()(const K& a, const K& b) const {
        constexpr bool ordered = requires { a < b; };
        static_assert(ordered,
                      "tenure: this key has no order. Give it an operator< or <=>, or name "
                      "a comparison: Map<K, V, Compare> or Set<K, Compare>");
        if constexpr (ordered) {
            return std::less<K>{}(a, b);
        } else {
            return false;
        }
    }
};

template <AnyString S>
struct KeyLess<Ref<S>> {
    bool operator()(TextKey<S> a, TextKey<S> b) const {
        return std::is_lt(compare_text(a.text(), b.text()));
    }
};

} // namespace tenure::detail
