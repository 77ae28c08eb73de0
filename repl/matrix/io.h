/* Matrices in files: CSV, TSV, space-separated text and NumPy's .npy. */
#pragma once

#include "matrix/matrix.h"

/* `type` is NULL where the user named none: a .npy file then keeps its own, and text is float, or
 * an integer type if it has only whole numbers and a float would change one. What the user should
 * be told (a skipped header, rounding) is appended to `notes`, in whole lines that are safe to
 * print. */
Matrix *io_read(const char *path, const ElementType *type, Text *notes, Error *error);

/* Atomic. The extension picks the format: .npy, .tsv, .txt or .dat (spaces), else CSV. */
bool io_write(const Matrix *matrix, const char *path, Error *error);
