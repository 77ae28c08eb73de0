#include "analysis/statement.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

static bool is_word_char(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static const char *end_of_code(const char *line) {
    const char *comment = strstr(line, "//");
    return comment ? comment : line + strlen(line);
}

/* From `from` on; NULL if there is none. */
static const char *find_word(const char *line, const char *from, const char *word) {
    const char *end = end_of_code(line);
    size_t length = strlen(word);
    for (const char *at = from; length > 0 && (at = strstr(at, word)) && at < end; at++)
        if ((at == line || !is_word_char(at[-1])) && !is_word_char(at[length])) return at;
    return NULL;
}

bool statement_has_word(const char *line, const char *word) {
    return find_word(line, line, word) != NULL;
}

/* The operator that assigns at `at`, or 0. */
static char operator_at(const char *line, const char *at) {
    if ((at[0] == '+' || at[0] == '-') && at[1] == at[0]) return at[0];
    if (at[0] && strchr("+-*/|&^", at[0]) && at[1] == '=') return at[0];
    if (at[0] != '=' || at[1] == '=' || (at > line && strchr("+-*/|&^=!<>%", at[-1]))) return 0;
    return '=';
}

static Assignment assignment_of(Arena *arena, const char *start, const char *at, char operation) {
    start += strspn(start, " \t");
    if (text_starts_with(start, "else ")) start += strlen("else ");
    const char *end = at;
    if (start >= at) { /* ++x */
        start = at + 2;
        end = start + strcspn(start, ";");
    }
    while (end > start && isspace((unsigned char)end[-1])) end--;
    if (end > start && *start == '(' && end[-1] == ')') start++, end--;
    const char *name = start;
    while (name < end && !is_word_char(*name)) name++;
    size_t length = 0;
    while (is_word_char(name[length])) length++;
    return (Assignment){.target = arena_strndup(arena, start, (size_t)(end - start)),
                        .array = arena_strndup(arena, name, length),
                        .operation = operation};
}

Assignment statement_assignment(Arena *arena, const char *line) {
    Assignment last = {.target = "", .array = ""};
    const char *start = line;
    int depth = 0;
    for (const char *at = line, *end = end_of_code(line); at < end; at++) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (depth != 0) continue;
        bool ends_condition = *at == ')' && at[1] == ' ' && !operator_at(line, at + 2);
        if (*at == ';' || *at == '{' || ends_condition) start = at + 1;
        char operation = operator_at(line, at);
        if (operation) last = assignment_of(arena, start, at, operation);
    }
    return last;
}

int statement_uses_of_target(const char *line, const Assignment *assignment) {
    const char *from_name = strstr(assignment->target, assignment->array);
    int count = 0;
    for (const char *at = line; (at = find_word(line, at, assignment->array)); at++, count++)
        if (!text_starts_with(at, from_name)) return -1;
    return count;
}
