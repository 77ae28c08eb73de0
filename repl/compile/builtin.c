#include "compile/builtin.h"

#include "base/text.h"
#include "compile/embedded.h"
#include "compile/unit.h"

#include <string.h>

const BuiltinFile *builtin_files(size_t *count) {
    *count = EMBEDDED_FILE_COUNT;
    return EMBEDDED_FILES;
}

const BuiltinFile *builtin_find(const char *path) {
    for (size_t i = 0; i < EMBEDDED_FILE_COUNT; i++)
        if (text_equal(EMBEDDED_FILES[i].path, path)) return &EMBEDDED_FILES[i];
    return NULL;
}

const BuiltinKernel *builtin_kernels(size_t *count) {
    *count = EMBEDDED_KERNEL_COUNT;
    return EMBEDDED_KERNELS;
}

const BuiltinKernel *builtin_find_kernel(const char *typed) {
    Text bare = {0};
    text_append(&bare, typed, strcspn(typed, "<"));
    const BuiltinKernel *found = NULL;
    for (size_t i = 0; i < EMBEDDED_KERNEL_COUNT && !found; i++)
        if (kernel_name_matches(EMBEDDED_KERNELS[i].name, bare.bytes)) found = &EMBEDDED_KERNELS[i];
    text_free(&bare);
    return found;
}
