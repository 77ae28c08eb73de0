/* Results of compiling, kept on disk. Private to compile.
 *
 * An entry is one file that holds its whole key and a checksum, and appears by a rename. So shells
 * share the cache without locks, and a damaged or missing entry only costs a compilation. */
#pragma once

#include "base/text.h"

#include <stdint.h>

#define CACHE_LIMIT ((uint64_t)256 << 20)

/* `folder` may be NULL, for no cache. Fills the empty `parts` if it has the key. */
bool cache_load(const char *folder, const Text *key, Text *parts, size_t count);
void cache_store(const char *folder, const Text *key, const Text *parts, size_t count);

/* Removes the entries that were used longest ago, until the rest take at most `limit` bytes. */
void cache_trim(const char *folder, uint64_t limit);
