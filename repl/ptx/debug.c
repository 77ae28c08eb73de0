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
