#include "gpu/timing.h"

#include "base/clock.h"

#include <stdlib.h>

enum { FEWEST_RUNS = 3, MOST_RUNS = 51 };
/* An idle card takes a moment to raise its clocks. */
static const double WARM_UP_SECONDS = 0.03;
static const double TIMING_SECONDS = 0.25;

typedef struct {
    const GpuCopy *resets;
    size_t reset_count;
    cudaGraphExec_t graph; /* or, if that is NULL, the copy */
    GpuCopy copy;
} Work;

static bool reset(Context *context, const Work *work, Error *error) {
    for (size_t i = 0; i < work->reset_count; i++)
        if (!context_copy(context, work->resets[i], error)) return false;
    return true;
}

static bool time_once(Context *context, const Work *work, double *milliseconds, Error *error) {
    if (!reset(context, work, error) || !context_start_clock(context, error)) return false;
    bool started = work->graph ? context_check(cudaGraphLaunch(work->graph, context->stream), error)
                               : context_copy(context, work->copy, error);
    return started && context_stop_clock(context, milliseconds, error);
}

static int compare_times(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static bool time_median(Context *context, const Work *work, double *milliseconds, Error *error) {
    double times[MOST_RUNS];
    double warm = clock_seconds() + WARM_UP_SECONDS;
    do {
        if (!time_once(context, work, &times[0], error)) return false;
    } while (clock_seconds() < warm);

    size_t runs = 0;
    double enough = clock_seconds() + TIMING_SECONDS;
    while (runs < FEWEST_RUNS || (runs < MOST_RUNS && clock_seconds() < enough))
        if (!time_once(context, work, &times[runs++], error)) return false;
    qsort(times, runs, sizeof *times, compare_times);
    *milliseconds = times[runs / 2];
    return reset(context, work, error) && context_check(cudaDeviceSynchronize(), error);
}

static bool capture(Context *context, cudaGraph_t *graph, Error *error) {
    if (!context_check(cudaStreamBeginCapture(context->stream, cudaStreamCaptureModeGlobal), error))
        return false;
    bool captured = true;
    for (size_t i = 0; captured && i < context->queue.count; i++) {
        QueuedLaunch *queued = &context->queue.items[i];
        captured = context_launch(context, &queued->launch, queued->arguments, error);
    }
    cudaError_t status = cudaStreamEndCapture(context->stream, graph);
    return captured && context_check(status, error);
}

bool timing_of_queue(Context *context, const GpuCopy *resets, size_t count, double *milliseconds,
                     Error *error) {
    Work work = {.resets = resets, .reset_count = count};
    cudaGraph_t graph = NULL;
    bool timed = capture(context, &graph, error) &&
                 context_check(cudaGraphInstantiate(&work.graph, graph, 0), error) &&
                 time_median(context, &work, milliseconds, error);
    if (work.graph) cudaGraphExecDestroy(work.graph);
    if (graph) cudaGraphDestroy(graph);
    return timed;
}

bool timing_of_copy(Context *context, GpuCopy copy, double *milliseconds, Error *error) {
    return time_median(context, &(Work){.copy = copy}, milliseconds, error);
}
