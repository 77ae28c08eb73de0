/* One number as a spreadsheet or a program writes it: "-1.5e3", "1.234,5", "1 000", "NaN". */
#pragma once

#include "matrix/scalar.h"

#include <string.h>

typedef struct {
    const char *start, *end;
} Span;

static inline bool span_is_empty(Span span) {
    return span.start == span.end;
}

static inline bool span_has(Span span, char character) {
    return memchr(span.start, character, (size_t)(span.end - span.start)) != NULL;
}

typedef struct {
    Span text;
    char decimal_mark;
    bool is_negative;
    enum { NUMERAL_FINITE, NUMERAL_INFINITE, NUMERAL_NAN } kind;
    /* Its size is digits × 10^exponent, and a little more if `is_cut`. */
    uint64_t digits;
    int exponent;
    bool is_cut;
    bool is_plain_integer; /* written with no fraction and no exponent */
} Numeral;

/* `decimal_mark` is '.' or ','. The other of the two, a space or an apostrophe may group thousands.
 * False unless the whole text is one number. */
bool numeral_parse(Span text, char decimal_mark, Numeral *numeral);

/* Correctly rounded for a real type, and exact for an integer type. False if it does not fit. */
bool numeral_value(const Numeral *numeral, ElementType type, Scalar *value);

/* Whether `value`, which it gave as a float, has lost digits that were written. */
bool numeral_was_rounded(const Numeral *numeral, Scalar value);
