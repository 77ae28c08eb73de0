#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static void *or_abort(void *block) {
    if (!block) abort();
    return block;
}

void *memory_alloc(size_t size) {
    return or_abort(calloc(1, size ? size : 1));
}

void *memory_resize(void *block, size_t size) {
    return or_abort(realloc(block, size ? size : 1));
}

char *memory_strdup(const char *text) {
    return or_abort(strdup(text));
}

void *memory_grow(void *items, size_t count, size_t *capacity, size_t item_size) {
    if (items && count < *capacity) return items;
    *capacity = MAX(8, count * 2);
    return memory_resize(items, *capacity * item_size);
}
