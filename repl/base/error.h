/* An error is a value that points at its cause and suggests the next move. A function that can
 * fail takes an `Error *` last, and returns false or NULL after filling it in. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The names are public: `expect` takes them and --json prints them. */
typedef enum {
    ERROR_NONE,
    ERROR_USAGE,
    ERROR_SYNTAX,
    ERROR_NAME,  /* no such variable, function or kernel */
    ERROR_VALUE, /* a wrong type, shape or index */
    ERROR_FILE,
    ERROR_COMPILE,
    ERROR_LAUNCH,
    ERROR_UNSUPPORTED, /* a feature that the simulator lacks */
    ERROR_LIMIT,
    ERROR_GPU, /* no GPU, or the driver refused */
    ERROR_INTERRUPTED,
    ERROR_ASSERT,  /* the language's `assert` failed */
    ERROR_EXPECT,  /* `expect` saw something else */
    ERROR_FINDING, /* a launch's findings, already reported, ended the statement */
    ERROR_FAULT,   /* a kernel faulted on the GPU */
    ERROR_KIND_COUNT
} ErrorKind;

/* A zeroed Error is no error. It owns its strings. */
typedef struct {
    ErrorKind kind;
    char *message; /* lower case, no full stop; may have several lines */
    char *hint;    /* the next move, or NULL */
    /* Where the cause is, when `source_line` is set. */
    char *file; /* NULL for typed input */
    int line;   /* from 1 */
    char *source_line;
    size_t column, width; /* the bytes of `source_line` to underline, from 0 */
} Error;

/* These three return false, so that a caller can `return error_set(...)`. Their arguments may
 * point into the error itself. error_set drops any earlier hint and place. */
bool error_set(Error *error, ErrorKind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool error_hint(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Puts some context before the message, unless it is an interrupt's. Returns false too. */
bool error_prefix(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Points at `width` bytes from `offset` in `source`, unless the error has a place already. */
bool error_point(Error *error, const char *file, const char *source, size_t offset, size_t width);

void error_clear(Error *error);
const char *error_kind_name(ErrorKind kind);
/* 1 for a check that failed, 2 for anything refused. */
int error_exit_status(ErrorKind kind);
