#include "compile/host_code.h"

#include "base/text.h"
#include "compile/diagnostics.h"
#include "compile/outline.h"

#include <stdlib.h>
#include <string.h>

/* Device code cannot throw, so a function that only looked like the host's still fails. */
#define EMPTY_BODY "throw 0;"

static bool mentions_runtime(const char *line) {
    return memmem(line, strcspn(line, "\n"), "cuda", strlen("cuda")) != NULL;
}

/* Its lines stay, and so do its directives, which may define what later code uses. */
static const char *without_body(Arena *arena, const char *text, size_t start, size_t end) {
    char *body = outline_mask(arena_strndup(arena, text + start, end - start), false);
    char *code = outline_mask(body, true);
    for (size_t i = 0; body[i]; i++)
        if (code[i] == body[i] && body[i] != '\n') body[i] = ' ';
    const char *result =
        arena_printf(arena, "%.*s" EMPTY_BODY "%s%s", (int)start, text, body, text + end);
    free(body);
    free(code);
    return result;
}

static void reword(const char *messages, Text *warnings) {
    static const char ERROR[] = "): error: ";
    for (const char *at; (at = strstr(messages, ERROR)); messages = at + strlen(ERROR))
        text_printf(warnings, "%.*s): warning: host code left out: ", (int)(at - messages),
                    messages);
    text_add(warnings, messages);
}

const char *host_code_drop(Arena *arena, const Sources *sources, const char *messages,
                           Text *warnings) {
    const SourceFile *file = sources->files.items;
    size_t count = 0, start = 0, end = 0;
    const DiagnosticPlace *errors = diagnostics_errors(arena, messages, sources, &count);
    const char *text = file->copy_text;
    for (size_t i = 0; i < count; i++) {
        bool is_runtimes = mentions_runtime(errors[i].text) ||
                           mentions_runtime(text_line_at(file->text, errors[i].line));
        if (errors[i].file != file || !is_runtimes ||
            !outline_host_body(text, errors[i].line, &start, &end))
            return NULL;
        text = without_body(arena, text, start, end);
    }
    if (count) reword(messages, warnings);
    return count ? text : NULL;
}
