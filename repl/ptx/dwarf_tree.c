/* .debug_abbrev and .debug_info as a tree of entries. nvcc writes DWARF 2. */
#include "ptx/dwarf.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_TREE_DEPTH = 1024, MAX_ORIGINS = 4, MAX_ATTRIBUTES = 32, ADDRESS_SIZE = 8 };

enum {
    FORM_ADDR = 0x01,
    FORM_BLOCK2 = 0x03,
    FORM_BLOCK4 = 0x04,
    FORM_DATA2 = 0x05,
    FORM_DATA4 = 0x06,
    FORM_DATA8 = 0x07,
    FORM_STRING = 0x08,
    FORM_BLOCK = 0x09,
    FORM_BLOCK1 = 0x0a,
    FORM_DATA1 = 0x0b,
    FORM_FLAG = 0x0c,
    FORM_SDATA = 0x0d,
    FORM_STRP = 0x0e,
    FORM_UDATA = 0x0f,
    FORM_REF_ADDR = 0x10,
    FORM_REF1 = 0x11,
    FORM_REF2 = 0x12,
    FORM_REF4 = 0x13,
    FORM_REF8 = 0x14,
    FORM_REF_UDATA = 0x15,
    FORM_SEC_OFFSET = 0x17,
    FORM_EXPRLOC = 0x18,
    FORM_FLAG_PRESENT = 0x19,
    FORM_COUNT
};

/* How a form is stored: a number of `size` bytes, 0 meaning LEB128, and what that number is. */
typedef enum { AS_UNKNOWN, AS_NUMBER, AS_LENGTH, AS_UNIT_OFFSET, AS_OTHER } FormMeaning;

static const struct {
    FormMeaning meaning;
    uint8_t size;
} FORMS[FORM_COUNT] = {
    [FORM_ADDR] = {AS_NUMBER, ADDRESS_SIZE},
    [FORM_DATA1] = {AS_NUMBER, 1},
    [FORM_DATA2] = {AS_NUMBER, 2},
    [FORM_DATA4] = {AS_NUMBER, 4},
    [FORM_DATA8] = {AS_NUMBER, 8},
    [FORM_UDATA] = {AS_NUMBER, 0},
    [FORM_FLAG] = {AS_NUMBER, 1},
    [FORM_STRP] = {AS_NUMBER, 4},
    [FORM_REF_ADDR] = {AS_NUMBER, ADDRESS_SIZE},
    [FORM_SEC_OFFSET] = {AS_NUMBER, 4},
    [FORM_BLOCK1] = {AS_LENGTH, 1},
    [FORM_BLOCK2] = {AS_LENGTH, 2},
    [FORM_BLOCK4] = {AS_LENGTH, 4},
    [FORM_BLOCK] = {AS_LENGTH, 0},
    [FORM_EXPRLOC] = {AS_LENGTH, 0},
    [FORM_REF1] = {AS_UNIT_OFFSET, 1},
    [FORM_REF2] = {AS_UNIT_OFFSET, 2},
    [FORM_REF4] = {AS_UNIT_OFFSET, 4},
    [FORM_REF8] = {AS_UNIT_OFFSET, 8},
    [FORM_REF_UDATA] = {AS_UNIT_OFFSET, 0},
    [FORM_STRING] = {AS_OTHER, 0},
    [FORM_SDATA] = {AS_OTHER, 0},
    [FORM_FLAG_PRESENT] = {AS_OTHER, 0},
};

typedef struct {
    uint32_t tag, count;
    bool has_children;
    struct {
        uint32_t attribute, form;
    } fields[MAX_ATTRIBUTES];
} Abbreviation;

typedef struct {
    Dwarf *dwarf;
    LIST(Abbreviation) abbreviations; /* code N is item N - 1 */
    DwarfCursor cursor;
    size_t unit_start;
} TreeReader;

uint64_t dwarf_read(DwarfCursor *cursor, size_t size) {
    uint64_t value = 0;
    size = MIN(size, cursor->end - cursor->at);
    if (size) memcpy(&value, cursor->section->bytes.bytes + cursor->at, size);
    cursor->at += size;
    return value;
}

static uint64_t read_leb128(DwarfCursor *cursor, bool is_signed) {
    uint64_t value = 0, byte, shift = 0;
    do {
        byte = dwarf_read(cursor, 1);
        if (shift < 64) value |= (byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80);
    return is_signed && shift < 64 && (byte & 0x40) ? value | UINT64_MAX << shift : value;
}

uint64_t dwarf_read_unsigned(DwarfCursor *cursor) {
    return read_leb128(cursor, false);
}

DwarfCursor dwarf_read_block(DwarfCursor *cursor, uint64_t size) {
    DwarfCursor block = *cursor;
    cursor->at = block.end = cursor->at + MIN(size, cursor->end - cursor->at);
    return block;
}

static int compare_offsets(size_t a, size_t b) {
    return (a > b) - (a < b);
}

static int compare_reference(const void *offset, const void *reference) {
    return compare_offsets(*(const size_t *)offset, ((const SectionReference *)reference)->offset);
}

const Name *dwarf_name_at(const DwarfCursor *cursor) {
    const Section *section = cursor->section;
    if (cursor->at == cursor->end || section->references.count == 0) return NULL;
    const SectionReference *found =
        bsearch(&cursor->at, section->references.items, section->references.count, sizeof *found,
                compare_reference);
    return found ? found->name : NULL;
}

static DwarfCursor whole_section(const Dwarf *dwarf, SectionKind kind) {
    const Section *section = &dwarf->parser->sections[kind];
    return (DwarfCursor){.section = section, .end = section->bytes.length};
}

static bool read_abbreviation(DwarfCursor *cursor, Abbreviation *abbreviation) {
    abbreviation->tag = (uint32_t)dwarf_read_unsigned(cursor);
    abbreviation->has_children = dwarf_read(cursor, 1);
    for (;; abbreviation->count++) {
        uint64_t attribute = dwarf_read_unsigned(cursor), form = dwarf_read_unsigned(cursor);
        if (attribute == 0) return true;
        if (abbreviation->count == MAX_ATTRIBUTES || form >= FORM_COUNT) return false;
        if (FORMS[form].meaning == AS_UNKNOWN) return false;
        abbreviation->fields[abbreviation->count].attribute = (uint32_t)attribute;
        abbreviation->fields[abbreviation->count].form = (uint32_t)form;
    }
}

/* All units share one table, whose codes count up from 1. */
static void read_abbreviations(TreeReader *reader) {
    DwarfCursor cursor = whole_section(reader->dwarf, SECTION_ABBREV);
    while (dwarf_read_unsigned(&cursor) == reader->abbreviations.count + 1) {
        Abbreviation abbreviation = {0};
        if (!read_abbreviation(&cursor, &abbreviation)) return;
        LIST_PUSH(reader->abbreviations, abbreviation);
    }
}

static const char *string_at(const Section *section, uint64_t offset) {
    return text_string(&section->bytes) + MIN(offset, section->bytes.length);
}

static void read_plain_value(TreeReader *reader, uint32_t form, DwarfValue *value) {
    DwarfCursor *cursor = &reader->cursor;
    size_t size = FORMS[form].size;
    if (FORMS[form].meaning == AS_NUMBER && size >= 4) value->label = dwarf_name_at(cursor);
    value->number = size ? dwarf_read(cursor, size) : dwarf_read_unsigned(cursor);
    if (FORMS[form].meaning == AS_UNIT_OFFSET) value->number += reader->unit_start;
    if (value->label && value->label->label_function == PTX_NONE)
        value->number += value->label->label_position;
    value->is_block = FORMS[form].meaning == AS_LENGTH;
    if (value->is_block) value->block = dwarf_read_block(cursor, value->number);
}

/* Only a name's value has a string, and it has nothing else. */
static DwarfValue read_value(TreeReader *reader, uint32_t attribute, uint32_t form) {
    DwarfValue value = {.attribute = attribute, .number = form == FORM_FLAG_PRESENT};
    const char *string = "";
    if (form == FORM_STRING) {
        string = string_at(reader->cursor.section, reader->cursor.at);
        dwarf_read_block(&reader->cursor, strlen(string) + 1);
    } else if (form == FORM_SDATA) {
        value.number = read_leb128(&reader->cursor, true);
    } else if (form != FORM_FLAG_PRESENT) {
        read_plain_value(reader, form, &value);
    }
    if (form == FORM_STRP)
        string = string_at(&reader->dwarf->parser->sections[SECTION_STR], value.number);
    if (attribute == AT_NAME) value = (DwarfValue){.attribute = attribute, .string = string};
    return value;
}

static DwarfEntry *read_entry(TreeReader *reader, const Abbreviation *abbreviation, size_t offset) {
    Arena *scratch = reader->dwarf->parser->scratch;
    DwarfValue *values = ARENA_NEW(scratch, DwarfValue, abbreviation->count);
    for (uint32_t i = 0; i < abbreviation->count; i++)
        values[i] =
            read_value(reader, abbreviation->fields[i].attribute, abbreviation->fields[i].form);
    DwarfEntry *entry = ARENA_NEW(scratch, DwarfEntry, 1);
    *entry = (DwarfEntry){.offset = offset,
                          .tag = abbreviation->tag,
                          .value_count = abbreviation->count,
                          .values = values};
    LIST_PUSH(reader->dwarf->entries, entry);
    return entry;
}

/* Links siblings from `link` on, and returns the link after the last. */
static DwarfEntry **read_siblings(TreeReader *reader, DwarfEntry **link, unsigned depth) {
    for (;; link = &(*link)->next) {
        size_t offset = reader->cursor.at;
        uint64_t code = dwarf_read_unsigned(&reader->cursor);
        if (code > reader->abbreviations.count || depth == MAX_TREE_DEPTH)
            reader->cursor.at = reader->cursor.end;
        if (code == 0 || code > reader->abbreviations.count) return link;
        const Abbreviation *abbreviation = &reader->abbreviations.items[code - 1];
        *link = read_entry(reader, abbreviation, offset);
        if (abbreviation->has_children) read_siblings(reader, &(*link)->child, depth + 1);
    }
}

/* unit = length:4 version:2 abbreviations:4 address_size:1 entries */
void dwarf_read_tree(Dwarf *dwarf) {
    TreeReader reader = {.dwarf = dwarf};
    read_abbreviations(&reader);
    DwarfEntry **link = &dwarf->units;
    for (DwarfCursor info = whole_section(dwarf, SECTION_INFO); info.at < info.end;) {
        reader.unit_start = info.at;
        reader.cursor = dwarf_read_block(&info, dwarf_read(&info, 4));
        dwarf_read_block(&reader.cursor, 2 + 4 + 1);
        link = read_siblings(&reader, link, 0);
    }
    free(reader.abbreviations.items);
}

static int compare_entry(const void *offset, const void *entry) {
    return compare_offsets(*(const size_t *)offset, (*(DwarfEntry *const *)entry)->offset);
}

static DwarfEntry *referred_to(const Dwarf *dwarf, const DwarfValue *value) {
    if (!value) return NULL;
    size_t offset = value->number;
    DwarfEntry **found = bsearch(&offset, dwarf->entries.items, dwarf->entries.count,
                                 sizeof(DwarfEntry *), compare_entry);
    return found ? *found : NULL;
}

const DwarfValue *dwarf_value(const Dwarf *dwarf, const DwarfEntry *entry, uint32_t attribute) {
    for (int hops = 0; entry && hops < MAX_ORIGINS; hops++) {
        const DwarfValue *origin = NULL;
        for (const DwarfValue *value = entry->values; value < entry->values + entry->value_count;
             value++) {
            if (value->attribute == attribute) return value;
            if (value->attribute == AT_ABSTRACT_ORIGIN || value->attribute == AT_SPECIFICATION)
                origin = value;
        }
        entry = referred_to(dwarf, origin);
    }
    return NULL;
}

uint64_t dwarf_number(const Dwarf *dwarf, const DwarfEntry *entry, uint32_t attribute) {
    const DwarfValue *value = dwarf_value(dwarf, entry, attribute);
    return value ? value->number : 0;
}

const char *dwarf_name(const Dwarf *dwarf, const DwarfEntry *entry) {
    const DwarfValue *value = dwarf_value(dwarf, entry, AT_NAME);
    return value ? value->string : "";
}

DwarfEntry *dwarf_type_entry(const Dwarf *dwarf, const DwarfEntry *entry) {
    return referred_to(dwarf, dwarf_value(dwarf, entry, AT_TYPE));
}
