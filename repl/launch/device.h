/* The GPU as a back end: it runs jobs, and replaces the worker after a fault or Ctrl-C. */
#pragma once

#include "launch/device_code.h"
#include "launch/job.h"
#include "launch/resident.h"

/* A zeroed one has no GPU. */
typedef struct {
    Gpu *gpu;
    Residents residents;
    DeviceCode code;
    bool was_found;
    Error absence;         /* why there is none, once that is known */
    double copy_bandwidth; /* GB/s, once measured */
} Device;

void device_init(Device *device, const char *program, Compiler *compiler);
void device_close(Device *device);

/* Whether there is a GPU. Only the first call looks, unless `absence` is cleared. */
bool device_find(Device *device, Error *error);

/* Makes sure that a worker runs. */
bool device_start(Device *device, Error *error);

/* Readies the worker and the job's kernel, and refuses a block that needs more registers than the
 * card has. */
DeviceModule *device_load(Device *device, const Job *job, GpuKernel *kernel, Error *error);

/* The job as the worker takes it, with its buffers at `addresses`. The caller frees `arguments`. */
GpuLaunch device_describe(const Job *job, const GpuKernel *kernel, const GpuAddress *addresses,
                          GpuArgument **arguments);

/* The matrices that it may write stay on the GPU. `checked` is as for residents_place. */
bool device_run(Device *device, const Job *job, const JobData *data, Matrix *const *checked,
                LaunchTimes *times, Text *output, Error *error);

/* Fetches a job's matrices. */
bool device_fetch_all(Device *device, Matrix *const *matrices, size_t count, Error *error);
