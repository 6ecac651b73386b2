#include "parser.h"

#include <stdio.h>

#include "failure.h"

enum { MAX_NESTING = 10000 };

static void error_at(Parser* parser, Token token, const char* message) {
    if (parser->lost) {
        return;
    }
    parser->lost = parser->failed = true;
    fprintf(stderr, "[line %d] Error", token.line);
    if (token.kind == TOKEN_END) {
        fputs(" at end", stderr);
    } else if (token.kind != TOKEN_ERROR) {
        fprintf(stderr, " at '%.*s'", (int)token.text.length, token.text.start);
    }
    fprintf(stderr, ": %s\n", message);
}

void error_at_last(Parser* parser, const char* message) { error_at(parser, parser->last, message); }
void error_at_next(Parser* parser, const char* message) { error_at(parser, parser->next, message); }

void advance(Parser* parser) {
    parser->last = parser->next;
    while ((parser->next = scan_token(&parser->scanner)).kind == TOKEN_ERROR) {
        error_at_next(parser, parser->next.text.start);
    }
}

bool accept(Parser* parser, TokenKind kind) {
    const bool found = parser->next.kind == kind;
    if (found) {
        advance(parser);
    }
    return found;
}

void expect(Parser* parser, TokenKind kind, const char* message) {
    if (!accept(parser, kind)) {
        error_at_next(parser, message);
    }
}

static bool is_between_statements(const Parser* parser) {
    switch (parser->next.kind) {
    case TOKEN_END:
    case TOKEN_CLASS:
    case TOKEN_FOR:
    case TOKEN_FUN:
    case TOKEN_IF:
    case TOKEN_PRINT:
    case TOKEN_RETURN:
    case TOKEN_VAR:
    case TOKEN_WHILE:
        return true;
    default:
        return parser->last.kind == ';';
    }
}

void recover(Parser* parser) {
    if (parser->lost) {
        parser->lost = false;
        while (!is_between_statements(parser)) {
            advance(parser);
        }
    }
}

void nest(Parser* parser, int levels) {
    parser->nesting += levels;
    if (parser->nesting > MAX_NESTING) {
        error_at_next(parser, "Too much nesting.");
        give_up(STATUS_COMPILE_ERROR);
    }
}
