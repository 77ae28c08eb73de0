/* The ten element types, and one number of any of them, held exactly. */
#pragma once

#include "base/text.h"

#include <stdint.h>

typedef enum {
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_INT,
    TYPE_UINT,
    TYPE_LONG,
    TYPE_ULONG,
    TYPE_SHORT,
    TYPE_USHORT,
    TYPE_CHAR,
    TYPE_UCHAR,
    TYPE_COUNT
} ElementType;

const char *element_name(ElementType type); /* as the language spells it: "ulong" */
bool element_from_name(const char *name, ElementType *type);
size_t element_size(ElementType type);

static inline bool element_is_real(ElementType type) {
    return type == TYPE_FLOAT || type == TYPE_DOUBLE;
}

static inline bool element_is_unsigned(ElementType type) {
    return type == TYPE_UINT || type == TYPE_ULONG || type == TYPE_USHORT || type == TYPE_UCHAR;
}

/* The type in which C computes with the two: at least an int. */
ElementType element_common(ElementType a, ElementType b);

/* The value is always one that `type` can hold. */
typedef struct {
    ElementType type;
    union {
        int64_t i;  /* an integer of a signed type */
        uint64_t u; /* of an unsigned type */
        double f;   /* a double, or a float, widened */
    };
} Scalar;

static inline Scalar scalar_long(int64_t value) {
    return (Scalar){.type = TYPE_LONG, .i = value};
}

static inline Scalar scalar_ulong(uint64_t value) {
    return (Scalar){.type = TYPE_ULONG, .u = value};
}

static inline Scalar scalar_float(float value) {
    return (Scalar){.type = TYPE_FLOAT, .f = value};
}

static inline Scalar scalar_double(double value) {
    return (Scalar){.type = TYPE_DOUBLE, .f = value};
}

/* From and to an element in memory, at any alignment. */
Scalar scalar_load(ElementType type, const void *bytes);
void scalar_store(Scalar value, void *bytes);

/* C's cast. Where C leaves it undefined, a real saturates and NaN gives 0. */
Scalar scalar_cast(Scalar value, ElementType type);
/* Whether the cast keeps the value. */
bool scalar_is_exact(Scalar value, ElementType type);
/* Whether the cast keeps it but for a real type's rounding: 0.1 fits a float; 1e300 does not, and
 * neither 2.5 nor -1 fits a uint. */
bool scalar_fits(Scalar value, ElementType type);

double scalar_real(Scalar value);
bool scalar_is_true(Scalar value);

typedef enum { SCALAR_LESS = -1, SCALAR_EQUAL, SCALAR_GREATER, SCALAR_UNORDERED } ScalarOrder;

/* By mathematical value, whatever the types. */
ScalarOrder scalar_compare(Scalar a, Scalar b);

/* Appends the fewest digits that read back as the same value of its type; "nan", "inf", "-inf". */
void scalar_format(Text *out, Scalar value);
/* The same with at most `digits` significant digits, unless it is a whole number. */
void scalar_format_short(Text *out, Scalar value, int digits);
