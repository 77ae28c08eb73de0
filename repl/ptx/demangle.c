#include "ptx/demangle.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* The C++ ABI's demangler, which has no C header. */
char *abi_demangle(const char *name, char *buffer, size_t *length,
                   int *status) __asm__("__cxa_demangle");

/* The caller frees it; NULL if it is not mangled. nvcc marks its copies with $ and a number. */
static char *demangle(Arena *arena, const char *name) {
    if (!text_starts_with(name, "_Z")) return NULL;
    size_t length = strcspn(name, "$");
    int status = 0;
    return abi_demangle(name[length] ? arena_strndup(arena, name, length) : name, NULL, NULL,
                        &status);
}

/* Where the last `byte` before `end` is that no brackets enclose; NULL if there is none. */
static char *find_last_outside(const char *start, char *end, char byte, const char *openers,
                               const char *closers) {
    for (int depth = 0; end-- > start;) {
        depth += (strchr(closers, *end) != NULL) - (strchr(openers, *end) != NULL);
        if (*end == byte && depth == 0) return end;
    }
    return NULL;
}

/* Removes each "NAME::" where NAME begins with `prefix`. */
static void drop_namespaces(char *name, const char *prefix) {
    for (char *at, *end; (at = strstr(name, prefix)) && (end = strstr(at, "::"));)
        memmove(at, end + 2, strlen(end + 2) + 1);
}

const char *demangle_function(Arena *arena, const char *name) {
    char *whole = demangle(arena, name);
    if (!whole) return name;
    drop_namespaces(whole, "(anonymous namespace)");
    drop_namespaces(whole, "_INTERNAL_");
    char *end = find_last_outside(whole, whole + strlen(whole), '(', "(", ")");
    if (end) *end = '\0';
    char *operator_name = strstr(whole, "operator");
    bool is_plain = !operator_name || memchr(whole, '<', (size_t)(operator_name - whole));
    char *space = find_last_outside(whole, is_plain ? whole + strlen(whole) : operator_name, ' ',
                                    "(<{[", ")>}]");
    const char *result = arena_strdup(arena, space ? space + 1 : whole);
    free(whole);
    return result;
}

const char *demangle_variable(Arena *arena, const char *name) {
    char *whole = demangle(arena, name);
    if (!whole) return name;
    char *colon = find_last_outside(whole, whole + strlen(whole), ':', "(<{[", ")>}]");
    const char *result = arena_strdup(arena, colon ? colon + 1 : whole);
    free(whole);
    return result;
}
