#include "ptx/names.h"

#include "base/hash.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BUCKET_COUNT = 512, MAX_REGISTER_DIGITS = 9 };

static void insert(Names *names, Name *name) {
    Name **bucket = &names->buckets[name->hash & (names->bucket_count - 1)];
    name->next = *bucket;
    *bucket = name;
}

static void grow(Names *names) {
    Name **old = names->buckets;
    size_t old_count = names->bucket_count;
    names->bucket_count = old_count ? old_count * 4 : FIRST_BUCKET_COUNT;
    names->buckets = memory_alloc(names->bucket_count * sizeof(Name *));
    for (size_t i = 0; i < old_count; i++) {
        for (Name *name = old[i], *next; name; name = next) {
            next = name->next;
            insert(names, name);
        }
    }
    free(old);
}

void names_free(Names *names) {
    free(names->buckets);
}

Name *names_intern(Names *names, const char *text, size_t length) {
    if (names->count >= names->bucket_count) grow(names);
    uint32_t hash = (uint32_t)hash_add(HASH_START, text, length);
    for (Name *name = names->buckets[hash & (names->bucket_count - 1)]; name; name = name->next)
        if (name->hash == hash && name->length == length && memcmp(name->text, text, length) == 0)
            return name;
    Name *name = ARENA_NEW(names->scratch, Name, 1);
    name->text = arena_strndup(names->lasting, text, length);
    name->length = (uint32_t)length;
    name->hash = hash;
    name->symbol = name->label_function = name->register_function = PTX_NONE;
    insert(names, name);
    names->count++;
    return name;
}

static Binding *innermost(Binding **chain) {
    while (*chain && (*chain)->scope->is_closed) *chain = (*chain)->hidden;
    return *chain;
}

Binding *names_bind(Names *names, Name *name, BindingKind kind, const Scope *scope) {
    Binding **chain = kind == BINDING_RANGE ? &name->range : &name->binding;
    Binding *binding = ARENA_NEW(names->scratch, Binding, 1);
    *binding = (Binding){.kind = kind,
                         .scope = scope,
                         .hidden = innermost(chain),
                         .serial = ++names->serial,
                         .index = PTX_NONE};
    *chain = binding;
    return binding;
}

/* The innermost %r<count> that declares a name such as %r12. */
static const Binding *find_range(Names *names, const Name *name) {
    size_t stem = name->length;
    while (stem > 0 && isdigit((uint8_t)name->text[stem - 1])) stem--;
    if (stem == name->length || name->length - stem > MAX_REGISTER_DIGITS) return NULL;
    uint32_t number = 0;
    for (size_t i = stem; i < name->length; i++) number = number * 10 + (name->text[i] - '0');
    const Binding *range = innermost(&names_intern(names, name->text, stem)->range);
    while (range && (range->scope->is_closed || number >= range->count)) range = range->hidden;
    return range;
}

Binding *names_resolve(Names *names, Name *name) {
    Binding *binding = innermost(&name->binding);
    const Binding *range = find_range(names, name);
    if (!range || (binding && binding->serial >= range->serial)) return binding;
    binding = names_bind(names, name, BINDING_REGISTER, range->scope);
    binding->serial = range->serial;
    binding->bits = range->bits;
    return binding;
}
