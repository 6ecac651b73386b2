#include "scanner.h"

#include <ctype.h>
#include <string.h>

typedef struct Spelling {
    const char* text;
    TokenKind kind;
} Spelling;

static const Spelling keywords[] = {
    {"and", TOKEN_AND},   {"class", TOKEN_CLASS}, {"else", TOKEN_ELSE},     {"false", TOKEN_FALSE},
    {"for", TOKEN_FOR},   {"fun", TOKEN_FUN},     {"if", TOKEN_IF},         {"nil", TOKEN_NIL},
    {"or", TOKEN_OR},     {"print", TOKEN_PRINT}, {"return", TOKEN_RETURN}, {"super", TOKEN_SUPER},
    {"this", TOKEN_THIS}, {"true", TOKEN_TRUE},   {"var", TOKEN_VAR},       {"while", TOKEN_WHILE},
    {NULL, TOKEN_NAME}};

static const Spelling comparisons[] = {{"==", TOKEN_EQUAL},
                                       {"!=", TOKEN_NOT_EQUAL},
                                       {"<=", TOKEN_AT_MOST},
                                       {">=", TOKEN_AT_LEAST},
                                       {NULL, TOKEN_ERROR}};

Text text_from(const char* string) { return (Text){string, strlen(string)}; }

bool is_same_text(Text a, Text b) {
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

/* The last row gives the kind of any other text. */
static TokenKind look_up(const Spelling* row, Text text) {
    while (row->text && !is_same_text(text_from(row->text), text)) {
        row++;
    }
    return row->kind;
}

static bool is_digit(char c) { return isdigit((unsigned char)c); }
static bool is_in_name(char c) { return isalnum((unsigned char)c) || c == '_'; }

static void skip_while(Scanner* scanner, bool (*belongs)(char)) {
    while (belongs(*scanner->next)) {
        scanner->next++;
    }
}

static void skip_blanks_and_comments(Scanner* scanner) {
    for (;;) {
        scanner->next += strspn(scanner->next, " \t\r");
        if (scanner->next[0] == '\n') {
            scanner->next++;
            scanner->line++;
        } else if (scanner->next[0] == '/' && scanner->next[1] == '/') {
            scanner->next += strcspn(scanner->next, "\n");
        } else {
            return;
        }
    }
}

static TokenKind scan_number(Scanner* scanner) {
    skip_while(scanner, is_digit);
    if (scanner->next[0] == '.' && is_digit(scanner->next[1])) {
        scanner->next++;
        skip_while(scanner, is_digit);
    }
    return TOKEN_NUMBER;
}

static TokenKind scan_string(Scanner* scanner) {
    while (*scanner->next) {
        const char c = *scanner->next++;
        if (c == '"') {
            return TOKEN_STRING;
        }
        scanner->line += c == '\n';
    }
    return TOKEN_ERROR;
}

static TokenKind scan_kind(Scanner* scanner) {
    const char* start = scanner->next;
    if (!*start) {
        return TOKEN_END;
    }
    scanner->next++;
    if (is_digit(*start)) {
        return scan_number(scanner);
    }
    if (is_in_name(*start)) {
        skip_while(scanner, is_in_name);
        return look_up(keywords, (Text){start, (size_t)(scanner->next - start)});
    }
    if (*start == '"') {
        return scan_string(scanner);
    }
    const TokenKind comparison = look_up(comparisons, (Text){start, 2});
    if (comparison != TOKEN_ERROR) {
        scanner->next++;
        return comparison;
    }
    return strchr("(){},.;+-*/!=<>", *start) ? *start : TOKEN_ERROR;
}

Token scan_token(Scanner* scanner) {
    skip_blanks_and_comments(scanner);
    const char* start = scanner->next;
    const TokenKind kind = scan_kind(scanner);
    Token token = {kind, scanner->line, {start, (size_t)(scanner->next - start)}};
    if (kind == TOKEN_ERROR) {
        token.text = text_from(*start == '"' ? "Unterminated string." : "Unexpected character.");
    }
    return token;
}
