#include "analysis/thread_set.h"

typedef struct {
    uint64_t block;
    uint32_t warp;
    LaneMask lanes;
} Members;

ThreadSet thread_set_new(Allowance *allowance) {
    return (ThreadSet){.warps = {.value_size = sizeof(Members), .allowance = allowance}};
}

void thread_set_free(ThreadSet *set) {
    table_free(&set->warps);
}

void thread_set_add(ThreadSet *set, uint64_t block, uint32_t warp, LaneMask lanes) {
    Members *members = table_put(&set->warps, (TableKey){.a = block, .b = warp});
    set->is_short |= !members;
    if (!members || (members->lanes & lanes) == lanes) return;
    set->count += (uint64_t)__builtin_popcount(lanes & ~members->lanes);
    *members = (Members){block, warp, members->lanes | lanes};
}

void thread_set_add_one(ThreadSet *set, ThreadId id) {
    thread_set_add(set, id.block, id.thread / WARP_SIZE, 1U << id.thread % WARP_SIZE);
}

void thread_set_merge(ThreadSet *into, const ThreadSet *from) {
    size_t cursor = 0;
    for (const Members *members; (members = table_next(&from->warps, &cursor));)
        thread_set_add(into, members->block, members->warp, members->lanes);
    into->is_short |= from->is_short;
}

bool thread_set_has(const ThreadSet *set, ThreadId id) {
    const Members *members =
        table_get(&set->warps, (TableKey){.a = id.block, .b = id.thread / WARP_SIZE});
    return members && (members->lanes >> id.thread % WARP_SIZE & 1);
}
