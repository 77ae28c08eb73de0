/* PTX text as tokens. Any bytes will do. Private to ptx. */
#pragma once

#include "base/text.h"
#include "ptx/names.h"

typedef enum {
    SCAN_END,
    SCAN_WORD,      /* with its dotted parts: ld.global.f32, %tid.x */
    SCAN_DIRECTIVE, /* .reg; its name has no dot */
    SCAN_INTEGER,
    SCAN_FLOAT32,
    SCAN_FLOAT64,
    SCAN_STRING, /* with its quotes */
    SCAN_MARK,   /* any other byte */
} ScanKind;

typedef struct {
    ScanKind kind;
    const char *start, *end;
    uint32_t line;
    Name *name;    /* a word's or a directive's */
    uint64_t bits; /* a number's */
} ScanToken;

typedef struct {
    ScanToken token;  /* the current one */
    const char *last; /* the end of the one before */
    const char *end;  /* of the text, where there is a NUL */
    uint32_t line;
    Names *names;
} Scanner;

void scan_start(Scanner *scanner, const char *text, size_t length, Names *names);
void scan_next(Scanner *scanner);

bool scan_at(const Scanner *scanner, char mark);
bool scan_at_directive(const Scanner *scanner, const char *name);

/* Appends each integer that a comma follows at once, as `size` bytes, and passes the commas. This
 * is the quick way through tables such as cuRAND's. */
void scan_integer_run(Scanner *scanner, size_t size, Text *bytes);

/* Each of these moves on only if the current token is what it wants. */
bool scan_mark(Scanner *scanner, char mark);
bool scan_directive(Scanner *scanner, const char *name);
bool scan_integer(Scanner *scanner, uint64_t *value);
Name *scan_word(Scanner *scanner);
const char *scan_string(Scanner *scanner, Arena *arena); /* without quotes and escapes */
