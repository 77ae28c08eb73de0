#include "matrix/wide.h"

#include "base/interrupt.h"
#include "base/memory.h"

bool wide_prepare(Wide *wide, const Matrix *matrix, uint64_t start, Error *error) {
    wide->type = matrix->type;
    wide->count = MIN(matrix_count(matrix) - start, WIDE_LENGTH);
    return interrupt_check(error);
}

bool wide_load(Wide *wide, const Matrix *matrix, uint64_t start, Error *error) {
    if (!wide_prepare(wide, matrix, start, error)) return false;
    const void *data = matrix_data(matrix);
    size_t count = wide->count;
    switch (matrix->type) {
#define LOAD(type, Type, field, name)                                                              \
    case type:                                                                                     \
        for (size_t k = 0; k < count; k++) wide->field[k] = +((const Type *)data)[start + k];      \
        break;
        ELEMENT_TYPES(LOAD)
    case TYPE_COUNT: break;
    }
    return true;
}

void wide_store(const Wide *wide, Matrix *matrix, uint64_t start) {
    void *data = matrix_data(matrix);
    size_t count = wide->count;
    switch (matrix->type) {
#define STORE(type, Type, field, name)                                                             \
    case type:                                                                                     \
        for (size_t k = 0; k < count; k++) ((Type *)data)[start + k] = (Type)wide->field[k];       \
        break;
        ELEMENT_TYPES(STORE)
    case TYPE_COUNT: break;
    }
}

void wide_cast(Wide *wide, ElementType type) {
    bool same_bits = wide->type == type || (wide->type == TYPE_FLOAT && type == TYPE_DOUBLE);
    for (size_t k = 0; !same_bits && k < wide->count; k++)
        wide->u[k] = scalar_cast(wide_get(wide, k), type).u;
    wide->type = type;
}
