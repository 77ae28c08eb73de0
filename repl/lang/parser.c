#include "lang/parser.h"

#include "base/interrupt.h"
#include "base/memory.h"

#include <string.h>

Parser parser_start(Source source, Symbols *symbols, const LangHost *host, Arena *arena,
                    Error *error) {
    Parser parser = {
        .source = source, .symbols = symbols, .host = host, .arena = arena, .error = error};
    parser_seek(&parser, source.start);
    return parser;
}

static Token token_at(const Parser *p, size_t offset) {
    Token token = lexer_token(&p->source, offset);
    while (token.kind == TOKEN_NEWLINE && p->inside == INSIDE_BRACKETS) {
        token = lexer_token(&p->source, token.end);
        token.after_blank = true;
    }
    return token;
}

void parser_seek(Parser *p, size_t offset) {
    p->last_end = offset;
    p->token = token_at(p, offset);
}

void parser_advance(Parser *p) {
    parser_seek(p, p->token.end);
}

Token parser_peek(const Parser *p) {
    return token_at(p, p->token.end);
}

bool parser_at(const Parser *p, const char *sign) {
    return lexer_is_sign(p->token, sign);
}

bool parser_accept(Parser *p, const char *sign) {
    if (!parser_at(p, sign)) return false;
    parser_advance(p);
    return true;
}

bool parser_at_statement_end(const Parser *p) {
    return p->token.kind == TOKEN_END || p->token.kind == TOKEN_NEWLINE || parser_at(p, ";") ||
           parser_at(p, "}");
}

Symbol *parser_symbol(Parser *p, Token token) {
    return symbols_intern(p->symbols, p->source.text + token.start, token.end - token.start);
}

const char *parser_command_at(const Parser *p, size_t index) {
    return p->host && p->host->command_name ? p->host->command_name(p->host->state, index) : NULL;
}

Bracket parser_open(Parser *p, Inside inside) {
    Bracket bracket = {.token = p->token, .outside = p->inside};
    p->inside = inside;
    parser_advance(p);
    return bracket;
}

bool parser_close(Parser *p, Bracket bracket, const char *sign, const char *wanted) {
    if (parser_at(p, sign)) {
        p->inside = bracket.outside;
        parser_advance(p);
        return true;
    }
    bool on_later_line = memchr(p->source.text + p->last_end, '\n', p->token.start - p->last_end);
    if (p->token.kind != TOKEN_END && !on_later_line) return parser_expected(p, wanted);
    if (p->token.kind == TOKEN_END) p->state = INPUT_UNFINISHED;
    return parser_fail(p, bracket.token.start, bracket.token.end,
                       "this `%s` has no `%s` to close it", bracket.token.sign, sign);
}

bool parser_may_go_on(Parser *p) {
    if (p->parts <= PARSER_MAX_PARTS) return interrupt_check(p->error);
    error_set(p->error, ERROR_LIMIT, "a statement holds at most %d numbers, names and operators",
              PARSER_MAX_PARTS);
    error_hint(p->error, "keep a large matrix in a file, and `read` it");
    return source_blame(source_part(p->source, p->token.start, p->token.end), p->error);
}

Node *parser_nest(Parser *p, Node *(*rule)(Parser *p)) {
    if (!parser_may_go_on(p)) return NULL;
    if (p->nesting == PARSER_MAX_NESTING) {
        error_set(p->error, ERROR_LIMIT, "brackets, blocks and signs nest at most %d deep",
                  PARSER_MAX_NESTING);
        source_blame(source_part(p->source, p->token.start, p->token.end), p->error);
        return NULL;
    }
    p->nesting++;
    Node *node = rule(p);
    p->nesting--;
    return node;
}

Node *parser_node(Parser *p, NodeKind kind, size_t start) {
    Node *node = ARENA_NEW(p->arena, Node, 1);
    p->parts++;
    *node = (Node){.kind = kind, .start = start, .end = MAX(start, p->last_end)};
    return node;
}

Node *parser_finish(Parser *p, Node *node) {
    node->end = p->last_end;
    return node;
}

bool parser_append(Node *parent, Node **last, Node *item) {
    if (!item) return false;
    *(*last ? &(*last)->next : &parent->items) = item;
    *last = item;
    parent->count++;
    return true;
}

bool parser_list(Parser *p, Node *parent, Node *(*rule)(Parser *p)) {
    Node *last = NULL;
    do {
        if (!parser_append(parent, &last, rule(p))) return false;
    } while (parser_accept(p, ","));
    return true;
}

bool parser_arguments(Parser *p, Node *parent, Node *(*rule)(Parser *p)) {
    Bracket bracket = parser_open(p, INSIDE_BRACKETS);
    bool is_empty = parser_at(p, ")") || p->token.kind == TOKEN_END;
    return (is_empty || parser_list(p, parent, rule)) &&
           parser_close(p, bracket, ")", "`,` or `)`");
}

Node *parser_fail(Parser *p, size_t start, size_t end, const char *format, ...) {
    Text message = {0};
    TEXT_PRINTF_REST(&message, format);
    error_set(p->error, ERROR_SYNTAX, "%s", text_string(&message));
    text_free(&message);
    source_blame(source_part(p->source, start, end), p->error);
    return NULL;
}

Node *parser_expected(Parser *p, const char *wanted) {
    Token token = p->token;
    if (token.kind == TOKEN_STRAY || token.kind == TOKEN_OPEN_STRING) {
        lexer_complain(&p->source, token, p->error);
        return NULL;
    }
    if (token.kind == TOKEN_END && p->inside != INSIDE_STATEMENT) p->state = INPUT_UNFINISHED;
    if (token.kind == TOKEN_END || token.kind == TOKEN_NEWLINE)
        return parser_fail(p, p->last_end, p->last_end, "expected %s, but the line ends here",
                           wanted);
    return parser_fail(p, token.start, token.end, "expected %s, not `%.*s`", wanted,
                       (int)MIN(token.end - token.start, 40), p->source.text + token.start);
}

Node *parser_hint(Parser *p, const char *hint) {
    error_hint(p->error, "%s", hint);
    return NULL;
}
