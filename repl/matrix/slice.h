/* Reading and assigning a rectangle of a matrix. Unwritten cells stay unwritten. For a flat range,
 * use a Slice with `flat` set. A slice that is empty or sticks out is ERROR_VALUE. */
#pragma once

#include "matrix/matrix.h"

typedef struct {
    uint64_t row, col; /* the top-left corner */
    uint64_t rows, cols;
    bool flat; /* the matrix counts as one long row: `row` is 0 and `rows` is 1 */
} Slice;

Matrix *slice_get(const Matrix *matrix, Slice slice, Error *error);

/* These call matrix_own, convert by CONVERT_FIT, and change nothing when they fail. `source` has
 * the slice's shape, or both are a row or a column of the same length. */
bool slice_set(Matrix *matrix, Slice slice, const Matrix *source, Error *error);
bool slice_fill(Matrix *matrix, Slice slice, Scalar value, Error *error);
