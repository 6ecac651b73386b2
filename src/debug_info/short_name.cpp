#include "debug_info/short_name.hpp"

#include <algorithm>

namespace tenure::detail {
namespace {

constexpr std::string_view identifier_characters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

bool starts_with_word(std::string_view text, std::string_view word) {
    return text.substr(0, text.find_first_not_of(identifier_characters)) == word;
}

/// Of the bracket at the front, up to its partner. Between parentheses, "<" may be an operator.
std::size_t bracket_length(std::string_view text) {
    int round = 0;
    int angle = 0;
    for (std::size_t index = 0; index < text.size(); ++index) {
        const char c = text[index];
        round += c == '(' || c == '[' ? 1 : (c == ')' || c == ']' ? -1 : 0);
        angle += round != 0 ? 0 : (c == '<' ? 1 : (c == '>' ? -1 : 0));
        if (round == 0 && angle == 0) {
            return index + 1;
        }
    }
    return text.size();
}

/// Of "operator()", "operator<<", "operator new" or "operator bool".
std::size_t operator_length(std::string_view text) {
    constexpr std::size_t keyword = std::string_view{"operator"}.size();
    const std::string_view symbol = text.substr(keyword);
    if (symbol.starts_with("()") || symbol.starts_with("[]")) {
        return keyword + 2;
    }
    return symbol.starts_with(' ') ? text.find_first_of("(<")
                                   : text.find_first_not_of("+-*/%^&|~!=<>,", keyword);
}

/// Of the piece of a name at the front, which is kept as it is.
std::size_t piece_length(std::string_view text) {
    for (const std::string_view phrase :
         {"(anonymous namespace)", "{unnamed type", "{default arg"}) {
        if (text.starts_with(phrase)) {
            return phrase.size();
        }
    }
    if (starts_with_word(text, "operator")) {
        return operator_length(text);
    }
    return std::string_view{"<([ "}.find(text[0]) != std::string_view::npos
               ? 0
               : std::max<std::size_t>(text.find_first_not_of(identifier_characters), 1);
}

/// Of what follows a space and belongs to the name before it, or 0.
std::size_t qualifier_length(std::string_view text) {
    for (const std::string_view word : {"const", "volatile"}) {
        if (starts_with_word(text, word)) {
            return word.size();
        }
    }
    return text.starts_with('[') || text.starts_with('<') ? bracket_length(text)
                                                          : text.find_first_not_of('&');
}

} // namespace

std::string short_name(std::string_view demangled) {
    std::string name;
    for (std::string_view rest = demangled; !rest.empty();) {
        std::size_t length = piece_length(rest);
        if (length != 0) {
            name += rest.substr(0, length);
        } else if (!rest.starts_with(' ')) {
            length = bracket_length(rest);
        } else {
            rest.remove_prefix(1);
            length = qualifier_length(rest);
            if (length == 0) {
                name.clear(); // that was the result's type
            }
        }
        rest.remove_prefix(std::min(length, rest.size()));
    }
    return name.empty() ? std::string{demangled} : name;
}

} // namespace tenure::detail
