#include "matrix/matrix.h"

#include "base/capacity.h"
#include "base/interrupt.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SCAN_CHUNK = 4096,
    HUGE_PAGE = 2 << 20,
    ASK_SYSTEM_EVERY = 16 << 20, /* bytes allocated; asking takes longer than a small allocation */
};

struct MatrixStorage {
    size_t holders;
    uint64_t stamp, size;
    uint8_t *data, *known;
    uint64_t gap; /* where `known` was last seen incomplete: the first place to look again */
};

/* Both are facts about the process, whichever session or test makes the matrices. */
static atomic_uint_fast64_t last_stamp, allocated_bytes;

/* Blocks of memory */

static bool out_of_memory(const Matrix *shape, const char *problem, double limit, Error *error) {
    Text message = {0};
    text_add(&message, "a ");
    matrix_describe(&message, shape);
    text_add(&message, " matrix needs ");
    capacity_describe(&message, (double)shape->rows * (double)shape->cols *
                                    (double)element_size(shape->type));
    text_printf(&message, ", %s", problem);
    if (limit >= 0) capacity_describe(&message, limit);
    error_set(error, ERROR_LIMIT, "%s", text_string(&message));
    text_free(&message);
    return false;
}

/* Page faults are most of the cost of filling a large matrix. */
static void prefer_huge_pages(uint8_t *block, uint64_t size) {
    uint64_t skipped = -(uintptr_t)block % HUGE_PAGE;
    if (size >= skipped + HUGE_PAGE)
        madvise(block + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

/* Zeros, a byte for each of the matrix's. Pages cost nothing until they are written. */
static uint8_t *block_new(const Matrix *shape, Error *error) {
    uint64_t size = matrix_bytes(shape), before = allocated_bytes;
    bool should_ask = (before + size) / ASK_SYSTEM_EVERY != before / ASK_SYSTEM_EVERY;
    uint64_t available = should_ask ? capacity_free(before) : UINT64_MAX;
    uint8_t *block = size <= available ? calloc(1, size) : NULL;
    if (!block) {
        if (size > available)
            out_of_memory(shape, "and the free memory is only ", (double)available, error);
        else
            out_of_memory(shape, "more memory than the system allows this process", -1, error);
        error_hint(error, "use a smaller size or type, or free a large matrix with `NAME = 0`");
        return NULL;
    }
    prefer_huge_pages(block, size);
    allocated_bytes += size;
    return block;
}

static void block_free(uint8_t *block, uint64_t size) {
    if (block) allocated_bytes -= size;
    free(block);
}

static bool is_all(const uint8_t *bytes, uint64_t size, uint8_t value) {
    return bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* Into zeros, so that the pages which were never written stay free in the copy too. */
static bool block_copy(uint8_t *target, const uint8_t *source, uint64_t size, Error *error) {
    for (uint64_t at = 0; at < size; at += SCAN_CHUNK) {
        uint64_t length = MIN(size - at, SCAN_CHUNK);
        if (at && !interrupt_check(error)) return false;
        if (!is_all(source + at, length, 0)) memcpy(target + at, source + at, length);
    }
    return true;
}

/* Storage */

static void storage_release(MatrixStorage *storage) {
    if (--storage->holders) return;
    block_free(storage->data, storage->size);
    block_free(storage->known, storage->size);
    free(storage);
}

static MatrixStorage *storage_new(const Matrix *shape, bool with_known, Error *error) {
    MatrixStorage *storage = memory_alloc(sizeof *storage);
    *storage = (MatrixStorage){.holders = 1, .stamp = ++last_stamp, .size = matrix_bytes(shape)};
    storage->data = block_new(shape, error);
    if (storage->data && with_known) storage->known = block_new(shape, error);
    if (storage->data && (storage->known || !with_known)) return storage;
    storage_release(storage);
    return NULL;
}

static Matrix *create(Matrix shape, bool is_empty, Error *error) {
    if (shape.rows == 0 || shape.cols == 0) {
        error_set(error, ERROR_VALUE, "a matrix needs at least one row and one column");
        return NULL;
    }
    if (shape.rows > MATRIX_MAX_BYTES / element_size(shape.type) / shape.cols) {
        out_of_memory(&shape, "and the limit is ", MATRIX_MAX_BYTES, error);
        return NULL;
    }
    shape.storage = storage_new(&shape, is_empty, error);
    return shape.storage ? memcpy(memory_alloc(sizeof shape), &shape, sizeof shape) : NULL;
}

Matrix *matrix_new(ElementType type, uint64_t rows, uint64_t cols, Error *error) {
    return create((Matrix){.type = type, .rows = rows, .cols = cols}, false, error);
}

Matrix *matrix_new_empty(ElementType type, uint64_t rows, uint64_t cols, Error *error) {
    return create((Matrix){.type = type, .rows = rows, .cols = cols}, true, error);
}

void matrix_free(Matrix *matrix) {
    if (matrix) storage_release(matrix->storage);
    free(matrix);
}

Matrix *matrix_share(const Matrix *matrix) {
    Matrix *copy = memory_alloc(sizeof *copy);
    *copy = *matrix;
    copy->storage->holders++;
    return copy;
}

void matrix_replace(Matrix *target, const Matrix *source) {
    MatrixStorage *old = target->storage;
    *target = *source;
    target->storage->holders++;
    storage_release(old);
}

Matrix *matrix_reshape(const Matrix *matrix, uint64_t rows, uint64_t cols, Error *error) {
    uint64_t count = matrix_count(matrix);
    if (cols == 0 || count % cols != 0 || count / cols != rows) {
        error_set(error, ERROR_VALUE,
                  "%" PRIu64 " element%s cannot be reshaped to %" PRIu64 "×%" PRIu64, count,
                  text_plural(count), rows, cols);
        return NULL;
    }
    Matrix *copy = matrix_share(matrix);
    copy->rows = rows;
    copy->cols = cols;
    return copy;
}

bool matrix_own(Matrix *matrix, Error *error) {
    MatrixStorage *shared = matrix->storage;
    if (shared->holders == 1) {
        shared->stamp = ++last_stamp;
        return true;
    }
    MatrixStorage *own = storage_new(matrix, shared->known != NULL, error);
    if (!own) return false;
    bool copied = block_copy(own->data, shared->data, own->size, error) &&
                  (!shared->known || block_copy(own->known, shared->known, own->size, error));
    if (copied) matrix->storage = own;
    storage_release(copied ? shared : own);
    return copied;
}

uint64_t matrix_stamp(const Matrix *matrix) {
    return matrix->storage->stamp;
}

size_t matrix_holders(const Matrix *matrix) {
    return matrix->storage->holders;
}

/* Elements */

uint64_t matrix_count(const Matrix *matrix) {
    return matrix->rows * matrix->cols;
}

uint64_t matrix_bytes(const Matrix *matrix) {
    return matrix_count(matrix) * element_size(matrix->type);
}

void *matrix_data(const Matrix *matrix) {
    return matrix->storage->data;
}

Scalar matrix_get(const Matrix *matrix, uint64_t index) {
    return scalar_load(matrix->type, matrix->storage->data + index * element_size(matrix->type));
}

void matrix_set(Matrix *matrix, uint64_t index, Scalar value) {
    size_t size = element_size(matrix->type);
    scalar_store(scalar_cast(value, matrix->type), matrix->storage->data + index * size);
    if (matrix->storage->known) memset(matrix->storage->known + index * size, 0xFF, size);
}

/* Unwritten cells */

uint8_t *matrix_known(const Matrix *matrix) {
    return matrix->storage->known;
}

bool matrix_is_written(const Matrix *matrix, uint64_t index) {
    size_t size = element_size(matrix->type);
    return !matrix->storage->known || is_all(matrix->storage->known + index * size, size, 0xFF);
}

/* The first incomplete byte from `start` to `end`, or `end`. */
static uint64_t find_gap(const uint8_t *known, uint64_t start, uint64_t end) {
    while (end - start > SCAN_CHUNK && is_all(known + start, SCAN_CHUNK, 0xFF)) start += SCAN_CHUNK;
    while (start < end && known[start] == 0xFF) start++;
    return start;
}

bool matrix_find_unwritten(const Matrix *matrix, uint64_t *index) {
    const MatrixStorage *storage = matrix->storage;
    if (!storage->known) return false;
    *index = find_gap(storage->known, 0, storage->size) / element_size(matrix->type);
    return *index < matrix_count(matrix);
}

bool matrix_require_written(const Matrix *matrix, Error *error) {
    uint64_t index;
    if (!matrix_find_unwritten(matrix, &index)) return true;
    Text cell = {0};
    matrix_describe_cell(&cell, matrix, index);
    error_set(error, ERROR_VALUE, "element %s was never written", text_string(&cell));
    text_free(&cell);
    return error_hint(error, "`empty` leaves elements without a value; `zeros` gives them one");
}

void matrix_settle(Matrix *matrix) {
    MatrixStorage *storage = matrix->storage;
    if (!storage->known) return;
    storage->gap = find_gap(storage->known, storage->gap, storage->size);
    if (storage->gap == storage->size) storage->gap = find_gap(storage->known, 0, storage->size);
    if (storage->gap == storage->size) matrix_mark_written(matrix);
}

void matrix_mark_written(Matrix *matrix) {
    block_free(matrix->storage->known, matrix->storage->size);
    matrix->storage->known = NULL;
}

bool matrix_track_unwritten(Matrix *matrix, Error *error) {
    MatrixStorage *storage = matrix->storage;
    if (storage->known) return true;
    storage->known = block_new(matrix, error);
    if (!storage->known) return false;
    memset(storage->known, 0xFF, storage->size);
    return true;
}

void matrix_describe(Text *out, const Matrix *matrix) {
    text_printf(out, "%" PRIu64 "×%" PRIu64 " %s", matrix->rows, matrix->cols,
                element_name(matrix->type));
}

void matrix_describe_cell(Text *out, const Matrix *matrix, uint64_t index) {
    if (matrix->rows == 1)
        text_printf(out, "[%" PRIu64 "]", index);
    else
        text_printf(out, "[%" PRIu64 ", %" PRIu64 "]", index / matrix->cols, index % matrix->cols);
}
