#include "matrix/generate.h"

#include "matrix/wide.h"

#include <math.h>

/* Sets the values of the stretch that begins at `start`. */
typedef void Rule(Wide *wide, uint64_t start, void *state);

static Matrix *generate(Matrix shape, Rule *rule, void *state, Error *error) {
    Matrix *matrix = matrix_new(shape.type, shape.rows, shape.cols, error);
    Wide wide;
    for (uint64_t start = 0; matrix && start < matrix_count(matrix); start += wide.count) {
        if (!wide_prepare(&wide, matrix, start, error)) return matrix_finish(matrix, false);
        rule(&wide, start, state);
        wide_store(&wide, matrix, start);
    }
    return matrix;
}

static void rule_filled(Wide *wide, uint64_t start, void *state) {
    const Scalar *value = state;
    for (size_t k = 0; start == 0 && k < wide->count; k++) wide->u[k] = value->u;
}

Matrix *generate_filled(Scalar value, uint64_t rows, uint64_t cols, Error *error) {
    if (value.u == 0) return matrix_new(value.type, rows, cols, error);
    return generate((Matrix){.type = value.type, .rows = rows, .cols = cols}, rule_filled, &value,
                    error);
}

static void rule_iota(Wide *wide, uint64_t start, void *state) {
    (void)state;
    for (size_t k = 0; k < wide->count; k++) {
        if (element_is_real(wide->type))
            wide->f[k] = (double)(int64_t)(start + k);
        else
            wide->u[k] = start + k;
    }
}

Matrix *generate_iota(ElementType type, uint64_t rows, uint64_t cols, Error *error) {
    return generate((Matrix){.type = type, .rows = rows, .cols = cols}, rule_iota, NULL, error);
}

/* SplitMix64. */
uint64_t generate_next(Random *random) {
    uint64_t bits = random->state += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

/* Only as many bits as the type holds, since rounding could otherwise reach 1. */
static double next_fraction(Random *random, ElementType type) {
    uint64_t bits = generate_next(random);
    return type == TYPE_FLOAT ? (double)(bits >> 40) * 0x1p-24 : (double)(bits >> 11) * 0x1p-53;
}

static void rule_random(Wide *wide, uint64_t start, void *random) {
    (void)start;
    for (size_t k = 0; k < wide->count; k++) {
        if (element_is_real(wide->type))
            wide->f[k] = next_fraction(random, wide->type);
        else
            wide->u[k] = generate_next(random);
    }
}

Matrix *generate_random(Random *random, ElementType type, uint64_t rows, uint64_t cols,
                        Error *error) {
    return generate((Matrix){.type = type, .rows = rows, .cols = cols}, rule_random, random, error);
}

typedef struct {
    Random *random;
    double chance;
} Coin;

static void rule_bits(Wide *wide, uint64_t start, void *state) {
    const Coin *coin = state;
    (void)start;
    for (size_t k = 0; k < wide->count; k++)
        wide->i[k] = next_fraction(coin->random, TYPE_DOUBLE) < coin->chance;
}

Matrix *generate_bits(Random *random, uint64_t rows, uint64_t cols, double chance, Error *error) {
    if (isnan(chance) || chance < 0 || chance > 1) {
        error_set(error, ERROR_VALUE, "a chance is from 0 to 1, and this one is %g", chance);
        return NULL;
    }
    Coin coin = {.random = random, .chance = chance};
    return generate((Matrix){.type = TYPE_INT, .rows = rows, .cols = cols}, rule_bits, &coin,
                    error);
}
