/* The answers that kernels are checked against, computed plainly on the CPU. Each needs every cell
 * written, and can be interrupted. */
#pragma once

#include "matrix/matrix.h"

/* Any type. */
Matrix *reference_transpose(const Matrix *matrix, Error *error);
/* Ascending in row order, keeping type and shape. NaN comes last. */
Matrix *reference_sort(const Matrix *matrix, Error *error);
/* The ints [side row col] of the largest square of ones: its top-left corner, the first in row
 * order, or [0 0 0]. An element that is neither 0 nor 1 is refused. */
Matrix *reference_maxsquare(const Matrix *matrix, Error *error);
/* The product, in C's common type of the two. Floats are summed as doubles. */
Matrix *reference_matmul(const Matrix *a, const Matrix *b, Error *error);
