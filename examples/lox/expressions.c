/* Compiles expressions, by precedence climbing. */

#include <stdlib.h>

#include "compiler.h"

/* From the loosest binding to the tightest. */
typedef enum Level {
    LEVEL_NONE,
    LEVEL_ASSIGNMENT,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_EQUALITY,
    LEVEL_ORDER,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_UNARY,
    LEVEL_POSTFIX
} Level;

typedef struct Infix {
    Level level;
    Op op;
    bool is_negated; /* so, as in clox, NaN is both at most and at least any number */
} Infix;

static const Infix infixes[TOKEN_WHILE + 1] = {
    [TOKEN_OR] = {.level = LEVEL_OR},
    [TOKEN_AND] = {.level = LEVEL_AND},
    [TOKEN_EQUAL] = {LEVEL_EQUALITY, OP_EQUAL, false},
    [TOKEN_NOT_EQUAL] = {LEVEL_EQUALITY, OP_EQUAL, true},
    ['<'] = {LEVEL_ORDER, OP_LESS, false},
    ['>'] = {LEVEL_ORDER, OP_GREATER, false},
    [TOKEN_AT_MOST] = {LEVEL_ORDER, OP_GREATER, true},
    [TOKEN_AT_LEAST] = {LEVEL_ORDER, OP_LESS, true},
    ['+'] = {LEVEL_SUM, OP_ADD, false},
    ['-'] = {LEVEL_SUM, OP_SUBTRACT, false},
    ['*'] = {LEVEL_PRODUCT, OP_MULTIPLY, false},
    ['/'] = {LEVEL_PRODUCT, OP_DIVIDE, false},
    ['('] = {.level = LEVEL_POSTFIX},
    ['.'] = {.level = LEVEL_POSTFIX},
};

static void expression_at(Compiler* compiler, Level level);

static int rest_of_arguments(Compiler* compiler) {
    Parser* parser = compiler->parser;
    int count = 0;
    if (parser->next.kind != ')') {
        do {
            expression(compiler);
            if (count++ == MAX_ARGUMENTS) {
                error_at_last(parser, "Can't have more than 255 arguments.");
            }
        } while (accept(parser, ','));
    }
    expect(parser, ')', "Expect ')' after arguments.");
    return count;
}

static void emit_argument_count(Compiler* compiler, int count) {
    emit_byte(compiler, count);
    change_height(compiler, -count);
}

static void variable(Compiler* compiler, bool may_assign) {
    const Variable target = resolve(compiler, compiler->parser->last.text);
    if (may_assign && accept(compiler->parser, '=')) {
        expression(compiler);
        emit_with(compiler, target.set, target.operand);
    } else {
        emit_with(compiler, target.get, target.operand);
    }
}

static void property(Compiler* compiler, bool may_assign) {
    Parser* parser = compiler->parser;
    expect(parser, TOKEN_NAME, "Expect property name after '.'.");
    const int name = add_string(compiler, parser->last.text);
    if (may_assign && accept(parser, '=')) {
        expression(compiler);
        emit_with(compiler, OP_SET_PROPERTY, name);
    } else if (accept(parser, '(')) {
        const int count = rest_of_arguments(compiler);
        emit_with(compiler, OP_INVOKE, name);
        emit_argument_count(compiler, count);
    } else {
        emit_with(compiler, OP_GET_PROPERTY, name);
    }
}

static void super_method(Compiler* compiler) {
    Parser* parser = compiler->parser;
    if (compiler->context == OUTSIDE_CLASS) {
        error_at_last(parser, "Can't use 'super' outside of a class.");
    } else if (compiler->context == IN_BASE_CLASS) {
        error_at_last(parser, "Can't use 'super' in a class with no superclass.");
    }
    expect(parser, '.', "Expect '.' after 'super'.");
    expect(parser, TOKEN_NAME, "Expect superclass method name.");
    const int name = add_string(compiler, parser->last.text);
    emit_get(compiler, text_from("this"));
    if (accept(parser, '(')) {
        const int count = rest_of_arguments(compiler);
        emit_get(compiler, text_from("super"));
        emit_with(compiler, OP_INVOKE_SUPER, name);
        emit_argument_count(compiler, count);
    } else {
        emit_get(compiler, text_from("super"));
        emit_with(compiler, OP_GET_SUPER, name);
    }
}

/* Returns false if no expression starts with the token just read. */
static bool prefix(Compiler* compiler, bool may_assign) {
    const Token token = compiler->parser->last;
    switch (token.kind) {
    case TOKEN_NIL:
        emit(compiler, OP_NIL);
        return true;
    case TOKEN_TRUE:
    case TOKEN_FALSE:
        emit(compiler, token.kind == TOKEN_TRUE ? OP_TRUE : OP_FALSE);
        return true;
    case TOKEN_NUMBER:
        emit_with(compiler, OP_CONSTANT,
                  add_constant(compiler, from_number(strtod(token.text.start, NULL))));
        return true;
    case TOKEN_STRING:
        emit_with(compiler, OP_CONSTANT,
                  add_string(compiler, (Text){token.text.start + 1, token.text.length - 2}));
        return true;
    case TOKEN_NAME:
        variable(compiler, may_assign);
        return true;
    case TOKEN_THIS:
        if (compiler->context == OUTSIDE_CLASS) {
            error_at_last(compiler->parser, "Can't use 'this' outside of a class.");
        } else {
            emit_get(compiler, token.text);
        }
        return true;
    case TOKEN_SUPER:
        super_method(compiler);
        return true;
    case '(':
        expression(compiler);
        expect(compiler->parser, ')', "Expect ')' after expression.");
        return true;
    case '-':
    case '!':
        expression_at(compiler, LEVEL_UNARY);
        emit(compiler, token.kind == '-' ? OP_NEGATE : OP_NOT);
        return true;
    default:
        return false;
    }
}

static void short_circuit(Compiler* compiler, Level level) {
    Jump skip = emit_jump(compiler, OP_JUMP_IF_FALSE);
    if (level == LEVEL_OR) {
        const Jump if_false = skip;
        skip = emit_jump(compiler, OP_JUMP);
        land(compiler, if_false);
    }
    emit(compiler, OP_POP);
    expression_at(compiler, level);
    land(compiler, skip);
}

static void infix(Compiler* compiler, bool may_assign) {
    const TokenKind kind = compiler->parser->last.kind;
    const Infix row = infixes[kind];
    if (kind == '(') {
        const int count = rest_of_arguments(compiler);
        emit(compiler, OP_CALL);
        emit_argument_count(compiler, count);
    } else if (kind == '.') {
        property(compiler, may_assign);
    } else if (kind == TOKEN_AND || kind == TOKEN_OR) {
        short_circuit(compiler, row.level);
    } else {
        expression_at(compiler, row.level + 1);
        emit(compiler, row.op);
        if (row.is_negated) {
            emit(compiler, OP_NOT);
        }
    }
}

/* Stops at an operator that binds more loosely than `level`. */
static void expression_at(Compiler* compiler, Level level) {
    Parser* parser = compiler->parser;
    const bool may_assign = level == LEVEL_ASSIGNMENT;
    nest(parser, 1);
    advance(parser);
    if (prefix(compiler, may_assign)) {
        while (infixes[parser->next.kind].level >= level) {
            advance(parser);
            infix(compiler, may_assign);
        }
        if (may_assign && accept(parser, '=')) {
            error_at_last(parser, "Invalid assignment target.");
        }
    } else {
        error_at_last(parser, "Expect expression.");
    }
    nest(parser, -1);
}

void expression(Compiler* compiler) { expression_at(compiler, LEVEL_ASSIGNMENT); }
