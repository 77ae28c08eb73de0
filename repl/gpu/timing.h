/* The worker's timing of work that is run many times. No request comes between the events. */
#pragma once

#include "gpu/context.h"

/* As gpu_time_queued and gpu_time_copy. */
bool timing_of_queue(Context *context, const GpuCopy *resets, size_t count, double *milliseconds,
                     Error *error);
bool timing_of_copy(Context *context, GpuCopy copy, double *milliseconds, Error *error);
