#pragma once

#include <tenure/detail/hashing.hpp>
#include <tenure/detail/object_start.hpp>
#include <tenure/detail/stack_pin.hpp>
#include <tenure/identity.hpp>
#include <tenure/string.hpp>

#include <functional>

// How a HashMap hashes and compares its keys unless it is told otherwise.

namespace tenure::detail {

[[noreturn]] TENURE_SLOW void throw_null_key();
[[noreturn]] TENURE_SLOW void throw_missing_key();
[[noreturn]] TENURE_SLOW void throw_missing_key(std::string_view key);
[[noreturn]] TENURE_SLOW void throw_missing_number(const char* sign, std::uint64_t magnitude);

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
    if (is_header(header) && header >> identity_shift != 0) [[likely]] {
        return header >> identity_shift;
    }
    static_cast<void>(identity_hash(checked_start(object, "a map's key")));
    return word_before(object) >> identity_shift;
}

template <class K>
struct KeyHash {
    std::uint64_t operator()(const K& key) const {
        static_assert(std::is_default_constructible_v<std::hash<K>>,
                      "tenure: this key has no hash. Specialise std::hash for it, or name a hash "
                      "function object: HashMap<K, V, Hash>");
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

template <class K>
struct KeyEqual {
    bool operator()(const K& a, const K& b) const { return a == b; }
};

template <AnyString S>
struct KeyEqual<Ref<S>> {
    bool operator()(const Ref<S>& stored, TextKey<S> key) const { return *stored == key.text(); }
};

/// What a map's functions take as a key, and what they do with it besides a search.
template <class K, class Hash, class Equal>
struct KeyArgument {
    using Type = const K&;

    static K to_store(const K& key) { return key; }

    [[noreturn]] static void report_missing([[maybe_unused]] const K& key) {
        if constexpr (std::is_integral_v<K>) {
            const auto bits = static_cast<std::uint64_t>(key);
            const bool negative = std::is_signed_v<K> && static_cast<std::int64_t>(bits) < 0;
            throw_missing_number(negative ? "-" : "", negative ? -bits : bits);
        } else {
            throw_missing_key();
        }
    }
};

template <AnyString S>
struct KeyArgument<Ref<S>, KeyHash<Ref<S>>, KeyEqual<Ref<S>>> {
    using Type = TextKey<S>;

    static Ref<S> to_store(TextKey<S> key) { return key.string(); }
    [[noreturn]] static void report_missing(TextKey<S> key) { throw_missing_key(key.text()); }
};

} // namespace tenure::detail
