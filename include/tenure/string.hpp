#pragma once

#include <tenure/detail/elements.hpp>

#include <compare>
#include <iosfwd>
#include <string_view>

namespace tenure {

class String;

namespace detail {

struct StringAccess;

/// Makes it a candidate for deduplication, if that is on.
TENURE_API String* note_new_string(String* string);

// memcmp may keep only the distance from one of its arguments to the other.

inline bool same_text(std::string_view a, std::string_view b) noexcept {
    const StackPin pin_a{a.data()};
    const StackPin pin_b{b.data()};
    return a == b;
}

inline std::strong_ordering compare_text(std::string_view a, std::string_view b) noexcept {
    const StackPin pin_a{a.data()};
    const StackPin pin_b{b.data()};
    return a.compare(b) <=> 0;
}

} // namespace detail

/// Managed text that never changes: any bytes, with a NUL after them. Any number of threads may
/// read one. As a member it is listed in Fields, and cannot be assigned; a Ref<String> can.
///
/// Strings compare by content, but pointers and Refs to them by identity: write `*a == *b`.
/// A view or a pointer to the bytes is valid for as long as it is on this thread's stack.
///
///     tenure::String* name = tenure::make_string("Ada");
///     if (*name == "Ada") std::cout << name->view();
class String {
public:
    using size_type = std::size_t;

    String() : String{std::string_view{}} {}
    explicit String(std::string_view text) : bytes_{copy_of(text)} {}

    /// The copy shares the bytes.
    String(const String&) noexcept = default;
    String& operator=(const String&) = delete; // a String is immutable: assign a Ref<String>

    [[nodiscard]] std::string_view view() const noexcept {
        const Array<char>* const bytes = bytes_;
        return {bytes->data(), bytes->size() - 1};
    }

    operator std::string_view() const noexcept { return view(); }

    [[nodiscard]] const char* c_str() const noexcept { return view().data(); }
    [[nodiscard]] size_type size() const noexcept { return view().size(); }
    [[nodiscard]] bool empty() const noexcept { return view().empty(); }

    char operator[](size_type index) const noexcept { return c_str()[index]; }

    /// Throws std::out_of_range.
    [[nodiscard]] char at(size_type index) const {
        const std::string_view text = view();
        if (index >= text.size()) {
            detail::throw_bad_index("a String", index, text.size());
        }
        return text[index];
    }

    friend bool operator==(const String& a, const String& b) noexcept { return a == b.view(); }
    friend bool operator==(const String& a, std::string_view b) noexcept {
        return detail::same_text(a.view(), b);
    }

    friend std::strong_ordering operator<=>(const String& a, const String& b) noexcept {
        return detail::compare_text(a.view(), b.view());
    }
    friend std::strong_ordering operator<=>(const String& a, std::string_view b) noexcept {
        return detail::compare_text(a.view(), b);
    }

    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                        const String& string) {
        const std::string_view text = string.view();
        const detail::StackPin pin{text.data()};
        return out << std::basic_string_view<char, Traits>{text.data(), text.size()};
    }

    /// How fmt formats it. For std::format, include <tenure/format.hpp>.
    template <std::same_as<String> Self>
    friend std::string_view format_as(const Self& string) noexcept {
        return string.view();
    }

private:
    friend struct detail::StringAccess;

    static Array<char>* copy_of(std::string_view text) {
        const detail::StackPin from{text.data()};
        Array<char>* const bytes = make_array<char>(text.size() + 1);
        const detail::StackPin to{bytes};
        text.copy(bytes->data(), text.size());
        return bytes;
    }

    // Another thread may replace it with an equal array, so each operation loads it once. That is
    // why a String has no begin() and end(), which could then point into different arrays.
    Ref<Array<char>> bytes_;

public:
    using Fields = tenure::Fields<String, &String::bytes_>;
};

/// Makes a String with a copy of `text`. Throws OutOfMemory.
inline String* make_string(std::string_view text) {
    return detail::note_new_string(make<String>(text));
}

/// The one String of this heap that stands for `text`, so that equal texts compare as pointers. The
/// table keeps nothing alive. Any thread may call it. Throws OutOfMemory.
[[nodiscard]] TENURE_API String* intern(std::string_view text);

/// The same, but `string` itself becomes that one if there is none. It is not a member.
[[nodiscard]] TENURE_API String* intern(String* string);

} // namespace tenure

/// The same as that of its view. A program's own full specialisation takes precedence.
template <std::same_as<tenure::String> String>
struct std::hash<String> {
    std::size_t operator()(const String& string) const noexcept {
        const std::string_view text = string.view();
        const tenure::detail::StackPin pin{text.data()};
        return std::hash<std::string_view>{}(text);
    }
};
