/* What the fuzz targets share. Each is one file that defines libFuzzer's entry point. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A reader either succeeds or says why not. Clears the error. */
static inline void fuzz_check_outcome(bool succeeded, Error *error) {
    if (succeeded == (error->kind != ERROR_NONE) || (!succeeded && !error->message)) abort();
    error_clear(error);
}
