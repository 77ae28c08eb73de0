/* A glance at a line of source, to choose between fixes. It is no parser, and decides no verdict.
 */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

/* `bins[v] += 1` has the target "bins[v]", the array "bins" and the operation '+'. */
typedef struct {
    const char *target, *array; /* "" if the line assigns nothing */
    char operation;             /* '=' for a plain assignment; ++ and -- give '+' and '-' */
} Assignment;

/* The line's last assignment outside parentheses. */
Assignment statement_assignment(Arena *arena, const char *line);

/* How often the line names the array, or -1 if it ever does so other than as the target. */
int statement_uses_of_target(const char *line, const Assignment *assignment);

/* As a whole word, outside a // comment. */
bool statement_has_word(const char *line, const char *word);
