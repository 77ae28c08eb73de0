/* A growable string, and small questions about strings. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* A zeroed Text is empty. Once `bytes` is set it always ends in a NUL. */
typedef struct {
    char *bytes;
    size_t length, capacity;
} Text;

void text_append(Text *text, const char *bytes, size_t length);
void text_add(Text *text, const char *string);
void text_printf(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_vprintf(Text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
/* text_vprintf of the enclosing function's "...", which follows its parameter `format`. */
#define TEXT_PRINTF_REST(text, format)                                                             \
    do {                                                                                           \
        va_list rest;                                                                              \
        va_start(rest, format);                                                                    \
        text_vprintf(text, format, rest);                                                          \
        va_end(rest);                                                                              \
    } while (0)
const char *text_string(const Text *text) __attribute__((returns_nonnull));
void text_clear(Text *text);
void text_free(Text *text); /* leaves it empty */

bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *string, const char *prefix);
bool text_ends_with(const char *string, const char *suffix);
/* Whether `word` is one of `words`, which have a blank between them. */
bool text_has_word(const char *words, const char *word);

/* The length of the letters, digits and underscores at `at`; 0 if it is anything else. */
size_t text_word_length(const char *at);
/* Where line number `line` starts, counting from 1; the end of the string if there is none. */
const char *text_line_at(const char *string, size_t line);

/* "" for one, else "s". */
const char *text_plural(unsigned long long count);
