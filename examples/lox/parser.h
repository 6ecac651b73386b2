#ifndef LOX_PARSER_H
#define LOX_PARSER_H

/* One token of look-ahead, and compile errors. */

#include "scanner.h"

typedef struct Parser {
    Scanner scanner;
    Token last;
    Token next;
    int nesting;
    bool failed;
    bool lost; /* from an error until the next statement, while further ones would be noise */
} Parser;

void advance(Parser* parser);
bool accept(Parser* parser, TokenKind kind);
void expect(Parser* parser, TokenKind kind, const char* message);

void error_at_last(Parser* parser, const char* message);
void error_at_next(Parser* parser, const char* message);

/* If the parser is lost, skips to where a statement is likely to start. */
void recover(Parser* parser);

/* Refuses a script that would overflow the C stack. A negative number of levels leaves them. */
void nest(Parser* parser, int levels);

#endif
