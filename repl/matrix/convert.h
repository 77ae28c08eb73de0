/* Changing the element type. Unwritten cells stay unwritten. */
#pragma once

#include "matrix/matrix.h"

typedef enum {
    CONVERT_CAST,  /* scalar_cast: `int(A)` */
    CONVERT_FIT,   /* scalar_fits, or ERROR_VALUE naming the cell: an assignment, a file */
    CONVERT_EXACT, /* scalar_is_exact, or the same: a function's argument */
} ConvertRule;

/* Constant time when the type is the same already. */
Matrix *convert_matrix(const Matrix *matrix, ElementType type, ConvertRule rule, Error *error);
bool convert_scalar(Scalar value, ElementType type, ConvertRule rule, Scalar *result, Error *error);
