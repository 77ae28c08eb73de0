#include "compile/outline.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAMESPACES = 32, MAX_RAW_DELIMITER = 16 };

static const char BLANKS[] = " \t\n\v\f";

/* R"delimiter( ... )delimiter" */
static const char *skip_raw_string(const char *quote) {
    size_t length = strcspn(quote + 1, "(\n");
    if (length > MAX_RAW_DELIMITER || quote[1 + length] != '(') return quote;
    for (const char *at = quote; (at = strchr(at + 1, ')'));)
        if (strncmp(at + 1, quote + 1, length) == 0 && at[1 + length] == '"')
            return at + length + 2;
    return quote;
}

static const char *skip_quoted(const char *quote) {
    const char *at = quote + 1;
    for (; *at && *at != *quote && *at != '\n'; at++)
        if (at[0] == '\\' && at[1]) at++;
    return *at == *quote ? at + 1 : quote;
}

const char *outline_skip_literal(const char *text, const char *at) {
    if (at[0] == '/' && at[1] == '/') return at + strcspn(at, "\n");
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (*at == '"') return at > text && at[-1] == 'R' ? skip_raw_string(at) : skip_quoted(at);
    bool separates_digits = at > text && isxdigit((unsigned char)at[-1]);
    return *at == '\'' && !separates_digits ? skip_quoted(at) : at;
}

static void blank(char *start, const char *end) {
    for (; start < end; start++)
        if (*start != '\n') *start = ' ';
}

static void blank_directives(char *mask) {
    for (char *at = mask; *(at += strspn(at, BLANKS));) {
        char *end = at + strcspn(at, "\n");
        while (*at == '#' && *end && end[-1] == '\\') end += 1 + strcspn(end + 1, "\n");
        if (*at == '#') blank(at, end);
        at = end;
    }
}

char *outline_mask(const char *text, bool hide_directives) {
    char *mask = memory_strdup(text);
    for (const char *at = text; *at;) {
        const char *end = outline_skip_literal(text, at);
        blank(mask + (at - text), mask + (end - text));
        at = MAX(end, at + 1);
    }
    if (hide_directives) blank_directives(mask);
    return mask;
}

static uint32_t line_number(const char *text, const char *at) {
    uint32_t line = 1;
    for (; text < at; text++) line += *text == '\n';
    return line;
}

uint32_t outline_last_line(const char *text) {
    const char *end = text + strlen(text);
    while (end > text && strchr(BLANKS, end[-1])) end--;
    return line_number(text, end);
}

/* Just past the bracket that closes the one at `at`; the end of the text if none does. */
static const char *skip_brackets(const char *at, char opener, char closer) {
    for (size_t open = 0; *at; at++) {
        open += *at == opener;
        if (*at == closer && --open == 0) return at + 1;
    }
    return at;
}

static const char *declaration_start(const char *mask, const char *at) {
    while (at > mask && !strchr(";{}", at[-1])) at--;
    return at + strspn(at, BLANKS);
}

static bool is_comment_line(const char *text, const char *mask, uint32_t line) {
    size_t start = (size_t)(text_line_at(text, line) - text);
    size_t first = start + strspn(text + start, " \t");
    return text[first] != '\n' && text[first] != '#' &&
           mask[start + strspn(mask + start, " \t")] == '\n';
}

static bool contains(const char *start, const char *end, const char *word) {
    return memmem(start, (size_t)(end - start), word, strlen(word)) != NULL;
}

/* A kernel that a macro defines has just its one line. */
static void find_extent(const char *text, const char *mask, uint32_t line, uint32_t *first,
                        uint32_t *last) {
    const char *at = text_line_at(mask, line), *body = at + strcspn(at, "{;");
    const char *start = declaration_start(mask, at);
    *first = *last = line;
    if (start >= text_line_at(at, 2) || !contains(start, text_line_at(at, 2), "__global__")) return;
    *first = MIN(line, line_number(mask, start));
    while (*first > 1 && is_comment_line(text, mask, *first - 1)) --*first;
    if (*body == '{') *last = line_number(mask, skip_brackets(body, '{', '}'));
}

void outline_definition(const char *text, uint32_t line, uint32_t *first, uint32_t *last) {
    char *mask = outline_mask(text, true);
    find_extent(text, mask, line, first, last);
    free(mask);
}

static bool is_word(const char *mask, const char *at, const char *word) {
    return text_starts_with(at, word) && !text_word_length(at + strlen(word)) &&
           (at == mask || !text_word_length(at - 1));
}

bool outline_host_body(const char *text, uint32_t line, size_t *start, size_t *end) {
    char *mask = outline_mask(text, true);
    const char *wanted = text_line_at(mask, line), *open = mask, *close = mask, *head = mask;
    while (close <= wanted && (open = strchr(close, '{'))) {
        head = declaration_start(mask, open);
        close = is_word(mask, head, "namespace") ? open + 1 : skip_brackets(open, '{', '}');
    }
    bool is_host = open && open < text_line_at(wanted, 2) && close[-1] == '}' &&
                   contains(head, open, ")") && !contains(head, close, "__global__") &&
                   !contains(head, close, "__device__");
    *start = is_host ? (size_t)(open + 1 - mask) : 0;
    *end = (size_t)(close - 1 - mask);
    free(mask);
    return is_host;
}

/* Appends the code with each run of blanks as one space, and none just inside a bracket. */
static void add_tidied(Text *out, const char *start, const char *end) {
    for (const char *at = start; at < end; at++) {
        bool is_blank = strchr(BLANKS, *at);
        if (!is_blank)
            text_append(out, at, 1);
        else if (out->length && !strchr(" (<", out->bytes[out->length - 1]) &&
                 !strchr(",)> \t\n", at[1]))
            text_add(out, " ");
    }
}

/* The first name after __global__ that a parenthesis follows and that is no attribute's. */
static const char *find_name(const char *at, const char **end) {
    for (; *(at += strcspn(at, "(;{")) == '('; at = skip_brackets(at, '(', ')')) {
        for (*end = at; strchr(BLANKS, (*end)[-1]);) --*end;
        const char *name = *end;
        while (text_word_length(name - 1)) name--;
        if (name < *end && !text_starts_with(name, "__")) return name;
    }
    return NULL;
}

typedef struct {
    Arena *arena;
    const PtxFile *file;
    const char *mask;
    Text prefix; /* "outer::inner::" */
    size_t outer_lengths[MAX_NAMESPACES], depth;
} TemplateSearch;

/* `at` is the word `template`. */
static bool read_template(const TemplateSearch *search, const char *at, KernelTemplate *found) {
    const char *open = at + strlen("template") + strspn(at + strlen("template"), BLANKS);
    if (*open != '<' || open[1 + strspn(open + 1, BLANKS)] == '>') return false;
    const char *close = skip_brackets(open, '<', '>'), *body = close + strcspn(close, "{;");
    const char *global = memmem(close, (size_t)(body - close), "__global__", strlen("__global__"));
    const char *end = NULL, *name = global && *body == '{' ? find_name(global, &end) : NULL;
    if (!name) return false;
    Text text = {0};
    text_printf(&text, "%s%.*s", text_string(&search->prefix), (int)(end - name), name);
    *found = (KernelTemplate){.name = arena_strdup(search->arena, text.bytes),
                              .file = search->file,
                              .line = line_number(search->mask, name)};
    add_tidied(&text, open, close);
    end += strspn(end, BLANKS);
    add_tidied(&text, end, skip_brackets(end, '(', ')'));
    found->signature = arena_strdup(search->arena, text.bytes);
    text_free(&text);
    find_extent(search->file->text, search->mask, found->line, &found->first_line,
                &found->last_line);
    return true;
}

/* `at` is a brace. Only a namespace's is entered; returns where to go on from. */
static const char *pass_brace(TemplateSearch *search, const char *at) {
    if (*at == '}') {
        if (search->depth) search->prefix.length = search->outer_lengths[--search->depth];
        text_add(&search->prefix, "");
        return at + 1;
    }
    const char *name = declaration_start(search->mask, at);
    if (!is_word(search->mask, name, "namespace") || search->depth == MAX_NAMESPACES)
        return skip_brackets(at, '{', '}');
    name += strlen("namespace") + strspn(name + strlen("namespace"), BLANKS);
    search->outer_lengths[search->depth++] = search->prefix.length;
    if (name < at) text_printf(&search->prefix, "%.*s::", (int)strcspn(name, " \t\n{"), name);
    return at + 1;
}

void outline_templates(Arena *arena, const PtxFile *file, OutlineTemplates *templates) {
    if (!strstr(file->text, "template")) return;
    char *mask = outline_mask(file->text, true);
    TemplateSearch search = {.arena = arena, .file = file, .mask = mask};
    for (const char *at = mask; *at;) {
        KernelTemplate found;
        if (is_word(mask, at, "template") && read_template(&search, at, &found))
            LIST_PUSH(*templates, found);
        at = *at == '{' || *at == '}' ? pass_brace(&search, at) : at + 1;
    }
    text_free(&search.prefix);
    free(mask);
}
