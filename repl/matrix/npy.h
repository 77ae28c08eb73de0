/* NumPy's .npy format, versions 1 to 3. */
#pragma once

#include "matrix/matrix.h"

#include <stdio.h>

#define NPY_MAGIC "\x93NUMPY"

/* In either byte order and layout. A vector becomes a row; booleans become uchar, and halves
 * float. */
Matrix *npy_read(FILE *stream, Error *error);

/* Fails only when interrupted. */
bool npy_write(FILE *stream, const Matrix *matrix, Error *error);
