#include "lexer.hpp"

#include <algorithm>

namespace compiler {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

bool is_keyword(std::string_view word) {
    return word == "fn" || word == "let" || word == "if" || word == "else";
}

template <class Test>
std::size_t count_leading(std::string_view text, Test test) {
    return static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), test) -
                                    text.begin());
}

} // namespace

Token Lexer::next() {
    using Kind = Token::Kind;
    skip_blanks_and_comments();
    if (rest_.empty()) {
        return take(Kind::end, 0);
    }
    const char first = rest_.front();
    if (is_digit(first)) {
        return take(Kind::number, count_leading(rest_, is_digit));
    }
    if (is_letter(first)) {
        const auto length =
            count_leading(rest_, [](char c) { return is_letter(c) || is_digit(c); });
        return take(is_keyword(rest_.substr(0, length)) ? Kind::fixed : Kind::name, length);
    }
    if (first == '"') {
        const auto length =
            count_leading(rest_.substr(1), [](char c) { return c != '"' && c != '\n'; });
        if (!rest_.substr(length + 1).starts_with('"')) {
            throw Error{line_, "the string has no closing quote"};
        }
        return take(Kind::string, length + 2);
    }
    if (std::string_view{"(){},;=<+-*/%"}.find(first) == std::string_view::npos) {
        throw Error{line_, std::string{"stray character '"} + first + "'"};
    }
    return take(Kind::fixed, rest_.starts_with("==") ? 2 : 1);
}

void Lexer::skip_blanks_and_comments() {
    for (bool in_comment = false; !rest_.empty(); rest_.remove_prefix(1)) {
        const char c = rest_.front();
        if (c == '\n') {
            ++line_;
            in_comment = false;
        } else if (c == '#') {
            in_comment = true;
        } else if (!in_comment && c != ' ' && c != '\t' && c != '\r') {
            return;
        }
    }
}

Token Lexer::take(Token::Kind kind, std::size_t length) {
    const Token token{kind, rest_.substr(0, length), line_};
    rest_.remove_prefix(length);
    return token;
}

} // namespace compiler
