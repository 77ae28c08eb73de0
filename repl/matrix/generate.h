/* Matrices filled by a rule. */
#pragma once

#include "matrix/matrix.h"

/* `value`, of its own type, everywhere. */
Matrix *generate_filled(Scalar value, uint64_t rows, uint64_t cols, Error *error);
/* 0, 1, 2, … in row order, cast to the type. */
Matrix *generate_iota(ElementType type, uint64_t rows, uint64_t cols, Error *error);

/* A stream of random bits: the same on every machine. `(Random){seed}` starts one. */
typedef struct {
    uint64_t state;
} Random;

uint64_t generate_next(Random *random);

/* Reals in [0, 1), or any value of an integer type. */
Matrix *generate_random(Random *random, ElementType type, uint64_t rows, uint64_t cols,
                        Error *error);
/* Ints that are 1 with that chance, which must be from 0 to 1, and else 0. */
Matrix *generate_bits(Random *random, uint64_t rows, uint64_t cols, double chance, Error *error);
