#include "matrix/convert.h"

#include "base/interrupt.h"
#include "matrix/wide.h"

#include <math.h>
#include <string.h>

static bool obeys(Scalar value, ElementType type, ConvertRule rule) {
    if (rule == CONVERT_CAST) return true;
    return rule == CONVERT_FIT ? scalar_fits(value, type) : scalar_is_exact(value, type);
}

static const char *objection(Scalar value, ElementType type) {
    if (element_is_real(type))
        return scalar_fits(value, type) ? "it would be rounded" : "it is too large";
    double real = scalar_real(value);
    if (real != trunc(real)) return "it is not a whole number";
    if (real < 0) return element_is_unsigned(type) ? "it is negative" : "it is too far below zero";
    return "it is too large";
}

/* `matrix` is NULL for a lone number. */
static bool refuse(Scalar value, ElementType type, const Matrix *matrix, uint64_t index,
                   Error *error) {
    Text what = {0};
    scalar_format(&what, value);
    if (matrix) {
        text_add(&what, " at ");
        matrix_describe_cell(&what, matrix, index);
    }
    error_set(error, ERROR_VALUE, "%s does not fit the type %s: %s", text_string(&what),
              element_name(type), objection(value, type));
    text_free(&what);
    return error_hint(error, "%s(...) converts it all the same", element_name(type));
}

bool convert_scalar(Scalar value, ElementType type, ConvertRule rule, Scalar *result,
                    Error *error) {
    if (!obeys(value, type, rule)) return refuse(value, type, NULL, 0, error);
    *result = scalar_cast(value, type);
    return true;
}

static bool convert_values(Matrix *target, const Matrix *source, ConvertRule rule, Error *error) {
    Wide wide;
    for (uint64_t start = 0; start < matrix_count(source); start += wide.count) {
        if (!wide_load(&wide, source, start, error)) return false;
        for (size_t k = 0; rule != CONVERT_CAST && k < wide.count; k++)
            if (!obeys(wide_get(&wide, k), target->type, rule) &&
                matrix_is_written(source, start + k))
                return refuse(wide_get(&wide, k), target->type, source, start + k, error);
        wide_cast(&wide, target->type);
        wide_store(&wide, target, start);
    }
    return true;
}

static bool convert_known(Matrix *target, const Matrix *source, Error *error) {
    uint8_t *known = matrix_known(target);
    size_t size = element_size(target->type);
    for (uint64_t i = 0; known && i < matrix_count(source); i++) {
        if (i % WIDE_LENGTH == 0 && !interrupt_check(error)) return false;
        if (matrix_is_written(source, i)) memset(known + i * size, 0xFF, size);
    }
    return true;
}

Matrix *convert_matrix(const Matrix *matrix, ElementType type, ConvertRule rule, Error *error) {
    if (matrix->type == type) return matrix_share(matrix);
    Matrix *result = matrix_known(matrix)
                         ? matrix_new_empty(type, matrix->rows, matrix->cols, error)
                         : matrix_new(type, matrix->rows, matrix->cols, error);
    return matrix_finish(result, result && convert_values(result, matrix, rule, error) &&
                                     convert_known(result, matrix, error));
}
