/* A stretch of a script or of typed input. It keeps the text around it, so that an error can show
 * the whole line and its number. */
#pragma once

#include "base/error.h"

/* It borrows its strings. */
typedef struct {
    const char *file; /* as the user named it; NULL for typed input. Paths are relative to it. */
    const char *text; /* ends in a NUL */
    size_t start, end;
    int lines_before; /* the lines of the file that come before `text` */
} Source;

/* All of `text`. */
Source source_of(const char *file, const char *text);
/* Other bytes of the same text. */
Source source_part(Source source, size_t start, size_t end);
/* The same stretch, with a text that starts on its first line. Finding a line's number takes as
 * long as the text before it, so a long script is moved along with this. */
Source source_from_own_line(Source source);

/* Underlines the stretch, unless the error has a place already. Returns false. */
bool source_blame(Source source, Error *error);

/* A path that was written in this source, as seen from the current folder. The caller frees it. */
char *source_resolve(Source source, const char *path) __attribute__((returns_nonnull));
