#include "ptx/sites.h"

#include <stdlib.h>

/* Marks a site that came from a call, which one further in may replace. */
#define FROM_CALL 0x80000000U

/* Source positions to numbers, by open addressing. A slot with line 0 is empty. */
typedef struct {
    SourcePosition position;
    uint32_t value;
} Slot;

typedef struct {
    Slot *slots;
    size_t capacity, count;
} PositionMap;

struct Sites {
    PtxParser *parser;
    PositionMap files;  /* {number, 1} to one more than the index of a file of the student's */
    PositionMap lines;  /* {number, line} to its site */
    PositionMap latest; /* a header's position to the site that it was last inlined at */
};

static Slot *probe(const PositionMap *map, SourcePosition key) {
    uint64_t mixed = ((uint64_t)key.file << 44 ^ (uint64_t)key.column << 32 ^ key.line);
    for (size_t i = mixed * 0x9e3779b97f4a7c15U >> 32;; i++) {
        Slot *slot = &map->slots[i & (map->capacity - 1)];
        SourcePosition held = slot->position;
        if (!held.line ||
            (held.file == key.file && held.line == key.line && held.column == key.column))
            return slot;
    }
}

static void grow(PositionMap *map) {
    PositionMap old = *map;
    map->capacity = MAX(64, old.capacity * 4);
    map->slots = memory_alloc(map->capacity * sizeof(Slot));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].position.line) *probe(map, old.slots[i].position) = old.slots[i];
    free(old.slots);
}

/* Starts at 0. The key's line must not be 0. */
static uint32_t *value_at(PositionMap *map, SourcePosition key) {
    if (map->count * 2 >= map->capacity) grow(map);
    Slot *slot = probe(map, key);
    map->count += slot->position.line == 0;
    slot->position = key;
    return &slot->value;
}

Sites *sites_new(PtxParser *parser) {
    Sites *sites = memory_alloc(sizeof *sites);
    sites->parser = parser;
    LIST_PUSH(parser->sites, (PtxSite){0});
    for (uint32_t i = 0; i < parser->files.count; i++) {
        const NumberedFile *file = &parser->files.items[i];
        if (file->file.text) *value_at(&sites->files, (SourcePosition){file->number, 1, 0}) = i + 1;
    }
    return sites;
}

void sites_free(Sites *sites) {
    free(sites->files.slots);
    free(sites->lines.slots);
    free(sites->latest.slots);
    free(sites);
}

uint32_t sites_find(Sites *sites, uint64_t file, uint64_t line) {
    uint32_t known = *value_at(&sites->files, (SourcePosition){(uint32_t)file, 1, 0});
    if (!known || line == 0 || line > UINT32_MAX) return 0;
    uint32_t *site = value_at(&sites->lines, (SourcePosition){(uint32_t)file, (uint32_t)line, 0});
    if (*site == 0) {
        *site = (uint32_t)sites->parser->sites.count;
        LIST_PUSH(sites->parser->sites, (PtxSite){.file = known - 1, .line = (uint32_t)line});
    }
    return *site;
}

/* `inlined_at` names only the next position out, whose own .loc came earlier. */
static uint32_t marker_site(Sites *sites, const LineMarker *marker) {
    SourcePosition here = marker->position, outer = marker->inlined_at;
    uint32_t site = sites_find(sites, here.file, here.line);
    if (site) return site;
    if (outer.line) site = sites_find(sites, outer.file, outer.line);
    if (outer.line && !site) site = *value_at(&sites->latest, outer);
    if (here.line) *value_at(&sites->latest, here) = site;
    return site;
}

static PtxInstruction *instructions_of(const Sites *sites, uint32_t function) {
    return (PtxInstruction *)sites->parser->functions.items[function].instructions;
}

void sites_apply_markers(Sites *sites) {
    const LineMarker *markers = sites->parser->markers.items;
    for (size_t i = 0, count = sites->parser->markers.count; i < count; i++) {
        uint32_t index = markers[i].function, site = marker_site(sites, &markers[i]);
        PtxFunction *function = &sites->parser->functions.items[index];
        if (i == 0 || markers[i - 1].function != index) function->site = site;
        SourcePosition own = markers[i].position;
        uint32_t mark = sites_find(sites, own.file, own.line) ? 0 : FROM_CALL;
        bool is_last = i + 1 == count || markers[i + 1].function != index;
        uint32_t end = is_last ? function->instruction_count : markers[i + 1].instruction;
        for (uint32_t k = markers[i].instruction; k < end; k++)
            instructions_of(sites, index)[k].site = site | mark;
    }
}

void sites_apply_call(Sites *sites, uint32_t function, uint32_t first, uint32_t end,
                      uint32_t site) {
    PtxInstruction *instructions = instructions_of(sites, function);
    for (uint32_t i = first; site && i < end; i++)
        if (!instructions[i].site || (instructions[i].site & FROM_CALL))
            instructions[i].site = site | FROM_CALL;
}

void sites_fill_gaps(Sites *sites) {
    for (uint32_t index = 0; index < sites->parser->functions.count; index++) {
        const PtxFunction *function = &sites->parser->functions.items[index];
        PtxInstruction *instructions = instructions_of(sites, index);
        uint32_t previous = function->site;
        for (uint32_t i = 0; i < function->instruction_count; i++) {
            instructions[i].is_from_library =
                !instructions[i].site || (instructions[i].site & FROM_CALL);
            instructions[i].site &= ~FROM_CALL;
            if (!instructions[i].site && function->site) instructions[i].site = previous;
            previous = instructions[i].site;
        }
    }
}
