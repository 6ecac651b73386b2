#include "value.hpp"

#include "lexer.hpp"

namespace compiler {
namespace {

Value operate_on_integers(char operation, Integer left, Integer right, int line) {
    Integer result = 0;
    bool overflows = false;
    switch (operation) {
    case '=':
        return left == right;
    case '<':
        return left < right;
    case '+':
        overflows = __builtin_add_overflow(left, right, &result);
        break;
    case '-':
        overflows = __builtin_sub_overflow(left, right, &result);
        break;
    case '*':
        overflows = __builtin_mul_overflow(left, right, &result);
        break;
    default:
        if (right == 0) {
            throw Error{line, "division by zero"};
        }
        overflows = left == INT64_MIN && right == -1;
        if (!overflows) {
            result = operation == '/' ? left / right : left % right;
        }
    }
    if (overflows) {
        throw Error{line, "the result does not fit in 64 bits"};
    }
    return result;
}

struct Printer {
    std::string operator()(Integer number) const { return std::to_string(number); }
    std::string operator()(bool truth) const { return truth ? "true" : "false"; }
    std::string operator()(const std::string& text) const { return text; }
    std::string operator()(const Ref<Closure>&) const { return "a function"; }
};

} // namespace

Value operate(char operation, const Value& left, const Value& right, int line) {
    const auto* left_number = mem::get_if<Integer>(&left);
    const auto* right_number = mem::get_if<Integer>(&right);
    if (left_number != nullptr && right_number != nullptr) {
        return operate_on_integers(operation, *left_number, *right_number, line);
    }
    if (operation == '=') {
        return left == right;
    }
    if (const auto* text = mem::get_if<std::string>(&left); text != nullptr && operation == '+') {
        return *text + text_of(right);
    }
    throw Error{line, std::string{"'"} + operation + "' needs numbers, not " + text_of(left) +
                          " and " + text_of(right)};
}

std::string text_of(const Value& value) { return mem::visit(Printer{}, value); }

} // namespace compiler
