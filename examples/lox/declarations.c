/* Compiles variables, functions, classes and the whole script. */

#include "compiler.h"

/* A Compiler takes as much of the C stack as this many nested expressions. */
enum { FUNCTION_NESTING = 25 };

/* Returns the constant that names the variable, if it is a global. */
static int declare_variable(Compiler* compiler, const char* if_missing) {
    expect(compiler->parser, TOKEN_NAME, if_missing);
    const Text name = compiler->parser->last.text;
    declare_if_local(compiler, name);
    return compiler->scope == 0 ? add_string(compiler, name) : 0;
}

/* The value is on top of the stack, which is already the place of a local. */
static void define_variable(Compiler* compiler, int name) {
    if (compiler->scope == 0) {
        emit_with(compiler, OP_DEFINE_GLOBAL, name);
    } else {
        mark_last_local_ready(compiler);
    }
}

void var_declaration(Compiler* compiler) {
    const int name = declare_variable(compiler, "Expect variable name.");
    if (accept(compiler->parser, '=')) {
        expression(compiler);
    } else {
        emit(compiler, OP_NIL);
    }
    expect(compiler->parser, ';', "Expect ';' after variable declaration.");
    define_variable(compiler, name);
}

static void reserve_first_local(Compiler* compiler) {
    add_local(compiler, text_from(compiler->role == ROLE_FUNCTION ? "" : "this"));
    mark_last_local_ready(compiler);
    change_height(compiler, 1);
}

static void parameters(Compiler* compiler) {
    Parser* parser = compiler->parser;
    expect(parser, '(', "Expect '(' after function name.");
    if (parser->next.kind != ')') {
        do {
            if (++compiler->arity > MAX_ARGUMENTS) {
                error_at_next(parser, "Can't have more than 255 parameters.");
            }
            define_variable(compiler, declare_variable(compiler, "Expect parameter name."));
            change_height(compiler, 1);
        } while (accept(parser, ','));
    }
    expect(parser, ')', "Expect ')' after parameters.");
}

/* Its name has just been read. Leaves a closure on the stack. */
static void function(Compiler* outer, Role role) {
    Parser* parser = outer->parser;
    nest(parser, FUNCTION_NESTING);
    Compiler inner = {
        .enclosing = outer, .parser = parser, .role = role, .context = outer->context};
    inner.name = checked(tenure_intern(parser->last.text.start, parser->last.text.length));
    reserve_first_local(&inner);
    begin_scope(&inner);
    parameters(&inner);
    expect(parser, '{', "Expect '{' before function body.");
    rest_of_block(&inner);

    emit_with(outer, OP_CLOSURE, add_constant(outer, tenure_from_object(finish_function(&inner))));
    for (int index = 0; index < inner.capture_count; index++) {
        emit_byte(outer, inner.captures[index].is_local);
        emit_byte(outer, inner.captures[index].index);
    }
    nest(parser, -FUNCTION_NESTING);
}

static void fun_declaration(Compiler* compiler) {
    const int name = declare_variable(compiler, "Expect function name.");
    mark_last_local_ready(compiler); /* so that it can call itself */
    function(compiler, ROLE_FUNCTION);
    define_variable(compiler, name);
}

static void method(Compiler* compiler) {
    expect(compiler->parser, TOKEN_NAME, "Expect method name.");
    const Text text = compiler->parser->last.text;
    const int name = add_string(compiler, text);
    function(compiler, is_same_text(text, text_from("init")) ? ROLE_INITIALIZER : ROLE_METHOD);
    emit_with(compiler, OP_METHOD, name);
}

/* Begins a scope in which the superclass is a local, for the methods to capture. */
static void superclass(Compiler* compiler, Text class_name) {
    Parser* parser = compiler->parser;
    expect(parser, TOKEN_NAME, "Expect superclass name.");
    emit_get(compiler, parser->last.text);
    if (is_same_text(parser->last.text, class_name)) {
        error_at_last(parser, "A class can't inherit from itself.");
    }
    begin_scope(compiler);
    add_local(compiler, text_from("super"));
    mark_last_local_ready(compiler);
    emit_get(compiler, class_name);
    emit(compiler, OP_INHERIT);
}

static void class_declaration(Compiler* compiler) {
    Parser* parser = compiler->parser;
    expect(parser, TOKEN_NAME, "Expect class name.");
    const Text text = parser->last.text;
    const int name = add_string(compiler, text);
    declare_if_local(compiler, text);
    emit_with(compiler, OP_CLASS, name);
    define_variable(compiler, name);

    const Context outer_context = compiler->context;
    compiler->context = accept(parser, '<') ? IN_SUBCLASS : IN_BASE_CLASS;
    if (compiler->context == IN_SUBCLASS) {
        superclass(compiler, text);
    }
    emit_get(compiler, text);
    expect(parser, '{', "Expect '{' before class body.");
    while (parser->next.kind != '}' && parser->next.kind != TOKEN_END) {
        method(compiler);
    }
    expect(parser, '}', "Expect '}' after class body.");
    emit(compiler, OP_POP);
    if (compiler->context == IN_SUBCLASS) {
        end_scope(compiler);
    }
    compiler->context = outer_context;
}

void declaration(Compiler* compiler) {
    Parser* parser = compiler->parser;
    if (accept(parser, TOKEN_CLASS)) {
        class_declaration(compiler);
    } else if (accept(parser, TOKEN_FUN)) {
        fun_declaration(compiler);
    } else if (accept(parser, TOKEN_VAR)) {
        var_declaration(compiler);
    } else {
        statement(compiler);
    }
    recover(parser);
}

Function* compile(const char* source) {
    Parser parser = {.scanner = {.next = source, .line = 1}};
    Compiler compiler = {.parser = &parser, .role = ROLE_SCRIPT, .context = OUTSIDE_CLASS};
    reserve_first_local(&compiler);
    advance(&parser);
    while (!accept(&parser, TOKEN_END)) {
        declaration(&compiler);
    }
    if (parser.failed) {
        give_up(STATUS_COMPILE_ERROR);
    }
    return finish_function(&compiler);
}
