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
static int take_digits(Span *rest, Numeral *numeral, int *dropped) {
    const char *first = rest->start;
    for (; is_digit(*rest); rest->start++) {
        unsigned digit = (unsigned)(*rest->start - '0');
        if (!*dropped && numeral->digits <= (UINT64_MAX - digit) / 10) {
            numeral->digits = numeral->digits * 10 + digit;
        } else {
            numeral->is_cut |= digit != 0;
            ++*dropped;
        }
    }
    return (int)(rest->start - first);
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

/* Whether an error of a few units in the double's last place could change its nearest float. */
static bool is_near_float_tie(double size) {
    enum { SPARE_BITS = DBL_MANT_DIG - FLT_MANT_DIG, MARGIN = 8 };
    uint64_t spare = scalar_double(size).u % (1 << SPARE_BITS);
    return spare + MARGIN - (1 << (SPARE_BITS - 1)) <= 2 * MARGIN;
}

/* One operation on two exact doubles is correctly rounded, and far quicker than strtod. */
static double real_size(const Numeral *numeral, ElementType type) {
    static const double POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (numeral->kind != NUMERAL_FINITE) return numeral->kind == NUMERAL_NAN ? NAN : INFINITY;
    size_t power = (size_t)abs(numeral->exponent);
    if (power >= COUNT_OF(POWERS)) return library_size(numeral, type);
    double digits = (double)numeral->digits;
    double size = numeral->exponent < 0 ? digits / POWERS[power] : digits * POWERS[power];
    bool is_sure = type == TYPE_FLOAT ? !is_near_float_tie(size) : digits < 0x1p53;
    return is_sure ? size : library_size(numeral, type);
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
    int last_place = numeral->exponent;
    for (; digits % 10 == 0; digits /= 10) last_place++;
    double written = real_size(numeral, TYPE_DOUBLE), lost = fabs(fabs(value.f) - written);
    return value.f == 0 || (lost > written * 1e-15 && lost > 0.5000001 * pow(10, last_place));
}
