#include "lang/value.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>

Value value_text(const char *text) {
    return (Value){.kind = VALUE_TEXT, .text = memory_strdup(text)};
}

Value value_copy(const Value *value) {
    if (value->kind == VALUE_MATRIX) return value_matrix(matrix_share(value->matrix));
    if (value->kind == VALUE_TEXT) return value_text(value->text);
    return *value;
}

void value_free(Value *value) {
    if (value->kind == VALUE_MATRIX) matrix_free(value->matrix);
    if (value->kind == VALUE_TEXT) free(value->text);
    *value = (Value){0};
}

bool value_refuse(const Value *value, const char *what, const char *wanted, Error *error) {
    Text given = {0};
    value_describe(&given, value);
    error_set(error, ERROR_VALUE, "%s must be %s, not %s", what, wanted, text_string(&given));
    text_free(&given);
    return false;
}

bool value_to_number(const Value *value, const char *what, Scalar *number, Error *error) {
    if (value->kind == VALUE_NUMBER) {
        *number = value->number;
        return true;
    }
    if (value->kind != VALUE_MATRIX || matrix_count(value->matrix) != 1)
        return value_refuse(value, what, "a number", error);
    *number = matrix_get(value->matrix, 0);
    return matrix_require_written(value->matrix, error);
}

bool value_to_integer(const Value *value, const char *what, int64_t *integer, Error *error) {
    Scalar number = {0};
    if (!value_to_number(value, what, &number, error)) return false;
    if (!scalar_is_exact(number, TYPE_LONG)) {
        bool is_real = element_is_real(number.type);
        return value_refuse(value, what, is_real ? "a whole number" : "less than 2^63", error);
    }
    *integer = scalar_cast(number, TYPE_LONG).i;
    return true;
}

void value_describe(Text *out, const Value *value) {
    switch (value->kind) {
    case VALUE_NONE: text_add(out, "nothing"); break;
    case VALUE_TEXT: text_printf(out, "the text \"%.60s\"", value->text); break;
    case VALUE_TYPE: text_printf(out, "the type %s", element_name(value->type)); break;
    case VALUE_NUMBER:
    case VALUE_DIM3: value_format(out, value); break;
    case VALUE_MATRIX:
        text_add(out, "a ");
        matrix_describe(out, value->matrix);
        text_add(out, " matrix");
        break;
    }
}

static void format_on_one_line(Text *out, const Matrix *matrix) {
    text_add(out, "[");
    for (uint64_t i = 0; i < matrix_count(matrix); i++) {
        if (i) text_add(out, i % matrix->cols ? " " : "; ");
        if (matrix_is_written(matrix, i))
            scalar_format(out, matrix_get(matrix, i));
        else
            text_add(out, "·");
    }
    text_add(out, "]");
}

void value_format(Text *out, const Value *value) {
    switch (value->kind) {
    case VALUE_NONE: break;
    case VALUE_NUMBER: scalar_format(out, value->number); break;
    case VALUE_TEXT: text_add(out, value->text); break;
    case VALUE_TYPE: text_add(out, element_name(value->type)); break;
    case VALUE_DIM3:
        text_printf(out, "dim3(%" PRId64 ", %" PRId64 ", %" PRId64 ")", value->dim3[0],
                    value->dim3[1], value->dim3[2]);
        break;
    case VALUE_MATRIX:
        if (matrix_count(value->matrix) <= VALUE_LONGEST_FORMATTED)
            format_on_one_line(out, value->matrix);
        else
            value_describe(out, value);
        break;
    }
}
