#pragma once

#include <tenure/string.hpp>

// Lets std::format take a String, where the C++ library has <format>. That header is slow to
// compile, so <tenure/tenure.hpp> does not include this one. fmt needs no header.

#if __has_include(<format>)
#include <format>
#endif

// Some versions of libc++ have std::format without announcing it.
#if defined(__cpp_lib_format) ||                                                                   \
    (defined(_LIBCPP_FORMAT) && !defined(_LIBCPP_HAS_NO_INCOMPLETE_FORMAT))

template <>
struct std::formatter<tenure::String> : std::formatter<std::string_view> {
    auto format(const tenure::String& string, auto& context) const {
        const std::string_view text = string.view();
        const tenure::detail::StackPin pin{text.data()};
        return std::formatter<std::string_view>::format(text, context);
    }
};

#endif
