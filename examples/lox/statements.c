/* Compiles the statements that declare nothing. */

#include "compiler.h"

static void expression_statement(Compiler* compiler) {
    expression(compiler);
    expect(compiler->parser, ';', "Expect ';' after expression.");
    emit(compiler, OP_POP);
}

static void print_statement(Compiler* compiler) {
    expression(compiler);
    expect(compiler->parser, ';', "Expect ';' after value.");
    emit(compiler, OP_PRINT);
}

static void return_statement(Compiler* compiler) {
    Parser* parser = compiler->parser;
    if (compiler->role == ROLE_SCRIPT) {
        error_at_last(parser, "Can't return from top-level code.");
    }
    if (accept(parser, ';')) {
        emit_default_return(compiler);
        return;
    }
    if (compiler->role == ROLE_INITIALIZER) {
        error_at_last(parser, "Can't return a value from an initializer.");
    }
    expression(compiler);
    expect(parser, ';', "Expect ';' after return value.");
    emit(compiler, OP_RETURN);
}

/* Give the result to begin_false_branch(). Each branch pops the condition for itself. */
static Jump condition(Compiler* compiler, TokenKind closer, const char* if_unclosed) {
    expression(compiler);
    expect(compiler->parser, closer, if_unclosed);
    const Jump if_false = emit_jump(compiler, OP_JUMP_IF_FALSE);
    emit(compiler, OP_POP);
    return if_false;
}

static void begin_false_branch(Compiler* compiler, Jump if_false) {
    land(compiler, if_false);
    emit(compiler, OP_POP);
}

static void if_statement(Compiler* compiler) {
    expect(compiler->parser, '(', "Expect '(' after 'if'.");
    const Jump if_false = condition(compiler, ')', "Expect ')' after condition.");
    statement(compiler);
    const Jump to_end = emit_jump(compiler, OP_JUMP);
    begin_false_branch(compiler, if_false);
    if (accept(compiler->parser, TOKEN_ELSE)) {
        statement(compiler);
    }
    land(compiler, to_end);
}

static void while_statement(Compiler* compiler) {
    const size_t start = compiler->code_length;
    expect(compiler->parser, '(', "Expect '(' after 'while'.");
    const Jump if_false = condition(compiler, ')', "Expect ')' after condition.");
    statement(compiler);
    emit_jump_back(compiler, start);
    begin_false_branch(compiler, if_false);
}

/* The step is compiled before the body but runs after it. Returns where the body goes on to. */
static size_t for_step(Compiler* compiler, size_t test) {
    if (accept(compiler->parser, ')')) {
        return test;
    }
    const Jump to_body = emit_jump(compiler, OP_JUMP);
    expression(compiler);
    emit(compiler, OP_POP);
    expect(compiler->parser, ')', "Expect ')' after for clauses.");
    emit_jump_back(compiler, test);
    land(compiler, to_body);
    return to_body.end;
}

static void for_statement(Compiler* compiler) {
    Parser* parser = compiler->parser;
    begin_scope(compiler);
    expect(parser, '(', "Expect '(' after 'for'.");
    if (accept(parser, TOKEN_VAR)) {
        var_declaration(compiler);
    } else if (!accept(parser, ';')) {
        expression_statement(compiler);
    }

    const size_t test = compiler->code_length;
    const bool has_condition = !accept(parser, ';');
    Jump if_false = {0, 0};
    if (has_condition) {
        if_false = condition(compiler, ';', "Expect ';' after loop condition.");
    }
    const size_t after_body = for_step(compiler, test);
    statement(compiler);
    emit_jump_back(compiler, after_body);
    if (has_condition) {
        begin_false_branch(compiler, if_false);
    }
    end_scope(compiler);
}

void rest_of_block(Compiler* compiler) {
    Parser* parser = compiler->parser;
    while (parser->next.kind != '}' && parser->next.kind != TOKEN_END) {
        declaration(compiler);
    }
    expect(parser, '}', "Expect '}' after block.");
}

void statement(Compiler* compiler) {
    Parser* parser = compiler->parser;
    nest(parser, 1);
    if (accept(parser, TOKEN_PRINT)) {
        print_statement(compiler);
    } else if (accept(parser, TOKEN_RETURN)) {
        return_statement(compiler);
    } else if (accept(parser, TOKEN_IF)) {
        if_statement(compiler);
    } else if (accept(parser, TOKEN_WHILE)) {
        while_statement(compiler);
    } else if (accept(parser, TOKEN_FOR)) {
        for_statement(compiler);
    } else if (accept(parser, '{')) {
        begin_scope(compiler);
        rest_of_block(compiler);
        end_scope(compiler);
    } else {
        expression_statement(compiler);
    }
    nest(parser, -1);
}
