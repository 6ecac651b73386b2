#include "lexer.hpp"
#include "tree.hpp"

#include <charconv>

// program    = { "fn" name function }
// function   = "(" [ name { "," name } ] ")" block
// block      = "{" body "}"
// body       = "let" name "=" expression ";" body | expression
// expression = operand { ("==" | "<" | "+" | "-" | "*" | "/" | "%") operand }
// operand    = primary { "(" [ expression { "," expression } ] ")" }
// primary    = number | string | name | "(" expression ")" | "fn" function
//            | "if" expression block "else" block

namespace compiler {
namespace {

/// 0 for a token that is no operator.
int precedence_of(const Token& token) {
    const std::string_view text = token.text;
    if (text == "==" || text == "<") {
        return 1;
    }
    if (text == "+" || text == "-") {
        return 2;
    }
    return text == "*" || text == "/" || text == "%" ? 3 : 0;
}

class Parser {
public:
    explicit Parser(std::string_view source) : lexer_{source}, token_{lexer_.next()} {}

    Program program() {
        Program definitions;
        while (token_.kind != Token::Kind::end) {
            expect("fn");
            auto definition = named<Definition>();
            definition->function = function();
            definitions.push_back(std::move(definition));
        }
        return definitions;
    }

private:
    /// The passes recurse, so the size of one function is limited to keep them within the stack.
    static constexpr int most_tokens_in_function = 2000;

    Ptr<Lambda> function() {
        auto lambda = node<Lambda>();
        expect("(");
        list([&] { lambda->parameters.push_back(named<Variable>()); });
        lambda->body = block();
        return lambda;
    }

    Ptr<Expression> block() {
        expect("{");
        ++open_blocks_;
        auto result = body();
        if (--open_blocks_ == 0) {
            tokens_in_function_ = 0;
        }
        expect("}");
        return result;
    }

    Ptr<Expression> body() {
        if (!accept("let")) {
            return expression();
        }
        auto let = node<Let>();
        let->variable = named<Variable>();
        expect("=");
        let->variable->initial = expression();
        expect(";");
        let->body = body();
        return let;
    }

    Ptr<Expression> expression(int weaker = 0) {
        auto left = operand();
        for (int precedence = 0; (precedence = precedence_of(token_)) > weaker;) {
            auto binary = node<Binary>();
            binary->operation = advance().front();
            binary->left = std::move(left);
            binary->right = expression(precedence);
            left = std::move(binary);
        }
        return left;
    }

    Ptr<Expression> operand() {
        auto result = primary();
        while (accept("(")) {
            auto call = node<Call>();
            call->callee = std::move(result);
            list([&] { call->arguments.push_back(expression()); });
            result = std::move(call);
        }
        return result;
    }

    Ptr<Expression> primary() {
        if (token_.kind == Token::Kind::name) {
            return named<Name>();
        }
        if (token_.kind == Token::Kind::number) {
            return node<Literal>(number());
        }
        if (token_.kind == Token::Kind::string) {
            const std::string_view quoted = advance();
            return node<Literal>(std::string{quoted.substr(1, quoted.size() - 2)});
        }
        if (accept("fn")) {
            return function();
        }
        if (accept("if")) {
            auto choice = node<If>();
            choice->condition = expression();
            choice->then = block();
            expect("else");
            choice->otherwise = block();
            return choice;
        }
        if (!accept("(")) {
            fail_for_want_of("an expression");
        }
        auto inner = expression();
        expect(")");
        return inner;
    }

    Integer number() {
        const std::string_view digits = token_.text;
        Integer value = 0;
        if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec !=
            std::errc{}) {
            fail_for_want_of("a number that fits in 64 bits");
        }
        advance();
        return value;
    }

    /// Items between commas, up to a closing parenthesis.
    template <class ParseItem>
    void list(ParseItem parse_item) {
        if (!accept(")")) {
            do {
                parse_item();
            } while (accept(","));
            expect(")");
        }
    }

    template <class T, class... Args>
    Ptr<T> node(Args&&... args) {
        auto made = mem::make<T>(std::forward<Args>(args)...);
        made->line = token_.line;
        return made;
    }

    template <class T>
    Ptr<T> named() {
        if (token_.kind != Token::Kind::name) {
            fail_for_want_of("a name");
        }
        auto made = node<T>();
        made->spelling = advance();
        return made;
    }

    std::string_view advance() {
        if (++tokens_in_function_ > most_tokens_in_function) {
            throw Error{token_.line, "the function is too long: split it"};
        }
        return std::exchange(token_, lexer_.next()).text;
    }

    bool accept(std::string_view text) {
        const bool found = token_.text == text;
        if (found) {
            advance();
        }
        return found;
    }

    void expect(std::string_view text) {
        if (!accept(text)) {
            fail_for_want_of(std::string{"'"}.append(text) + "'");
        }
    }

    [[noreturn]] void fail_for_want_of(const std::string& wanted) const {
        const std::string found{token_.text};
        throw Error{token_.line, "expected " + wanted + ", but found " +
                                     (found.empty() ? "the end" : "'" + found + "'")};
    }

    Lexer lexer_;
    Token token_;
    int open_blocks_ = 0;
    int tokens_in_function_ = 0;
};

} // namespace

Program parse(std::string_view source) { return Parser{source}.program(); }

} // namespace compiler
