#include "matrices.h"

#include "base/memory.h"
#include "matrix/csv.h"

#include <stdlib.h>
#include <string.h>

Matrix *matrix_of(ElementType type, const char *cells) {
    Text text = {0}, notes = {0};
    for (; *cells; cells++) text_append(&text, *cells == ';' ? "\n" : cells, 1);
    Error error = {0};
    Matrix *matrix = csv_parse(&text, &type, &notes, &error);
    text_free(&text);
    text_free(&notes);
    if (!matrix) abort();
    return matrix;
}

void assert_outcome(Matrix *matrix, Error *error, const char *expected) {
    if (!matrix) {
        if (!strstr(error->message, expected)) assert_string_equal(error->message, expected);
        error_clear(error);
        return;
    }
    Text shown = {0};
    text_add(&shown, element_name(matrix->type));
    for (uint64_t i = 0; i < matrix_count(matrix); i++) {
        text_add(&shown, i && i % matrix->cols == 0 ? "; " : " ");
        if (matrix_is_written(matrix, i))
            scalar_format(&shown, matrix_get(matrix, i));
        else
            text_add(&shown, "_");
    }
    assert_string_equal(text_string(&shown), expected);
    text_free(&shown);
    matrix_free(matrix);
}
