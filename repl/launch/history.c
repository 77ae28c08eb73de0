#include "launch/history.h"

#include <stdlib.h>

enum {
    MAX_ENTRIES = 1 << 17,
    USUAL_SLOTS = 64, /* past this many, the one longest unused is taken over */
    SNAPSHOT_BYTES = 256 << 20,
    LARGE_SNAPSHOTS = 8, /* however large they are, it holds this many */
};

void history_clear(History *history) {
    for (size_t i = 0; i < history->entries.count; i++) {
        const HistoryEntry *entry = history->entries.items[i];
        for (size_t j = 0; j < entry->job.record.buffer_count; j++)
            matrix_free(entry->inputs[j].snapshot);
    }
    free(history->entries.items);
    free(history->slots.items);
    snapshot_free(&history->variables);
    report_free(&history->report);
    arena_free(history->arena);
    *history = (History){0};
}

bool history_is_full(const History *history) {
    uint64_t most_bytes = MAX(SNAPSHOT_BYTES, LARGE_SNAPSHOTS * history->largest_snapshot);
    return history->entries.count >= MAX_ENTRIES || history->snapshot_bytes > most_bytes;
}

/* Two copies of one matrix in one launch need a slot each, since it may write either. */
static bool is_taken(const History *history, size_t slot) {
    return history->slots.items[slot].last_used == history->entries.count;
}

static bool find_slot(History *history, const Matrix *matrix, size_t *slot) {
    for (*slot = 0; *slot < history->slots.count; ++*slot) {
        HistorySlot *each = &history->slots.items[*slot];
        if (each->stamp != matrix_stamp(matrix) || is_taken(history, *slot)) continue;
        each->last_used = history->entries.count;
        return true;
    }
    return false;
}

static size_t claim_slot(History *history) {
    size_t slot = 0;
    for (size_t i = 1; i < history->slots.count; i++)
        if (history->slots.items[i].last_used < history->slots.items[slot].last_used) slot = i;
    if (history->slots.count < USUAL_SLOTS || is_taken(history, slot)) {
        slot = history->slots.count;
        LIST_PUSH(history->slots, (HistorySlot){0});
    }
    history->slots.items[slot].last_used = history->entries.count;
    return slot;
}

static Matrix *take_snapshot(History *history, const Matrix *matrix) {
    history->snapshot_bytes += matrix_bytes(matrix);
    history->largest_snapshot = MAX(history->largest_snapshot, matrix_bytes(matrix));
    return matrix_share(matrix);
}

HistoryEntry *history_add(History *history, const Job *job, const JobData *data) {
    if (!history->arena) history->arena = arena_new();
    size_t count = job->record.buffer_count;
    HistoryEntry *entry = ARENA_NEW(history->arena, HistoryEntry, 1);
    entry->job = job_copy(job, history->arena);
    entry->inputs = ARENA_NEW(history->arena, HistoryInput, count);
    LIST_PUSH(history->entries, entry);
    snapshot_add(&history->variables, job->file, data->globals);
    for (size_t i = 0; i < count; i++)
        if (!find_slot(history, data->matrices[i], &entry->inputs[i].slot))
            entry->inputs[i].snapshot = take_snapshot(history, data->matrices[i]);
    for (size_t i = 0; i < count; i++)
        if (entry->inputs[i].snapshot) entry->inputs[i].slot = claim_slot(history);
    return entry;
}

void history_note_results(History *history, const HistoryEntry *entry, const JobData *data) {
    for (size_t i = 0; i < entry->job.record.buffer_count; i++)
        history->slots.items[entry->inputs[i].slot].stamp = matrix_stamp(data->matrices[i]);
}
