#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace compiler {

/// A mistake in the source, found while compiling or running it.
class Error : public std::runtime_error {
public:
    Error(int line, const std::string& message)
        : std::runtime_error{"line " + std::to_string(line) + ": " + message} {}
};

struct Token {
    enum class Kind { name, number, string, fixed, end };

    Kind kind;
    std::string_view text; ///< as in the source, so a string has its quotes
    int line;
};

class Lexer {
public:
    explicit Lexer(std::string_view source) : rest_{source} {}

    Token next();

private:
    void skip_blanks_and_comments();
    Token take(Token::Kind kind, std::size_t length);

    std::string_view rest_;
    int line_ = 1;
};

} // namespace compiler
