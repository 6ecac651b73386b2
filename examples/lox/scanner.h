#ifndef LOX_SCANNER_H
#define LOX_SCANNER_H

/* Source text to tokens. */

#include <stdbool.h>
#include <stddef.h>

/* A token of one character has that character as its kind. */
typedef int TokenKind;

enum {
    TOKEN_END = 0,
    TOKEN_ERROR = 128, /* its text is the message */
    TOKEN_NAME,
    TOKEN_STRING,
    TOKEN_NUMBER,
    TOKEN_EQUAL,
    TOKEN_NOT_EQUAL,
    TOKEN_AT_MOST,
    TOKEN_AT_LEAST,
    TOKEN_AND,
    TOKEN_CLASS,
    TOKEN_ELSE,
    TOKEN_FALSE,
    TOKEN_FOR,
    TOKEN_FUN,
    TOKEN_IF,
    TOKEN_NIL,
    TOKEN_OR,
    TOKEN_PRINT,
    TOKEN_RETURN,
    TOKEN_SUPER,
    TOKEN_THIS,
    TOKEN_TRUE,
    TOKEN_VAR,
    TOKEN_WHILE
};

typedef struct Text {
    const char* start;
    size_t length;
} Text;

typedef struct Token {
    TokenKind kind;
    int line; /* where it ends */
    Text text;
} Token;

typedef struct Scanner {
    const char* next;
    int line;
} Scanner;

Text text_from(const char* string);
bool is_same_text(Text a, Text b);
Token scan_token(Scanner* scanner);

#endif
