#include "matrix/reference.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "matrix/convert.h"
#include "matrix/wide.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Transpose */

enum { TILE = 32 };

static inline void transpose_tile(const Matrix *in, Matrix *out, uint64_t top, uint64_t left,
                                  size_t size) {
    const uint8_t *from = matrix_data(in);
    uint8_t *to = matrix_data(out);
    uint64_t rows = in->rows, cols = in->cols;
    for (uint64_t col = left; col < MIN(left + TILE, cols); col++)
        for (uint64_t row = top; row < MIN(top + TILE, rows); row++)
            memcpy(to + (col * rows + row) * size, from + (row * cols + col) * size, size);
}

Matrix *reference_transpose(const Matrix *matrix, Error *error) {
    if (!matrix_require_written(matrix, error)) return NULL;
    Matrix *result = matrix_new(matrix->type, matrix->cols, matrix->rows, error);
    size_t size = element_size(matrix->type);
    for (uint64_t top = 0; result && top < matrix->rows; top += TILE) {
        for (uint64_t left = 0; left < matrix->cols; left += TILE) {
            if (!interrupt_check(error)) return matrix_finish(result, false);
            if (size == sizeof(float)) /* the usual size, as a constant, makes the copy one move */
                transpose_tile(matrix, result, top, left, sizeof(float));
            else
                transpose_tile(matrix, result, top, left, size);
        }
    }
    return result;
}

/* Sort: by radix, on unsigned keys that order as the elements do. */

enum { DIGIT_BITS = 8, DIGIT_VALUES = 1 << DIGIT_BITS, POLL_EVERY = 1 << 16 };
#define TOP_BIT ((uint64_t)1 << 63)

static uint64_t key_of(Scalar value) {
    if (element_is_unsigned(value.type)) return value.u;
    if (!element_is_real(value.type)) return value.u ^ TOP_BIT;
    return value.u & TOP_BIT && !isnan(value.f) ? ~value.u : value.u | TOP_BIT;
}

static uint64_t bits_of(uint64_t key, ElementType type) {
    if (element_is_unsigned(type)) return key;
    return element_is_real(type) && !(key & TOP_BIT) ? ~key : key ^ TOP_BIT;
}

static bool sort_by_digit(const uint64_t *from, uint64_t *to, uint64_t count, int shift,
                          Error *error) {
    uint64_t place[DIGIT_VALUES + 1] = {0};
    for (uint64_t i = 0; i < count; i++) {
        if (i % POLL_EVERY == 0 && !interrupt_check(error)) return false;
        place[(from[i] >> shift) % DIGIT_VALUES + 1]++;
    }
    for (int digit = 0; digit < DIGIT_VALUES; digit++) place[digit + 1] += place[digit];
    for (uint64_t i = 0; i < count; i++) {
        if (i % POLL_EVERY == 0 && !interrupt_check(error)) return false;
        to[place[(from[i] >> shift) % DIGIT_VALUES]++] = from[i];
    }
    return true;
}

static bool sort_keys(uint64_t *keys, uint64_t count, Error *error) {
    Matrix *spare = matrix_new(TYPE_ULONG, 1, count, error);
    bool sorted = spare != NULL;
    for (int shift = 0; sorted && shift < 64; shift += 2 * DIGIT_BITS)
        sorted = sort_by_digit(keys, matrix_data(spare), count, shift, error) &&
                 sort_by_digit(matrix_data(spare), keys, count, shift + DIGIT_BITS, error);
    matrix_free(spare);
    return sorted;
}

static bool read_keys(const Matrix *matrix, uint64_t *keys, Error *error) {
    Wide wide;
    for (uint64_t start = 0; start < matrix_count(matrix); start += wide.count) {
        if (!wide_load(&wide, matrix, start, error)) return false;
        for (size_t k = 0; k < wide.count; k++) keys[start + k] = key_of(wide_get(&wide, k));
    }
    return true;
}

static Matrix *matrix_of_keys(const Matrix *shape, const uint64_t *keys, Error *error) {
    Matrix *result = matrix_new(shape->type, shape->rows, shape->cols, error);
    Wide wide;
    for (uint64_t start = 0; result && start < matrix_count(result); start += wide.count) {
        if (!wide_prepare(&wide, result, start, error)) return matrix_finish(result, false);
        for (size_t k = 0; k < wide.count; k++) wide.u[k] = bits_of(keys[start + k], wide.type);
        wide_store(&wide, result, start);
    }
    return result;
}

Matrix *reference_sort(const Matrix *matrix, Error *error) {
    if (!matrix_require_written(matrix, error)) return NULL;
    Matrix *keys = matrix_new(TYPE_ULONG, matrix->rows, matrix->cols, error);
    bool sorted = keys && read_keys(matrix, matrix_data(keys), error) &&
                  sort_keys(matrix_data(keys), matrix_count(keys), error);
    Matrix *result = sorted ? matrix_of_keys(matrix, matrix_data(keys), error) : NULL;
    matrix_free(keys);
    return result;
}

/* Largest square */

static bool refuse_cell(const Matrix *matrix, uint64_t index, Error *error) {
    Text what = {0};
    matrix_describe_cell(&what, matrix, index);
    text_add(&what, " is ");
    scalar_format(&what, matrix_get(matrix, index));
    error_set(error, ERROR_VALUE, "every element must be 0 or 1, and %s", text_string(&what));
    text_free(&what);
    return error_hint(error, "`M != 0` makes such a matrix");
}

/* sides[col] is the side of the largest square that ends at `col`, in this row up to the current
 * column and in the row above from there on. */
static bool find_square(const Matrix *ints, int32_t *sides, int32_t best[3], Error *error) {
    const int32_t *cells = matrix_data(ints);
    for (uint64_t row = 0; row < ints->rows; row++) {
        int32_t left = 0, diagonal = 0;
        for (uint64_t col = 0; col < ints->cols; col++, cells++) {
            if (col % POLL_EVERY == 0 && !interrupt_check(error)) return false;
            if (*cells & ~1) return refuse_cell(ints, row * ints->cols + col, error);
            int32_t above = sides[col], smaller = MIN(above, diagonal);
            sides[col] = left = (MIN(left, smaller) + 1) * *cells;
            diagonal = above;
            if (left <= best[0]) continue;
            best[0] = left;
            best[1] = (int32_t)(row + 1 - (uint64_t)left);
            best[2] = (int32_t)(col + 1 - (uint64_t)left);
        }
    }
    return true;
}

Matrix *reference_maxsquare(const Matrix *matrix, Error *error) {
    if (!matrix_require_written(matrix, error)) return NULL;
    Matrix *ints = convert_matrix(matrix, TYPE_INT, CONVERT_EXACT, error);
    Matrix *sides = ints ? matrix_new(TYPE_INT, 1, matrix->cols, error) : NULL;
    Matrix *best = sides ? matrix_new(TYPE_INT, 1, 3, error) : NULL;
    bool found = best && find_square(ints, matrix_data(sides), matrix_data(best), error);
    matrix_free(ints);
    matrix_free(sides);
    return matrix_finish(best, found);
}

/* Product: in doubles or in ulongs, which wrap as every narrower integer does. */

static void add_scaled_row(Matrix *product, uint64_t row, Scalar factor, const Matrix *b,
                           uint64_t b_row) {
    uint64_t cols = b->cols;
    if (product->type == TYPE_DOUBLE) {
        double *to = (double *)matrix_data(product) + row * cols;
        const double *from = (const double *)matrix_data(b) + b_row * cols;
        for (uint64_t col = 0; col < cols; col++) to[col] += factor.f * from[col];
    } else {
        uint64_t *to = (uint64_t *)matrix_data(product) + row * cols;
        const uint64_t *from = (const uint64_t *)matrix_data(b) + b_row * cols;
        for (uint64_t col = 0; col < cols; col++) to[col] += factor.u * from[col];
    }
}

/* A few rows of `b` at a time, so that they stay in the cache. */
static Matrix *multiply(const Matrix *a, const Matrix *b, Error *error) {
    Matrix *product = matrix_new(b->type, a->rows, b->cols, error);
    for (uint64_t first = 0; product && first < b->rows; first += TILE) {
        for (uint64_t row = 0; row < a->rows; row++) {
            if (!interrupt_check(error)) return matrix_finish(product, false);
            for (uint64_t k = first; k < MIN(first + TILE, b->rows); k++)
                add_scaled_row(product, row, scalar_cast(matrix_get(a, row * a->cols + k), b->type),
                               b, k);
        }
    }
    return product;
}

Matrix *reference_matmul(const Matrix *a, const Matrix *b, Error *error) {
    if (a->cols != b->rows) {
        error_set(error, ERROR_VALUE,
                  "cannot multiply %" PRIu64 "×%" PRIu64 " by %" PRIu64 "×%" PRIu64
                  ": the first needs as many columns as the second has rows",
                  a->rows, a->cols, b->rows, b->cols);
        return NULL;
    }
    if (!matrix_require_written(a, error) || !matrix_require_written(b, error)) return NULL;
    ElementType type = element_common(a->type, b->type);
    Matrix *wide_b =
        convert_matrix(b, element_is_real(type) ? TYPE_DOUBLE : TYPE_ULONG, CONVERT_CAST, error);
    Matrix *product = wide_b ? multiply(a, wide_b, error) : NULL;
    Matrix *result = product ? convert_matrix(product, type, CONVERT_CAST, error) : NULL;
    matrix_free(wide_b);
    matrix_free(product);
    return result;
}
