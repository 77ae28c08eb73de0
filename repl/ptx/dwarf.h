/* The DWARF of a -G build: a tree of entries, and what is made of it. Private to ptx. Damaged
 * DWARF gives less information, never an error. */
#pragma once

#include "ptx/sites.h"

enum {
    TAG_ARRAY = 0x01,
    TAG_CLASS = 0x02,
    TAG_ENUMERATION = 0x04,
    TAG_PARAMETER = 0x05,
    TAG_BLOCK = 0x0b,
    TAG_MEMBER = 0x0d,
    TAG_POINTER = 0x0f,
    TAG_REFERENCE = 0x10,
    TAG_STRUCT = 0x13,
    TAG_SUBROUTINE_TYPE = 0x15,
    TAG_TYPEDEF = 0x16,
    TAG_UNION = 0x17,
    TAG_INHERITANCE = 0x1c,
    TAG_INLINED = 0x1d,
    TAG_SUBRANGE = 0x21,
    TAG_BASE = 0x24,
    TAG_CONST = 0x26,
    TAG_SUBPROGRAM = 0x2e,
    TAG_VARIABLE = 0x34,
    TAG_VOLATILE = 0x35,
    TAG_RESTRICT = 0x37,
    TAG_RVALUE_REFERENCE = 0x42,
};

enum {
    AT_LOCATION = 0x02,
    AT_NAME = 0x03,
    AT_BYTE_SIZE = 0x0b,
    AT_BIT_SIZE = 0x0d,
    AT_LOW_PC = 0x11,
    AT_HIGH_PC = 0x12,
    AT_CONST_VALUE = 0x1c,
    AT_UPPER_BOUND = 0x2f,
    AT_ABSTRACT_ORIGIN = 0x31,
    AT_COUNT = 0x37,
    AT_MEMBER_LOCATION = 0x38,
    AT_DECL_FILE = 0x3a,
    AT_DECL_LINE = 0x3b,
    AT_DECLARATION = 0x3c,
    AT_ENCODING = 0x3e,
    AT_SPECIFICATION = 0x47,
    AT_TYPE = 0x49,
    AT_CALL_FILE = 0x58,
    AT_CALL_LINE = 0x59,
};

enum { OP_ADDR = 0x03, OP_PLUS_UCONST = 0x23, OP_REGX = 0x90 };

/* The bytes [at, end) of a section. Reading past the end gives zeros. */
typedef struct {
    const Section *section;
    size_t at, end;
} DwarfCursor;

uint64_t dwarf_read(DwarfCursor *cursor, size_t size);
uint64_t dwarf_read_unsigned(DwarfCursor *cursor); /* LEB128 */
/* The name that stands at the cursor, or NULL; it does not move. */
const Name *dwarf_name_at(const DwarfCursor *cursor);
DwarfCursor dwarf_read_block(DwarfCursor *cursor, uint64_t size);

typedef struct {
    uint32_t attribute;
    bool is_block;
    uint64_t number; /* a reference's is an offset in .debug_info */
    union {
        const char *string;
        const Name *label;
        DwarfCursor block;
    };
} DwarfValue;

typedef struct DwarfEntry {
    size_t offset;
    uint32_t tag, value_count;
    const DwarfValue *values;
    struct DwarfEntry *child, *next;
    DebugType *type; /* what it describes, once asked for */
    bool is_started, is_complete;
} DwarfEntry;

typedef struct {
    PtxParser *parser;
    LIST(DwarfEntry *) entries;    /* by offset */
    LIST(DwarfEntry *) unfinished; /* types that only a pointer has asked for so far */
    DwarfEntry *units;
} Dwarf;

/* dwarf_tree.c. The entries are in the parser's scratch arena. */
void dwarf_read_tree(Dwarf *dwarf);
/* Its own, or that of the entry that it is an instance of; NULL if there is none. */
const DwarfValue *dwarf_value(const Dwarf *dwarf, const DwarfEntry *entry, uint32_t attribute);
uint64_t dwarf_number(const Dwarf *dwarf, const DwarfEntry *entry, uint32_t attribute); /* or 0 */
const char *dwarf_name(const Dwarf *dwarf, const DwarfEntry *entry);                    /* or "" */
DwarfEntry *dwarf_type_entry(const Dwarf *dwarf, const DwarfEntry *entry); /* NULL for void */

/* dwarf_types.c: the type of a variable; never NULL. */
const DebugType *dwarf_type_of(Dwarf *dwarf, const DwarfEntry *entry);

/* dwarf_variables.c: adds variables, symbols' types and inlined calls to what has been parsed. */
void dwarf_annotate(PtxParser *parser, Sites *sites);
