/* What can be told about C++ text without a compiler: where its comments, strings and definitions
 * are. Macros are not expanded. Private to compile. */
#pragma once

#include "base/memory.h"
#include "compile/unit.h"

/* The end of the comment, string or character that starts at `at` in `text`; `at` itself if none
 * does, or if a quote is never closed. */
const char *outline_skip_literal(const char *text, const char *at);

/* A copy of the text with spaces for its comments, literals and, if asked, preprocessor lines.
 * The caller frees it. */
char *outline_mask(const char *text, bool hide_directives);

/* The last that is not blank. */
uint32_t outline_last_line(const char *text);

/* The lines of the function whose name is on `line`, with the comment above it. */
void outline_definition(const char *text, uint32_t line, uint32_t *first, uint32_t *last);

/* The bytes between the braces of the plain host function that `line` is in; false if it is in
 * anything else. */
bool outline_host_body(const char *text, uint32_t line, size_t *start, size_t *end);

typedef LIST(KernelTemplate) OutlineTemplates;

/* Appends the __global__ templates that the file defines. */
void outline_templates(Arena *arena, const PtxFile *file, OutlineTemplates *templates);
