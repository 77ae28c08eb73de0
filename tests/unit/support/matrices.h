/* Matrices written as text, for tests that carry their expected values. */
#pragma once

#include "matrix/matrix.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* From "1 2; 3 4". */
Matrix *matrix_of(ElementType type, const char *cells) __attribute__((returns_nonnull));

/* Compares with "int 1 2; 3 _", where _ is unwritten, and frees the matrix. For a NULL matrix,
 * `expected` is a part of the error's message, and the error is cleared. */
void assert_outcome(Matrix *matrix, Error *error, const char *expected);
