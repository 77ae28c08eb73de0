/* A launch that has been validated: its kernel chosen, its sizes legal, its arguments encoded. It
 * is what both back ends run, and what the history keeps. */
#pragma once

#include "launch/engine.h"
#include "launch/kernel_file.h"

typedef struct {
    LaunchRecord record;
    KernelFile *file; /* borrowed */
    /* How the simulator runs it. */
    Build build;
    SimOrder order;
    uint64_t seed, steps;
    uint64_t stopped_after; /* instructions, if Ctrl-C ended it there; else 0 */
    bool *may_write;        /* by buffer: whether a GPU's copy must come back */
} Job;

/* What a job runs on. */
typedef struct {
    Matrix **matrices; /* by buffer */
    SimGlobals *globals;
} JobData;

/* Chooses the kernel and validates the request. `data` gets the request's own matrices and the
 * file's own variables. What the two point to is in `arena`. */
bool job_prepare(Registry *registry, const LaunchRequest *request, Arena *arena, Job *job,
                 JobData *data, LaunchBlame *blame, Error *error);

/* A copy that lives in `arena`. */
Job job_copy(const Job *job, Arena *arena);

/* A copy to run on, which costs nothing until it is written. */
JobData job_data_share(const Job *job, const JobData *data);
/* Frees what job_data_share made. */
void job_data_free(const Job *job, JobData *data);
