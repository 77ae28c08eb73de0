/* "Did you mean": the known name that is nearest to a mistyped one. */
#pragma once

#include <stddef.h>

/* Start one as `(Suggestion){.typed = name}`. It borrows its strings. */
typedef struct {
    const char *typed;
    const char *best; /* NULL while nothing is near enough */
    size_t distance;
} Suggestion;

/* Of two names that are equally near, the earlier wins. */
void suggest_consider(Suggestion *suggestion, const char *name);
