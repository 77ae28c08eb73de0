#include "matrix/scalar.h"

#include "base/memory.h"
#include "matrix/wide.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    size_t size;
} TYPES[TYPE_COUNT] = {
#define ROW(type, Type, field, name) [type] = {name, sizeof(Type)},
    ELEMENT_TYPES(ROW)};

const char *element_name(ElementType type) {
    return TYPES[type].name;
}

bool element_from_name(const char *name, ElementType *type) {
    for (ElementType each = 0; each < TYPE_COUNT; each++) {
        if (!text_equal(name, TYPES[each].name)) continue;
        *type = each;
        return true;
    }
    return false;
}

size_t element_size(ElementType type) {
    return TYPES[type].size;
}

ElementType element_common(ElementType a, ElementType b) {
    static const ElementType BY_RANK[] = {TYPE_DOUBLE, TYPE_FLOAT, TYPE_ULONG, TYPE_LONG,
                                          TYPE_UINT};
    for (size_t i = 0; i < COUNT_OF(BY_RANK); i++)
        if (a == BY_RANK[i] || b == BY_RANK[i]) return BY_RANK[i];
    return TYPE_INT;
}

Scalar scalar_load(ElementType type, const void *bytes) {
    switch (type) {
#define LOAD(which, Type, field, name)                                                             \
    case which: {                                                                                  \
        Type element;                                                                              \
        memcpy(&element, bytes, sizeof element);                                                   \
        return (Scalar){.type = type, .field = +element};                                          \
    }
        ELEMENT_TYPES(LOAD)
    default: return scalar_long(0);
    }
}

void scalar_store(Scalar value, void *bytes) {
    switch (value.type) {
#define STORE(which, Type, field, name)                                                            \
    case which: memcpy(bytes, &(Type){(Type)value.field}, sizeof(Type)); break;
        ELEMENT_TYPES(STORE)
    case TYPE_COUNT: break;
    }
}

/* Casts */

double scalar_real(Scalar value) {
    if (element_is_real(value.type)) return value.f;
    return element_is_unsigned(value.type) ? (double)value.u : (double)value.i;
}

bool scalar_is_true(Scalar value) {
    return element_is_real(value.type) ? value.f != 0 : value.u != 0;
}

/* An integer goes straight to float: by way of double it would be rounded twice. */
static float to_float(Scalar value) {
    if (element_is_real(value.type)) return (float)value.f;
    return element_is_unsigned(value.type) ? (float)value.u : (float)value.i;
}

static uint64_t saturate(double value, ElementType type) {
    bool is_unsigned = element_is_unsigned(type);
    uint64_t greatest = UINT64_MAX >> (64 - 8 * element_size(type) + !is_unsigned);
    if (isnan(value)) return 0;
    if (value >= (double)greatest) return greatest;
    if (is_unsigned) return value <= 0 ? 0 : (uint64_t)value;
    return value <= -(double)greatest - 1 ? ~greatest : (uint64_t)(int64_t)value;
}

Scalar scalar_cast(Scalar value, ElementType type) {
    if (type == TYPE_FLOAT) return scalar_float(to_float(value));
    if (type == TYPE_DOUBLE) return scalar_double(scalar_real(value));
    if (element_is_real(value.type)) return (Scalar){.type = type, .u = saturate(value.f, type)};
    size_t spare = 64 - 8 * element_size(type);
    if (element_is_unsigned(type)) return (Scalar){.type = type, .u = value.u << spare >> spare};
    return (Scalar){.type = type, .i = (int64_t)(value.u << spare) >> spare};
}

bool scalar_is_exact(Scalar value, ElementType type) {
    ScalarOrder order = scalar_compare(value, scalar_cast(value, type));
    return order == SCALAR_EQUAL || (order == SCALAR_UNORDERED && element_is_real(type));
}

bool scalar_fits(Scalar value, ElementType type) {
    if (!element_is_real(type)) return scalar_is_exact(value, type);
    return isfinite(scalar_cast(value, type).f) || !isfinite(scalar_real(value));
}

/* Order */

static ScalarOrder compare_reals(double a, double b) {
    return isunordered(a, b) ? SCALAR_UNORDERED : (ScalarOrder)((a > b) - (a < b));
}

static ScalarOrder compare_integers(Exact a, Exact b) {
    return (ScalarOrder)((a > b) - (a < b));
}

ScalarOrder scalar_compare(Scalar a, Scalar b) {
    bool a_is_real = element_is_real(a.type), b_is_real = element_is_real(b.type);
    if (!a_is_real && !b_is_real) return compare_integers(wide_exact(a), wide_exact(b));
    ScalarOrder order = compare_reals(scalar_real(a), scalar_real(b));
    if (order != SCALAR_EQUAL || a_is_real == b_is_real || fabs(scalar_real(a)) < 0x1p53)
        return order;
    /* The integer may have been rounded, but the real is a whole number within range. */
    return compare_integers(a_is_real ? (Exact)a.f : wide_exact(a),
                            b_is_real ? (Exact)b.f : wide_exact(b));
}

/* Printing */

static void format_digits(Text *out, Scalar value, int most) {
    bool is_float = value.type == TYPE_FLOAT;
    char digits[32];
    for (int count = MIN(most, is_float ? FLT_DIG : DBL_DIG);; count++) {
        snprintf(digits, sizeof digits, "%.*g", MIN(count, DBL_DECIMAL_DIG), value.f);
        if (count >= most || (is_float ? strtof(digits, NULL) : strtod(digits, NULL)) == value.f)
            break;
    }
    text_add(out, digits);
}

/* By hand, because printf would be most of the time of writing a large matrix. */
static void format_whole(Text *out, bool is_negative, uint64_t size) {
    char digits[24], *end = digits + sizeof digits, *start = end;
    do *--start = (char)('0' + size % 10);
    while (size /= 10);
    if (is_negative) *--start = '-';
    text_append(out, start, (size_t)(end - start));
}

void scalar_format_short(Text *out, Scalar value, int digits) {
    double whole_limit = value.type == TYPE_FLOAT ? 1e10 : 1e16;
    if (!element_is_real(value.type))
        format_whole(out, wide_exact(value) < 0, wide_exact(value) < 0 ? -value.u : value.u);
    else if (isnan(value.f))
        text_add(out, "nan");
    else if (fabs(value.f) < whole_limit && value.f == trunc(value.f))
        format_whole(out, signbit(value.f), (uint64_t)fabs(value.f));
    else
        format_digits(out, value, digits);
}

void scalar_format(Text *out, Scalar value) {
    scalar_format_short(out, value, DBL_DECIMAL_DIG);
}
