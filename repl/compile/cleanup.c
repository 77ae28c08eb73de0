#include "compile/cleanup.h"

#include "base/unicode.h"
#include "compile/outline.h"

#include <ctype.h>
#include <string.h>

/* Returns the size of the character at `at`, and sets `ascii` if it is a look-alike. */
static size_t read_character(const char *at, const char **ascii) {
    uint32_t code;
    size_t size = unicode_next(at, SIZE_MAX, &code);
    const UnicodeLookalike *lookalike = code < 0x80 ? NULL : unicode_lookalike(code);
    *ascii = lookalike ? lookalike->ascii : NULL;
    return size;
}

/* The rest of a string or character of which one quote or both are curly. */
static const char *copy_quoted(Text *out, const char *at, char quote) {
    while (*at && *at != '\n') {
        const char *ascii = NULL;
        size_t size = at[0] == '\\' && at[1] ? 2 : read_character(at, &ascii);
        if (*at == quote || (*at != '\\' && ascii && *ascii == quote)) {
            text_append(out, &quote, 1);
            return at + size;
        }
        text_append(out, at, size);
        at += size;
    }
    return at;
}

static const char *copy_code_character(Text *out, const char *at) {
    const char *ascii;
    size_t size = read_character(at, &ascii);
    text_append(out, ascii ? ascii : at, ascii ? strlen(ascii) : size);
    char first = *(ascii ? ascii : at);
    return first == '"' || (ascii && first == '\'') ? copy_quoted(out, at + size, first)
                                                    : at + size;
}

/* Inside brackets, a line may well start with an operator. */
static bool is_notebook_line(const char *text, const char *at, int depth) {
    if (at > text && at[-1] != '\n') return false;
    if (text_starts_with(at + strspn(at, " \t"), "%%")) return true;
    bool continues = at > text + 1 && at[-2] == '\\';
    return depth <= 0 && !continues && (*at == '%' || *at == '!') &&
           (isalpha((unsigned char)at[1]) || at[1] == '.');
}

/* #line would make findings name lines that the file does not have. */
static bool is_renumbering(const char *text, const char *at) {
    return (at == text || at[-1] == '\n') && text_starts_with(at, "#line ");
}

void cleanup_source(Text *text) {
    Text out = {0};
    text_add(&out, "");
    int depth = 0;
    for (const char *start = text_string(text), *at = start; *at;) {
        const char *end = outline_skip_literal(start, at);
        if (is_notebook_line(start, at, depth) || is_renumbering(start, at)) {
            text_add(&out, "// ");
            end = at + strcspn(at, "\n");
        }
        depth += end == at ? (*at == '(' || *at == '{') - (*at == ')' || *at == '}') : 0;
        text_append(&out, at, (size_t)(end - at));
        at = end > at ? end : copy_code_character(&out, at);
    }
    text_free(text);
    *text = out;
}
