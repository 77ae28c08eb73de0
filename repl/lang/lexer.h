/* Text to tokens. The lexer has no state: it reads the token at an offset, so the parser may look
 * ahead, go back, or take a command's arguments as raw text. */
#pragma once

#include "base/arena.h"
#include "lang/source.h"
#include "matrix/scalar.h"

typedef enum {
    TOKEN_END,
    TOKEN_NEWLINE,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_SIGN,
    TOKEN_OPEN_STRING, /* its line ends before it does */
    TOKEN_STRAY,       /* a character that starts no token */
} TokenKind;

typedef struct {
    TokenKind kind;
    size_t start, end;
    const char *sign; /* "<<<" for TOKEN_SIGN, else "" */
    bool after_blank;
} Token;

/* The first token at or after `offset`, past blanks and comments. */
Token lexer_token(const Source *source, size_t offset);
bool lexer_is_sign(Token token, const char *sign);
bool lexer_is_name(const Source *source, Token token, const char *name);
bool lexer_is_name_byte(char byte);

/* The values of a TOKEN_NUMBER and a TOKEN_STRING. */
bool lexer_number(const Source *source, Token token, Scalar *number, Error *error);
char *lexer_string(const Source *source, Token token, Arena *arena);

/* Says what is wrong with a TOKEN_OPEN_STRING or a TOKEN_STRAY. Returns false. */
bool lexer_complain(const Source *source, Token token, Error *error);

/* Where the blanks at `offset` end. */
size_t lexer_skip_blanks(const Source *source, size_t offset);
/* The raw text from `offset` to the end of its statement: a newline, ";" or "}" outside quotes and
 * brackets. It has no blanks or comments at its ends. `is_open` says that a bracket was still open
 * when the source ran out. */
Source lexer_raw_statement(const Source *source, size_t offset, bool *is_open);
