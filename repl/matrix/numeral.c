#include "matrix/numeral.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NUMERAL = 4096, EXPONENT_CAP = 100000 };

/* Parsing. Each step takes the text that is left and moves its start. */

static bool is_digit(Span rest) {
    return rest.start < rest.end && *rest.start >= '0' && *rest.start <= '9';
}

static bool take(Span *rest, char wanted) {
    if (rest->start == rest->end || *rest->start != wanted) return false;
    rest->start++;
    return true;
}

/* True for a minus. */
static bool take_sign(Span *rest) {
    return !take(rest, '+') && take(rest, '-');
}

/* Digits past 64 bits go into the exponent. Returns how many there were. */
static inline int take_digits(Span *rest, Numeral *numeral, int *dropped) {
    Span left = *rest;
    uint64_t digits = numeral->digits;
    for (; is_digit(left) && digits < UINT64_MAX / 10; left.start++)
        digits = digits * 10 + (unsigned)(*left.start - '0');
    for (; is_digit(left); left.start++) {
        unsigned digit = (unsigned)(*left.start - '0');
        bool fits = !*dropped && digits <= (UINT64_MAX - digit) / 10;
        digits = fits ? digits * 10 + digit : digits;
        numeral->is_cut |= !fits && digit != 0;
        *dropped += !fits;
    }
    int count = (int)(left.start - rest->start);
    numeral->digits = digits;
    *rest = left;
    return count;
}

/* groups = (mark digit{2,3})* mark digit{3}: pairs are how India groups. */
static bool take_groups(Span *rest, Numeral *numeral, int *dropped) {
    char mark = *rest->start;
    int size = 0;
    while (take(rest, mark)) {
        size = take_digits(rest, numeral, dropped);
        if (size != 3 && !(size == 2 && mark == ',')) return false;
    }
    return size == 3;
}

static bool is_group_mark(Span rest, char decimal_mark) {
    return rest.start < rest.end && *rest.start != decimal_mark &&
           (*rest.start == ',' || *rest.start == '.' || *rest.start == ' ' || *rest.start == '\'');
}

/* mantissa = digit* groups? (decimal_mark digit*)?, with a digit somewhere */
static bool take_mantissa(Span *rest, Numeral *numeral) {
    const char *first = rest->start;
    int dropped = 0, whole = take_digits(rest, numeral, &dropped);
    if (is_group_mark(*rest, numeral->decimal_mark) &&
        (whole < 1 || whole > 3 || *first == '0' || !take_groups(rest, numeral, &dropped)))
        return false;
    numeral->is_plain_integer = !take(rest, numeral->decimal_mark);
    int fraction = take_digits(rest, numeral, &dropped);
    numeral->exponent = dropped - fraction;
    return whole + fraction > 0;
}

/* exponent = (("e" | "E") sign? digit+)? */
static bool take_exponent(Span *rest, Numeral *numeral) {
    if (!take(rest, 'e') && !take(rest, 'E')) return true;
    bool is_negative = take_sign(rest);
    if (!is_digit(*rest)) return false;
    int exponent = 0;
    for (; is_digit(*rest); rest->start++)
        exponent = MIN(exponent * 10 + (*rest->start - '0'), EXPONENT_CAP);
    numeral->exponent += is_negative ? -exponent : exponent;
    numeral->is_plain_integer = false;
    return true;
}

static bool is_word(Span text, const char *word) {
    size_t length = (size_t)(text.end - text.start);
    return length == strlen(word) && strncasecmp(text.start, word, length) == 0;
}

bool numeral_parse(Span text, char decimal_mark, Numeral *numeral) {
    *numeral = (Numeral){.text = text, .decimal_mark = decimal_mark};
    if (text.end - text.start > LONGEST_NUMERAL) return false;
    numeral->is_negative = take_sign(&text);
    if (!is_digit(text)) {
        if (is_word(text, "nan")) numeral->kind = NUMERAL_NAN;
        if (is_word(text, "inf") || is_word(text, "infinity")) numeral->kind = NUMERAL_INFINITE;
        if (numeral->kind != NUMERAL_FINITE) return true;
    }
    return take_mantissa(&text, numeral) && take_exponent(&text, numeral) && text.start == text.end;
}

/* Values */

static bool integer_value(const Numeral *numeral, Scalar *value) {
    uint64_t size = numeral->digits;
    if (numeral->kind != NUMERAL_FINITE || numeral->is_cut) return false;
    for (int power = numeral->exponent; size && power < 0; power++, size /= 10)
        if (size % 10 != 0) return false;
    for (int power = numeral->exponent; size && power > 0; power--)
        if (__builtin_mul_overflow(size, 10, &size)) return false;
    *value = numeral->is_negative ? scalar_long((int64_t)-size) : scalar_ulong(size);
    return !numeral->is_negative || size <= (uint64_t)INT64_MAX + 1;
}

static double library_size(const Numeral *numeral, ElementType type) {
    char plain[LONGEST_NUMERAL + 1];
    size_t length = 0;
    for (const char *at = numeral->text.start; at < numeral->text.end; at++) {
        if (is_group_mark((Span){at, numeral->text.end}, numeral->decimal_mark)) continue;
        plain[length++] = *at == numeral->decimal_mark ? '.' : *at;
    }
    plain[length] = '\0';
    return fabs(type == TYPE_FLOAT ? strtof(plain, NULL) : strtod(plain, NULL));
}

static long double round_to(ElementType type, long double size) {
    return type == TYPE_FLOAT ? (float)size : (double)size;
}

/* Far quicker than strtod: the digits and these powers are exact as long doubles, so one operation
 * rounds correctly, and rounding again to the type can go wrong only from an exact tie. */
static double real_size(const Numeral *numeral, ElementType type) {
    _Static_assert(LDBL_MANT_DIG >= 64, "as on x86-64 and Arm");
    static const long double POWERS[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
                                         1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
                                         1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L,
                                         1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    if (numeral->kind != NUMERAL_FINITE) return numeral->kind == NUMERAL_NAN ? NAN : INFINITY;
    size_t power = (size_t)abs(numeral->exponent);
    if (power >= COUNT_OF(POWERS) || numeral->is_cut) return library_size(numeral, type);
    long double digits = numeral->digits;
    long double size = numeral->exponent < 0 ? digits / POWERS[power] : digits * POWERS[power];
    long double nearest = round_to(type, size), opposite = size + (size - nearest);
    bool is_tie = opposite != nearest && round_to(type, opposite) == opposite;
    return is_tie ? library_size(numeral, type) : (double)nearest;
}

bool numeral_value(const Numeral *numeral, ElementType type, Scalar *value) {
    if (element_is_real(type)) {
        double size = real_size(numeral, type), real = numeral->is_negative ? -size : size;
        *value = type == TYPE_FLOAT ? scalar_float((float)real) : scalar_double(real);
        return isfinite(value->f) || numeral->kind != NUMERAL_FINITE;
    }
    if (!integer_value(numeral, value) || !scalar_fits(*value, type)) return false;
    *value = scalar_cast(*value, type);
    return true;
}

bool numeral_was_rounded(const Numeral *numeral, Scalar value) {
    uint64_t digits = numeral->digits;
    if (digits < 1000000 && (digits == 0 || fabs(value.f) >= FLT_MIN)) return false;
    Scalar whole;
    if (numeral->is_plain_integer)
        return !integer_value(numeral, &whole) || scalar_compare(whole, value) != SCALAR_EQUAL;
    while (digits % 10 == 0) digits /= 10;
    double written = real_size(numeral, TYPE_DOUBLE), lost = fabs(fabs(value.f) - written);
    double last_place = written / (double)digits;
    return value.f == 0 || (lost > written * 1e-15 && lost > 0.5000001 * last_place);
}
