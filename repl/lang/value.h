/* What an expression gives and a variable holds. */
#pragma once

#include "matrix/matrix.h"

typedef enum {
    VALUE_NONE, /* what a function without `return` gives; an unset variable */
    VALUE_NUMBER,
    VALUE_MATRIX,
    VALUE_TEXT,
    VALUE_TYPE,
    VALUE_DIM3,
} ValueKind;

/* A zeroed Value is VALUE_NONE. It owns its matrix or text. */
typedef struct {
    ValueKind kind;
    union {
        Scalar number;
        Matrix *matrix;
        char *text;
        ElementType type;
        int64_t dim3[3]; /* as typed: a launch decides what is legal */
    };
} Value;

static inline Value value_number(Scalar number) {
    return (Value){.kind = VALUE_NUMBER, .number = number};
}

static inline Value value_integer(int64_t integer) {
    return value_number(scalar_long(integer));
}

/* Takes the matrix. */
static inline Value value_matrix(Matrix *matrix) {
    return (Value){.kind = VALUE_MATRIX, .matrix = matrix};
}

/* Copies the text. */
Value value_text(const char *text);

/* In constant time for a matrix. */
Value value_copy(const Value *value);
void value_free(Value *value); /* leaves VALUE_NONE */

/* ERROR_VALUE, saying that `what` must be a whole number, unless it is one that fits. A matrix of
 * one element counts as that element. */
bool value_to_integer(const Value *value, const char *what, int64_t *integer, Error *error);
/* The same for any number. */
bool value_to_number(const Value *value, const char *what, Scalar *number, Error *error);
/* ERROR_VALUE: "WHAT must be WANTED, not ...". Returns false. */
bool value_refuse(const Value *value, const char *what, const char *wanted, Error *error);

enum { VALUE_LONGEST_FORMATTED = 64 };

/* For a message: "a 4×5 float matrix", "2.5", "the text "naive"". */
void value_describe(Text *out, const Value *value);
/* On one line: text without quotes, a matrix as "[1 2; 3 4]". A matrix of more than
 * VALUE_LONGEST_FORMATTED elements is only described. */
void value_format(Text *out, const Value *value);
