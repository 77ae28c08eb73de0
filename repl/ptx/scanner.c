#include "ptx/scanner.h"

#include <stdlib.h>
#include <string.h>

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_word_byte(char c) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == '_' || c == '$';
}

static const char *skip_block_comment(Scanner *scanner, const char *at) {
    for (at += 2; at < scanner->end; at++) {
        if (at[0] == '*' && at[1] == '/') return at + 2;
        scanner->line += *at == '\n';
    }
    return at;
}

static const char *skip_blanks(Scanner *scanner, const char *at) {
    while (at < scanner->end) {
        if ((uint8_t)*at <= ' ')
            scanner->line += *at++ == '\n';
        else if (at[0] == '/' && at[1] == '/')
            at += strcspn(at, "\n");
        else if (at[0] == '/' && at[1] == '*')
            at = skip_block_comment(scanner, at);
        else
            break;
    }
    return at;
}

/* part = word_byte+ ("::" word_byte+)* */
static const char *skip_part(const char *at) {
    for (;; at += 2) {
        while (is_word_byte(*at)) at++;
        if (at[0] != ':' || at[1] != ':' || !is_word_byte(at[2])) return at;
    }
}

static void read_word(Scanner *scanner, ScanToken *token) {
    const char *at = skip_part(token->start + 1);
    while (at[0] == '.' && is_word_byte(at[1])) at = skip_part(at + 1);
    token->kind = SCAN_WORD;
    token->end = at;
    token->name = names_intern(scanner->names, token->start, (size_t)(at - token->start));
}

static void read_directive(Scanner *scanner, ScanToken *token) {
    const char *name = token->start + 1;
    token->kind = SCAN_DIRECTIVE;
    token->end = skip_part(name);
    token->name = names_intern(scanner->names, name, (size_t)(token->end - name));
}

static const char *read_digits(const char *at, unsigned base, uint64_t *value) {
    for (*value = 0;; at++) {
        unsigned letter = (unsigned)((*at | 0x20) - 'a');
        unsigned digit = is_digit(*at) ? (unsigned)(*at - '0') : letter < 6 ? letter + 10 : base;
        if (digit >= base) return at;
        *value = *value * base + digit;
    }
}

static void read_decimal_float(ScanToken *token) {
    char *end = NULL;
    double value = strtod(token->start, &end);
    token->kind = SCAN_FLOAT64;
    token->end = end;
    memcpy(&token->bits, &value, sizeof value);
}

static void read_number(ScanToken *token) {
    const char *at = token->start;
    int prefix = at[0] == '0' ? at[1] | 0x20 : 0;
    token->kind = prefix == 'f' ? SCAN_FLOAT32 : prefix == 'd' ? SCAN_FLOAT64 : SCAN_INTEGER;
    if (prefix == 'f' || prefix == 'd' || prefix == 'x' || prefix == 'b') {
        token->end = read_digits(at + 2, prefix == 'b' ? 2 : 16, &token->bits);
    } else {
        token->end = read_digits(at, at[0] == '0' ? 8 : 10, &token->bits);
        if (*token->end == '.' || (*token->end | 0x20) == 'e') read_decimal_float(token);
    }
    if (*token->end == 'U') token->end++;
}

/* It ends with its line at the latest. */
static void read_string(ScanToken *token) {
    const char *at = token->start + 1;
    for (; *at && *at != '"' && *at != '\n'; at++)
        if (at[0] == '\\' && at[1] && at[1] != '\n') at++;
    token->kind = SCAN_STRING;
    token->end = at + (*at == '"');
}

void scan_next(Scanner *scanner) {
    ScanToken *token = &scanner->token;
    scanner->last = token->end;
    const char *at = skip_blanks(scanner, token->end);
    *token = (ScanToken){.kind = SCAN_MARK, .start = at, .end = at + 1, .line = scanner->line};
    if (at == scanner->end)
        *token = (ScanToken){.kind = SCAN_END, .start = at, .end = at, .line = scanner->line};
    else if (is_digit(*at))
        read_number(token);
    else if (is_word_byte(*at) || (*at == '%' && is_word_byte(at[1])))
        read_word(scanner, token);
    else if (*at == '.' && is_word_byte(at[1]))
        read_directive(scanner, token);
    else if (*at == '"')
        read_string(token);
}

void scan_start(Scanner *scanner, const char *text, size_t length, Names *names) {
    *scanner = (Scanner){.token.end = text, .end = text + length, .line = 1, .names = names};
    scan_next(scanner);
}

bool scan_at(const Scanner *scanner, char mark) {
    return scanner->token.kind == SCAN_MARK && *scanner->token.start == mark;
}

bool scan_at_directive(const Scanner *scanner, const char *name) {
    return scanner->token.kind == SCAN_DIRECTIVE && text_equal(scanner->token.name->text, name);
}

static bool move_if(Scanner *scanner, bool is_wanted) {
    if (is_wanted) scan_next(scanner);
    return is_wanted;
}

bool scan_mark(Scanner *scanner, char mark) {
    return move_if(scanner, scan_at(scanner, mark));
}

bool scan_directive(Scanner *scanner, const char *name) {
    return move_if(scanner, scan_at_directive(scanner, name));
}

bool scan_integer(Scanner *scanner, uint64_t *value) {
    if (scanner->token.kind == SCAN_INTEGER) *value = scanner->token.bits;
    return move_if(scanner, scanner->token.kind == SCAN_INTEGER);
}

/* " 12," gives 12 and what follows the comma; anything else gives NULL. */
static const char *read_listed_decimal(const char *at, uint64_t *value) {
    at += *at == ' ';
    const char *start = at;
    for (*value = 0; is_digit(*at); at++) *value = *value * 10 + (uint64_t)(*at - '0');
    return *at == ',' && at > start && (*start != '0' || at == start + 1) ? at + 1 : NULL;
}

void scan_integer_run(Scanner *scanner, size_t size, Text *bytes) {
    if (scanner->token.kind != SCAN_INTEGER || size > sizeof(uint64_t)) return;
    char batch[1024];
    size_t used = 0;
    uint64_t value;
    const char *at = scanner->token.start;
    for (const char *next; (next = read_listed_decimal(at, &value)); at = next) {
        memcpy(batch + used, &value, sizeof value);
        used += size;
        if (used + sizeof value <= sizeof batch) continue;
        text_append(bytes, batch, used);
        used = 0;
    }
    text_append(bytes, batch, used);
    scanner->token.end = at;
    scan_next(scanner);
}

Name *scan_word(Scanner *scanner) {
    Name *name = scanner->token.name;
    return move_if(scanner, scanner->token.kind == SCAN_WORD) ? name : NULL;
}

/* `*at` is just past the backslash. */
static char read_escape(const char **at) {
    unsigned value = 0, digits = 0;
    for (; digits < 3 && **at >= '0' && **at <= '7'; digits++) value = value * 8 + (*(*at)++ - '0');
    if (digits) return (char)value;
    char c = *(*at)++;
    return (char)(c == 'n' ? '\n' : c == 't' ? '\t' : c == 'r' ? '\r' : c);
}

const char *scan_string(Scanner *scanner, Arena *arena) {
    const ScanToken *token = &scanner->token;
    if (token->kind != SCAN_STRING) return NULL;
    char *string = arena_alloc(arena, (size_t)(token->end - token->start)), *out = string;
    for (const char *at = token->start + 1; at < token->end && *at != '"'; out++) {
        *out = *at++;
        if (*out == '\\' && at < token->end) *out = read_escape(&at);
    }
    scan_next(scanner);
    return string;
}
