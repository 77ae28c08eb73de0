#include "ptx/debug.h"

static bool is_padding_of_struct(const DebugType *type, uint64_t offset) {
    for (size_t i = 0; i < type->member_count; i++) {
        const DebugMember *member = &type->members[i];
        if (member->is_bit_field || offset < member->offset) continue;
        uint64_t inside = offset - member->offset;
        if (inside < member->type->size && !debug_is_padding(member->type, inside)) return false;
    }
    return true;
}

bool debug_is_padding(const DebugType *type, uint64_t offset) {
    if (!type) return false;
    if (type->size) offset %= type->size;
    switch (type->kind) {
    case DEBUG_ARRAY: return debug_is_padding(type->target, offset);
    case DEBUG_STRUCT: return is_padding_of_struct(type, offset);
    case DEBUG_UNION: return true;
    default: return false;
    }
}

const DebugType *debug_part_at(const DebugType *type, uint64_t offset, uint64_t size) {
    if (!type) return NULL;
    if (type->kind == DEBUG_ARRAY) return debug_part_at(type->target, offset, size);
    if (type->size == 0) return NULL;
    offset %= type->size;
    for (size_t i = 0; i < type->member_count; i++) {
        const DebugMember *member = &type->members[i];
        if (offset >= member->offset && offset - member->offset + size <= member->type->size)
            return debug_part_at(member->type, offset - member->offset, size);
    }
    return offset == 0 && size % type->size == 0 ? type : NULL;
}
