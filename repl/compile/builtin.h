/* The files of kernels/ and lessons/, which the build puts into the binary. Nothing here parses or
 * allocates; compile_builtin makes a unit of a .cu file. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *path; /* "kernels/add.cu", "lessons/add.warp" */
    const char *text; /* ends in a NUL */
    size_t length;
} BuiltinFile;

typedef struct {
    const char *name; /* as Kernel.name; a template is listed by its instances */
    const char *path;
} BuiltinKernel;

/* Sorted by path. */
const BuiltinFile *builtin_files(size_t *count);
/* NULL if there is none. */
const BuiltinFile *builtin_find(const char *path);

/* Those of kernels/, by file and in source order. */
const BuiltinKernel *builtin_kernels(size_t *count);
/* The first that `typed` can mean, or that is another instance of its template; or NULL. */
const BuiltinKernel *builtin_find_kernel(const char *typed);
