#include "matrix/io.h"

#include "base/file.h"
#include "base/unicode.h"
#include "matrix/convert.h"
#include "matrix/csv.h"
#include "matrix/npy.h"

#include <string.h>
#include <strings.h>

#define TEXT_MATRIX_LIMIT ((size_t)1 << 30)

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

/* Says in which file, and passes the matrix on. */
static Matrix *from_file(Matrix *matrix, const char *path, Error *error) {
    if (matrix) return matrix;
    if (error->kind == ERROR_VALUE) error->kind = ERROR_FILE;
    error_prefix(error, "cannot read \"%s\": ", path);
    return NULL;
}

static Matrix *read_npy(const char *path, const ElementType *type, Error *error) {
    FILE *stream = file_open(path, error);
    if (!stream) return NULL;
    Matrix *stored = npy_read(stream, error);
    fclose(stream);
    Matrix *matrix =
        stored ? convert_matrix(stored, type ? *type : stored->type, CONVERT_FIT, error) : NULL;
    matrix_free(stored);
    return from_file(matrix, path, error);
}

static Matrix *parse_text(Text *contents, const ElementType *type, Text *notes, Error *error) {
    if (text_starts_with(text_string(contents), "PK\x03\x04")) {
        error_set(error, ERROR_FILE, "it is a zip archive, such as a spreadsheet or a .npz file");
        error_hint(error, "save it as CSV, or with np.save");
        return NULL;
    }
    return unicode_decode(contents, error) ? csv_parse(contents, type, notes, error) : NULL;
}

Matrix *io_read(const char *path, const ElementType *type, Text *notes, Error *error) {
    if (has_extension(path, ".npy")) return read_npy(path, type, error);
    Text contents = {0};
    if (!file_read(path, TEXT_MATRIX_LIMIT, &contents, error)) return NULL;
    Matrix *matrix = text_starts_with(text_string(&contents), NPY_MAGIC)
                         ? read_npy(path, type, error)
                         : from_file(parse_text(&contents, type, notes, error), path, error);
    text_free(&contents);
    return matrix;
}

static char separator_for(const char *path) {
    if (has_extension(path, ".tsv")) return '\t';
    return has_extension(path, ".txt") || has_extension(path, ".dat") ? ' ' : ',';
}

bool io_write(const Matrix *matrix, const char *path, Error *error) {
    FileWriter writer;
    if (!matrix_require_written(matrix, error) || !file_begin(&writer, path, error)) return false;
    bool written = has_extension(path, ".npy")
                       ? npy_write(writer.stream, matrix, error)
                       : csv_write(writer.stream, matrix, separator_for(path), error);
    if (written) return file_commit(&writer, error);
    file_abandon(&writer);
    return false;
}
