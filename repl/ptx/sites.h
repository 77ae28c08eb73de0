/* Gives each instruction the student's line that it belongs to. Private to ptx.
 *
 * An instruction from a header gets the line of the call that was inlined: from its .loc in the
 * optimised build, from DWARF in the -G build, and failing both from the code before it. */
#pragma once

#include "ptx/parser.h"

typedef struct Sites Sites;

/* The parser's files must have been identified. */
Sites *sites_new(PtxParser *parser);
void sites_free(Sites *sites);

/* 0 for a library's line. `file` is a .file number. */
uint32_t sites_find(Sites *sites, uint64_t file, uint64_t line);

/* In this order: */
void sites_apply_markers(Sites *sites);
/* The instructions [first, end) are an inlined call at `site`. Outer calls come first. */
void sites_apply_call(Sites *sites, uint32_t function, uint32_t first, uint32_t end, uint32_t site);
void sites_fill_gaps(Sites *sites);
