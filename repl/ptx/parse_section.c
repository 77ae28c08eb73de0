/* The sections that hold DWARF, as bytes with names among them. */
#include "ptx/parser.h"

#include <stdlib.h>

static const char *const SECTION_NAMES[] = {
    [SECTION_INFO] = "debug_info",
    [SECTION_ABBREV] = "debug_abbrev",
    [SECTION_LOC] = "debug_loc",
    [SECTION_STR] = "debug_str",
};

static Section *parse_section_name(PtxParser *parser) {
    SectionKind kind = 0;
    while (kind < SECTION_OTHER && !scan_at_directive(&parser->scanner, SECTION_NAMES[kind]))
        kind++;
    scan_next(&parser->scanner);
    return &parser->sections[kind];
}

/* datum = constant | (name | section) (("+" | "-") (integer | name))? */
static void parse_datum(PtxParser *parser, Section *section, size_t size) {
    Scanner *scanner = &parser->scanner;
    PtxOperand value = {0};
    if (scanner->token.kind == SCAN_WORD || scanner->token.kind == SCAN_DIRECTIVE) {
        LIST_PUSH(section->references,
                  (SectionReference){section->bytes.length, scanner->token.name});
        scan_next(scanner);
        if (scan_mark(scanner, '+') || scan_mark(scanner, '-'))
            if (!scan_integer(scanner, &value.bits)) scan_word(scanner);
    } else if (!scan_integer(scanner, &value.bits) && !scan_at(scanner, '}')) {
        ptx_parse_constant(parser, &value);
    }
    text_append(&section->bytes, (const char *)&value.bits, size);
}

/* 0 unless the token is .b8, .b16, .b32 or .b64. */
static size_t datum_size(const ScanToken *token) {
    if (token->kind != SCAN_DIRECTIVE || token->name->text[0] != 'b') return 0;
    if (token->name->text[1] == '8') return 1; /* nearly all are */
    unsigned long bits = strtoul(token->name->text + 1, NULL, 10);
    return bits <= 64 ? bits / 8 : 0;
}

/* section = name "{" (label ":" | size datum ("," datum)*)* "}" */
void ptx_parse_section(PtxParser *parser) {
    Scanner *scanner = &parser->scanner;
    Section *section = parse_section_name(parser);
    if (!scan_mark(scanner, '{')) return;
    while (scanner->token.kind != SCAN_END && !scan_mark(scanner, '}')) {
        size_t size = datum_size(&scanner->token);
        if (scanner->token.kind == SCAN_WORD) {
            scanner->token.name->label_function = PTX_NONE;
            scanner->token.name->label_position = (uint32_t)section->bytes.length;
        }
        scan_next(scanner);
        if (size == 0) continue;
        do {
            parse_datum(parser, section, size);
        } while (scan_mark(scanner, ','));
    }
}
