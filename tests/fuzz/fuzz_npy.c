/* Any bytes as a .npy file. */
#include "fuzz.h"

#include "matrix/npy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FILE *stream = fmemopen((void *)data, size, "rb");
    if (!stream) return 0;
    Error error = {0};
    Matrix *matrix = npy_read(stream, &error);
    fuzz_check_outcome(matrix != NULL, &error);
    matrix_free(matrix);
    fclose(stream);
    return 0;
}
