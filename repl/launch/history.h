/* The launches of one statement, kept so that any of them can run again.
 *
 * Runs are deterministic, so what a launch wrote is not stored. Each matrix has a slot, which
 * follows it from launch to launch; a snapshot is taken only when a matrix comes from the host: the
 * first time, or after the statement changed it there. */
#pragma once

#include "launch/job.h"

typedef struct {
    size_t slot;
    Matrix *snapshot; /* NULL if the slot holds it, as earlier launches left it */
} HistoryInput;

typedef struct {
    Job job;
    HistoryInput *inputs; /* by buffer */
} HistoryEntry;

typedef struct {
    uint64_t stamp;   /* of what it holds after the latest launch */
    size_t last_used; /* the count of entries then */
} HistorySlot;

/* A zeroed one is empty. Others only read it. */
typedef struct {
    LIST(HistoryEntry *) entries;
    LIST(HistorySlot) slots;
    VariableSnapshot variables; /* before each file's first launch; it keeps the files alive */
    Report report;              /* folded; the engine fills it */
    uint64_t snapshot_bytes, largest_snapshot;
    Arena *arena;
} History;

void history_clear(History *history);

/* Whether it has grown so large that it should be cleared before the next launch. */
bool history_is_full(const History *history);

/* Call before the launch runs; the entry's job is the one to run and to fill in. */
HistoryEntry *history_add(History *history, const Job *job, const JobData *data);
/* Call after it has run. */
void history_note_results(History *history, const HistoryEntry *entry, const JobData *data);
