/* What only a real GPU can tell about the recorded launches: their time and their occupancy. */
#pragma once

#include "gpu/gpu.h"
#include "launch/engine.h"

/* What keeps more warps from running at once. */
typedef enum {
    LIMITER_NONE,
    LIMITER_GRID,       /* there are too few blocks to fill the card */
    LIMITER_BLOCKS,     /* the blocks are so small that a multiprocessor's most do not fill it */
    LIMITER_BLOCK_SIZE, /* no more whole blocks fit its threads */
    LIMITER_REGISTERS,
    LIMITER_SHARED,
} Limiter;

typedef struct {
    double share; /* of the warps that the card can hold, from 0 to 1 */
    Limiter limiter;
} Occupancy;

/* Looks for the GPU again if there was none. `info` gets the versions even then. */
bool measure_card(Engine *engine, GpuInfo *info, Error *error);

/* Bytes read plus bytes written by a large copy within the card, in GB/s. Measured once. */
bool measure_copy_bandwidth(Engine *engine, double *bandwidth, Error *error);

/* Whether the records are all of their statement's launches, as measure_time needs. */
bool measure_check_records(const Engine *engine, Error *error);

/* The median time of all the recorded launches, run back to back from their own inputs. */
bool measure_time(Engine *engine, double *milliseconds, Error *error);

bool measure_occupancy(Engine *engine, size_t index, Occupancy *occupancy, Error *error);
/* Its arithmetic, given the driver's count of the blocks that one multiprocessor holds. */
Occupancy measure_explain_occupancy(const GpuInfo *card, const GpuKernel *kernel,
                                    const LaunchShape *shape, int blocks);
const char *measure_limiter_name(Limiter limiter);
