#pragma once

#include <tenure/string.hpp>

#include <iterator>
#include <string>

namespace tenure {
namespace detail {

[[noreturn]] TENURE_SLOW void throw_null_text();

/// A character, anything that converts to a string_view, or a pointer or handle to a String.
template <class T>
concept TextPart = std::is_same_v<T, char> || PointsTo<T, const String> ||
    std::is_convertible_v<const T&, std::string_view>;

template <TextPart Part>
void append_text(std::string& text, const Part& part) {
    if constexpr (std::is_same_v<Part, char>) {
        text += part;
    } else if constexpr (PointsTo<Part, const String>) {
        const String* const string = detail::as_pointer(part);
        if (string == nullptr) {
            throw_null_text();
        }
        detail::append_text(text, *string);
    } else {
        if constexpr (std::is_pointer_v<Part>) {
            if (part == nullptr) {
                throw_null_text();
            }
        }
        const std::string_view view = part;
        const StackPin pin{view.data()};
        text += view;
    }
}

} // namespace detail

/// Makes one String of its arguments: characters, any text, and pointers or handles to Strings.
/// Throws OutOfMemory, or std::invalid_argument if one is null.
///
///     tenure::String* greeting = tenure::concat("Hello, ", name, '!');
template <detail::TextPart... Parts>
[[nodiscard]] String* concat(const Parts&... parts) {
    std::string text;
    (detail::append_text(text, parts), ...);
    return make_string(text);
}

/// The same for the elements of a range, with `separator` between them.
///
///     tenure::String* line = tenure::join(names, ", ");
template <std::ranges::input_range Range, detail::TextPart Separator = std::string_view>
requires detail::TextPart<std::ranges::range_value_t<Range>>
[[nodiscard]] String* join(Range&& parts, const Separator& separator = {}) {
    std::string text;
    bool is_first = true;
    for (const auto& part : parts) {
        if (!std::exchange(is_first, false)) {
            detail::append_text(text, separator);
        }
        detail::append_text(text, part);
    }
    return make_string(text);
}

} // namespace tenure
