/* A function: its header, and the statements of its body. */
#include "ptx/demangle.h"
#include "ptx/parser.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SCOPE_DEPTH = 256 };

static void open_scope(PtxParser *parser) {
    Scope *scope = ARENA_NEW(parser->scratch, Scope, 1);
    *scope = (Scope){.outer = parser->scope, .first_pending = parser->pending.count};
    parser->scope = scope;
}

static void close_scope(PtxParser *parser) {
    ptx_resolve_labels(parser);
    parser->scope->is_closed = true;
    parser->scope = parser->scope->outer;
}

/* To just past its semicolon, or to the brace that ends its scope. */
static void skip_statement(Scanner *scanner) {
    for (size_t open = 0; scanner->token.kind != SCAN_END && !scan_mark(scanner, ';');) {
        if (scan_at(scanner, '}') && open-- == 0) return;
        open += scan_at(scanner, '{');
        scan_next(scanner);
    }
}

static void split_opcode(PtxParser *parser, Name *name) {
    if (name->parts) return;
    char *rest = arena_strdup(parser->arena, name->text);
    for (const char *dot = rest; dot; dot = strchr(dot + 1, '.')) name->part_count++;
    name->parts = ARENA_NEW(parser->arena, const char *, name->part_count);
    for (uint32_t i = 0; i < name->part_count; i++) name->parts[i] = strsep(&rest, ".");
}

/* Modifiers may stand apart from their opcode. */
static Name *join_modifiers(PtxParser *parser, Name *opcode) {
    Scanner *scanner = &parser->scanner;
    if (scanner->token.kind != SCAN_DIRECTIVE) return opcode;
    Text whole = {0};
    text_add(&whole, opcode->text);
    for (; scanner->token.kind == SCAN_DIRECTIVE; scan_next(scanner))
        text_printf(&whole, ".%s", scanner->token.name->text);
    Name *joined = names_intern(&parser->names, whole.bytes, whole.length);
    text_free(&whole);
    return joined;
}

/* What cannot be read stays in its place under an opcode that nothing runs. */
static void add_unreadable(PtxParser *parser, uint32_t line) {
    skip_statement(&parser->scanner);
    LIST_PUSH(parser->instructions, (PtxInstruction){.opcode = "unreadable inline assembly",
                                                     .guard = PTX_NONE,
                                                     .text_line = line});
}

/* instruction = opcode operands ";" */
static bool parse_instruction(PtxParser *parser, Name *opcode, PtxInstruction instruction) {
    opcode = join_modifiers(parser, opcode);
    split_opcode(parser, opcode);
    PtxOperand list = {0};
    if (!ptx_parse_operands(parser, ';', text_equal(opcode->parts[0], "call"), &list)) return false;
    instruction.opcode = opcode->parts[0];
    instruction.modifiers = opcode->parts + 1;
    instruction.modifier_count = opcode->part_count - 1;
    instruction.operands = list.items;
    instruction.operand_count = list.item_count;
    instruction.used_bytes = parser->used_bytes;
    parser->used_bytes = 0;
    LIST_PUSH(parser->instructions, instruction);
    return true;
}

/* guarded = "@" "!"? register instruction */
static bool parse_guarded(PtxParser *parser, uint32_t line) {
    PtxInstruction instruction = {.text_line = line};
    instruction.guard_negated = scan_mark(&parser->scanner, '!');
    Name *guard = scan_word(&parser->scanner);
    instruction.guard = guard ? ptx_use_register(parser, guard) : PTX_NONE;
    Name *opcode = instruction.guard == PTX_NONE ? NULL : scan_word(&parser->scanner);
    return opcode && parse_instruction(parser, opcode, instruction);
}

static bool parse_branch_targets(PtxParser *parser, Name *name) {
    PtxOperand list = {0};
    if (!ptx_parse_operands(parser, ';', false, &list)) return false;
    for (uint32_t i = 0; i < list.item_count; i++) {
        if (list.items[i].kind != PTX_SPECIAL) return true;
        ((PtxOperand *)list.items)[i].index = PTX_NONE; /* an entry, for ptx_resolve_labels */
    }
    Binding *binding = names_bind(&parser->names, name, BINDING_TARGETS, parser->scope);
    binding->targets = list.items;
    binding->count = list.item_count;
    return true;
}

/* label = name ":" (".branchtargets" names ";" | (".callprototype" | ".calltargets") ... ";")? */
static bool parse_label(PtxParser *parser, Name *name) {
    Scanner *scanner = &parser->scanner;
    if (scan_directive(scanner, "branchtargets")) return parse_branch_targets(parser, name);
    if (scan_directive(scanner, "callprototype") || scan_directive(scanner, "calltargets")) {
        names_bind(&parser->names, name, BINDING_PROTOTYPE, parser->scope);
        skip_statement(scanner);
        return true;
    }
    name->label_function = parser->function;
    name->label_position = (uint32_t)parser->instructions.count;
    names_bind(&parser->names, name, BINDING_LABEL, parser->scope)->index = name->label_position;
    return true;
}

static uint32_t parse_number(Scanner *scanner) {
    uint64_t number = 0;
    scan_integer(scanner, &number);
    return (uint32_t)number;
}

static SourcePosition parse_position(Scanner *scanner) {
    SourcePosition position;
    position.file = parse_number(scanner);
    position.line = parse_number(scanner);
    position.column = parse_number(scanner);
    return position;
}

/* loc = position ("," "function_name" label ("+" integer)? "," "inlined_at" position)? */
static void parse_loc(PtxParser *parser) {
    Scanner *scanner = &parser->scanner;
    LineMarker marker = {.function = parser->function,
                         .instruction = (uint32_t)parser->instructions.count,
                         .position = parse_position(scanner)};
    while (scan_mark(scanner, ',')) {
        const Name *key = scan_word(scanner);
        if (key && text_equal(key->text, "inlined_at"))
            marker.inlined_at = parse_position(scanner);
        else if (scan_word(scanner) && scan_mark(scanner, '+'))
            parse_number(scanner);
    }
    LIST_PUSH(parser->markers, marker);
}

static void parse_pragma(PtxParser *parser) {
    static const char MASK[] = "used_bytes_mask";
    const char *pragma = scan_string(&parser->scanner, parser->scratch);
    if (pragma && text_starts_with(pragma, MASK))
        parser->used_bytes = (uint32_t)strtoul(pragma + strlen(MASK), NULL, 0);
    skip_statement(&parser->scanner);
}

static void parse_body_directive(PtxParser *parser) {
    Scanner *scanner = &parser->scanner;
    if (scan_directive(scanner, "loc"))
        parse_loc(parser);
    else if (scan_directive(scanner, "pragma"))
        parse_pragma(parser);
    else if (!ptx_at_declaration(parser))
        ptx_skip_directive(parser);
    else if (!ptx_parse_declaration(parser, false))
        skip_statement(scanner);
}

/* statement = directive | guarded | label | instruction | ";" */
static bool parse_statement(PtxParser *parser) {
    Scanner *scanner = &parser->scanner;
    uint32_t line = scanner->token.line;
    if (scanner->token.kind == SCAN_DIRECTIVE) {
        parse_body_directive(parser);
        return true;
    }
    if (scan_mark(scanner, '@')) return parse_guarded(parser, line);
    Name *word = scan_word(scanner);
    if (!word) return scan_mark(scanner, ';');
    if (scan_mark(scanner, ':')) return parse_label(parser, word);
    return parse_instruction(parser, word, (PtxInstruction){.guard = PTX_NONE, .text_line = line});
}

/* body = "{" (body | statement)* "}" */
static bool parse_body(PtxParser *parser) {
    Scanner *scanner = &parser->scanner;
    unsigned open = 0;
    do {
        uint32_t line = scanner->token.line;
        if (scanner->token.kind == SCAN_END) return ptx_fail(parser, "a function never ends");
        if (scan_mark(scanner, '{')) {
            if (++open > MAX_SCOPE_DEPTH) return ptx_fail(parser, "braces nest too deeply");
            open_scope(parser);
        } else if (scan_mark(scanner, '}')) {
            open--;
            close_scope(parser);
        } else if (!parse_statement(parser)) {
            add_unreadable(parser, line);
        }
    } while (open && !parser->has_failed);
    return !parser->has_failed;
}

/* parameters = ("(" (parameter ("," parameter)*)? ")")? */
static bool parse_parameters(PtxParser *parser, const uint32_t **symbols, uint32_t *count) {
    Scanner *scanner = &parser->scanner;
    if (!scan_mark(scanner, '(') || scan_mark(scanner, ')')) return true;
    LIST(uint32_t) list = {0};
    bool fits;
    do {
        uint32_t symbol = PTX_NONE;
        fits = ptx_parse_parameter(parser, &symbol);
        if (symbol != PTX_NONE) LIST_PUSH(list, symbol);
    } while (fits && scan_mark(scanner, ','));
    *symbols = PARSER_KEEP(parser, list);
    *count = (uint32_t)list.count;
    free(list.items);
    return fits && scan_mark(scanner, ')');
}

static Dim3 parse_thread_counts(Scanner *scanner) {
    Dim3 size = {parse_number(scanner), 1, 1};
    if (scan_mark(scanner, ',')) size.y = parse_number(scanner);
    if (scan_mark(scanner, ',')) size.z = parse_number(scanner);
    return size;
}

/* Everything between the parameters and the body or the semicolon. */
static void parse_tuning(PtxParser *parser, PtxFunction *function) {
    Scanner *scanner = &parser->scanner;
    while (scanner->token.kind != SCAN_END && !scan_at(scanner, '{') && !scan_at(scanner, ';')) {
        if (scan_directive(scanner, "maxntid"))
            function->max_threads = parse_thread_counts(scanner);
        else if (scan_directive(scanner, "reqntid"))
            function->required_threads = parse_thread_counts(scanner);
        else if (scan_directive(scanner, "pragma"))
            skip_statement(scanner);
        else
            scan_next(scanner);
    }
}

/* Its results come before its name, so they were declared under the next free index. */
static void claim_index(PtxParser *parser, Name *name, const PtxFunction *function) {
    const Binding *earlier = names_resolve(&parser->names, name);
    if (earlier && earlier->kind == BINDING_FUNCTION) {
        parser->function = earlier->index;
    } else {
        names_bind(&parser->names, name, BINDING_FUNCTION, parser->scope->outer)->index =
            parser->function;
        LIST_PUSH(parser->functions,
                  (PtxFunction){.name = name->text,
                                .source_name = demangle_function(parser->arena, name->text)});
    }
    for (uint32_t i = 0; i < function->result_count; i++)
        parser->symbols.items[function->results[i]].owner = parser->function;
}

/* header = parameters name parameters tuning */
static bool parse_header(PtxParser *parser, PtxFunction *function) {
    if (!parse_parameters(parser, &function->results, &function->result_count)) return false;
    Name *name = scan_word(&parser->scanner);
    if (!name) return false;
    claim_index(parser, name, function);
    function->name = name->text;
    function->source_name = parser->functions.items[parser->function].source_name;
    if (!parse_parameters(parser, &function->parameters, &function->parameter_count)) return false;
    parse_tuning(parser, function);
    return true;
}

static bool parse_definition(PtxParser *parser, PtxFunction *function) {
    if (parser->functions.items[parser->function].is_defined)
        return ptx_fail(parser, "a function is defined twice");
    if (!parse_body(parser)) return false;
    function->is_defined = true;
    function->registers = PARSER_KEEP(parser, parser->registers);
    function->register_count = (uint32_t)parser->registers.count;
    function->instructions = PARSER_KEEP(parser, parser->instructions);
    function->instruction_count = (uint32_t)parser->instructions.count;
    return true;
}

/* function = header (body | ";") */
void ptx_parse_function(PtxParser *parser, bool is_kernel, const char *start) {
    PtxFunction function = {.is_kernel = is_kernel, .text_start = (size_t)(start - parser->text)};
    parser->function = (uint32_t)parser->functions.count;
    parser->registers.count = parser->instructions.count = parser->pending.count = 0;
    open_scope(parser);
    if (!parse_header(parser, &function) || parser->scanner.token.kind == SCAN_END) {
        ptx_fail(parser, "a function's header is malformed");
        return;
    }
    if (!scan_mark(&parser->scanner, ';') && !parse_definition(parser, &function)) return;
    function.text_end = (size_t)(parser->scanner.last - parser->text);
    if (!parser->functions.items[parser->function].is_defined)
        parser->functions.items[parser->function] = function;
    close_scope(parser);
    parser->function = PTX_NONE;
}
