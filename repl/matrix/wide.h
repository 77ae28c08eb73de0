/* Inside the matrix module: a stretch of elements widened to 64 bits, so that one loop serves all
 * ten types. A stretch is also how much is done between two looks at Ctrl-C. */
#pragma once

#include "matrix/matrix.h"

/* X(type, its C type, the field of Scalar that holds it, its name) */
#define ELEMENT_TYPES(X)                                                                           \
    X(TYPE_FLOAT, float, f, "float")                                                               \
    X(TYPE_DOUBLE, double, f, "double")                                                            \
    X(TYPE_INT, int32_t, i, "int")                                                                 \
    X(TYPE_UINT, uint32_t, u, "uint")                                                              \
    X(TYPE_LONG, int64_t, i, "long")                                                               \
    X(TYPE_ULONG, uint64_t, u, "ulong")                                                            \
    X(TYPE_SHORT, int16_t, i, "short")                                                             \
    X(TYPE_USHORT, uint16_t, u, "ushort")                                                          \
    X(TYPE_CHAR, int8_t, i, "char")                                                                \
    X(TYPE_UCHAR, uint8_t, u, "uchar")

/* Holds any integer element, and the sum or difference of two. */
typedef __int128 Exact;

static inline Exact wide_exact(Scalar integer) {
    return element_is_unsigned(integer.type) ? (Exact)integer.u : (Exact)integer.i;
}

enum { WIDE_LENGTH = 1024 };

typedef struct {
    ElementType type;
    size_t count;
    union {
        int64_t i[WIDE_LENGTH];
        uint64_t u[WIDE_LENGTH];
        double f[WIDE_LENGTH];
    };
} Wide;

static inline Scalar wide_get(const Wide *wide, size_t index) {
    return (Scalar){.type = wide->type, .u = wide->u[index]};
}

/* Sets the type and count for the matrix's elements from `start` on, as many as fit. False if
 * interrupted. */
bool wide_prepare(Wide *wide, const Matrix *matrix, uint64_t start, Error *error);
/* The same, and reads them. */
bool wide_load(Wide *wide, const Matrix *matrix, uint64_t start, Error *error);
/* Integers are cut to the matrix's width, and reals are rounded to it. */
void wide_store(const Wide *wide, Matrix *matrix, uint64_t start);
/* scalar_cast on each. */
void wide_cast(Wide *wide, ElementType type);
