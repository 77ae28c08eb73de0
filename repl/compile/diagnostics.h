/* nvcc's messages, retold against the user's own files and lines. Private to compile. */
#pragma once

#include "base/text.h"
#include "compile/sources.h"

/* What follows a #line with this name is ours, and is reported with no place. */
#define DIAGNOSTICS_OUR_FILE "warpsh"

/* Appends the first few of a severity, "error" or "warning", in whole lines, and returns how many
 * there are. */
size_t diagnostics_retell(Text *out, const char *messages, const Sources *sources,
                          const char *severity);

typedef struct {
    const SourceFile *file; /* NULL for any other */
    uint32_t line;
    const char *text;
} DiagnosticPlace;

/* Where the errors are. */
const DiagnosticPlace *diagnostics_errors(Arena *arena, const char *messages,
                                          const Sources *sources, size_t *count);
