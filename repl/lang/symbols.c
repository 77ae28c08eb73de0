#include "lang/symbols.h"

#include "base/hash.h"

#include <string.h>

Symbol *symbols_intern(Symbols *symbols, const char *name, size_t length) {
    Symbol **bucket = &symbols->buckets[hash_add(HASH_START, name, length) % SYMBOL_BUCKETS];
    for (Symbol *symbol = *bucket; symbol; symbol = symbol->next_in_bucket)
        if (strncmp(symbol->name, name, length) == 0 && !symbol->name[length]) return symbol;
    Symbol *symbol = ARENA_NEW(symbols->arena, Symbol, 1);
    symbol->name = arena_strndup(symbols->arena, name, length);
    symbol->next_in_bucket = *bucket;
    symbol->next = symbols->first;
    *bucket = symbols->first = symbol;
    return symbol;
}

Symbol *symbols_named(Symbols *symbols, const char *name) {
    return symbols_intern(symbols, name, strlen(name));
}
