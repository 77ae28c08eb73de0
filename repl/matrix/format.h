/* A matrix as people read it: aligned columns, with the middle left out of a large one. */
#pragma once

#include "matrix/matrix.h"

typedef struct {
    size_t width; /* terminal columns; 0 for no limit */
    size_t rows;  /* the most rows to show; 0 for all */
    bool ascii;   /* "." and "..." in place of "·" and "…" */
} FormatOptions;

/* Appends the rows, each ending in a newline, without a heading. Returns whether any cell was left
 * out. */
bool format_matrix(Text *out, const Matrix *matrix, FormatOptions options);
