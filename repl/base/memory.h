/* Heap helpers for bookkeeping, whose size does not depend on the user's data. They never return
 * NULL. Anything that a user can make large (a matrix, a shadow, a file) calls the C library
 * directly and turns a failure into an Error. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Zeroed. */
void *memory_alloc(size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *block, size_t size) __attribute__((returns_nonnull));
char *memory_strdup(const char *text) __attribute__((returns_nonnull));

/* A growable array on the heap. A zeroed one is empty; free(list.items) releases it.
 * LIST_PUSH may move the items, so its value must not point into them. */
#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
#define LIST_PUSH(list, ...)                                                                       \
    ((list).items = memory_grow((list).items, (list).count, &(list).capacity,                      \
                                sizeof(__typeof__(*(list).items))),                                \
     (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

/* Makes room for item number `count`. */
void *memory_grow(void *items, size_t count, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));
