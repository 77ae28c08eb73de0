#include "launch/replay.h"

#include "launch/engine_state.h"
#include "launch/simulate.h"
#include "launch/sizes.h"

#include <stdlib.h>
#include <string.h>

/* What callers see comes first, so that their pointer is ours. */
typedef struct {
    Replay shown;
    Engine *engine;
    Arena *arena;
    Job job;
    JobData before, after;
    bool was_read[SIM_MAX_BUFFERS], was_written[SIM_MAX_BUFFERS];
} Rerun;

static LaunchArgument *rebuild_arguments(const Rerun *rerun) {
    const LaunchRecord *record = &rerun->job.record;
    size_t count = record->kernel->parameter_count;
    LaunchArgument *arguments = ARENA_NEW(rerun->arena, LaunchArgument, count);
    for (size_t i = 0; i < count; i++) {
        const LaunchValue *value = &record->values[i];
        arguments[i] = value->given;
        if (value->buffer != NO_BUFFER) arguments[i].matrix = rerun->before.matrices[value->buffer];
    }
    return arguments;
}

static bool check_buffers_only(const LaunchRecord *record, const char *kernel, Error *error) {
    for (size_t i = 0; i < record->kernel->parameter_count; i++)
        if (record->values[i].given.kind == ARGUMENT_MATRIX &&
            record->values[i].buffer == NO_BUFFER)
            return error_set(error, ERROR_LAUNCH, "%s cannot be given the struct %s", kernel,
                             record->values[i].given.name);
    return true;
}

static void adopt(Rerun *rerun, const Job *other, const JobData *data) {
    Job job = job_copy(other, rerun->arena);
    job.record.number = rerun->job.record.number;
    job.order = rerun->job.order;
    job.seed = rerun->job.seed;
    job.steps = rerun->job.steps;
    bool is_same_file = job.file == rerun->job.file;
    JobData inputs = {data->matrices, is_same_file ? rerun->before.globals : data->globals};
    JobData before = job_data_share(&job, &inputs);
    kernel_file_retain(job.file);
    job_data_free(&rerun->job, &rerun->before);
    kernel_file_release(rerun->job.file);
    rerun->job = job;
    rerun->before = before;
}

static bool change_kernel(Rerun *rerun, const ReplayOptions *options, Error *error) {
    const LaunchRecord *record = &rerun->job.record;
    if (!check_buffers_only(record, options->kernel, error)) return false;
    LaunchRequest request = {
        .kernel = options->kernel,
        .sizes = options->sizes ? *options->sizes : launch_sizes_of(record->shape),
        .arguments = rebuild_arguments(rerun),
        .argument_count = record->kernel->parameter_count,
    };
    Job job;
    JobData data;
    LaunchBlame blame;
    if (!job_prepare(rerun->engine->registry, &request, rerun->arena, &job, &data, &blame, error))
        return false;
    adopt(rerun, &job, &data);
    return true;
}

static bool change_sizes(Job *job, const LaunchSizes *sizes, Error *error) {
    KernelCode code;
    LaunchBlame blame;
    job->stopped_after = 0;
    return kernel_file_code(job->file, job->record.kernel, BUILD_OPTIMISED, &code, error) &&
           sizes_check(&code, sizes, &job->record.shape, &blame, error);
}

static bool choose_build(Rerun *rerun, Build build, Error *error) {
    KernelCode code;
    if (!kernel_file_code(rerun->job.file, rerun->job.record.kernel, build, &code, error))
        return false;
    rerun->shown.module = code.module;
    rerun->shown.function = code.function;
    return true;
}

/* The caller's options, with the engine's progress if they have none. */
static ReplayOptions with_progress(const Rerun *rerun, const ReplayOptions *options,
                                   ProgressRelay *relay) {
    *relay = engine_relay_new(rerun->engine, &rerun->job.record);
    ReplayOptions filled = *options;
    if (filled.on_progress) return filled;
    filled.on_progress = engine_relay_progress;
    filled.progress_state = relay;
    return filled;
}

static bool prepare(Rerun *rerun, size_t index, const ReplayOptions *options, Error *error) {
    Engine *engine = rerun->engine;
    if (!options->kernel && options->sizes && !change_sizes(&rerun->job, options->sizes, error))
        return false;
    ProgressRelay relay;
    ReplayOptions filled = with_progress(rerun, options, &relay);
    return cursor_seek(&engine->cursor, &engine->history, index, &engine->device, &filled,
                       &rerun->before, error) &&
           (!options->kernel || change_kernel(rerun, options, error)) &&
           choose_build(rerun, options->build, error);
}

Replay *replay_new(Engine *engine, size_t index, const ReplayOptions *options, Error *error) {
    if (index >= engine_record_count(engine)) {
        error_set(error, ERROR_USAGE, "there is no launch to replay");
        return NULL;
    }
    Rerun *rerun = memory_alloc(sizeof *rerun);
    rerun->engine = engine;
    rerun->arena = arena_new();
    rerun->job = job_copy(&engine->history.entries.items[index]->job, rerun->arena);
    rerun->job.record.backend = BACKEND_SIM;
    rerun->job.record.times = (LaunchTimes){0};
    kernel_file_retain(rerun->job.file);
    if (!prepare(rerun, index, options, error)) {
        replay_free(&rerun->shown);
        return NULL;
    }
    rerun->shown.record = rerun->job.record;
    rerun->shown.before = rerun->before.matrices;
    rerun->shown.was_read = rerun->was_read;
    rerun->shown.was_written = rerun->was_written;
    return &rerun->shown;
}

static void forget_run(Rerun *rerun) {
    job_data_free(&rerun->job, &rerun->after);
    report_free(&rerun->shown.report);
    text_free(&rerun->shown.output);
}

/* Takes the simulation's report and output. */
static void keep_run(Rerun *rerun, const Simulation *simulation, bool was_checked) {
    Replay *replay = &rerun->shown;
    replay->after = rerun->after.matrices;
    replay->result = simulation->result;
    replay->report = simulation->report;
    replay->output = simulation->output;
    memcpy(rerun->was_read, simulation->was_read, sizeof rerun->was_read);
    memcpy(rerun->was_written, simulation->was_written, sizeof rerun->was_written);
    simulation_describe(simulation, was_checked, &replay->record);
}

/* A launch that Ctrl-C ended may have no end of its own, so it goes as far as it got. */
bool replay_run(Replay *replay, const ReplayOptions *options, Error *error) {
    Rerun *rerun = (Rerun *)replay;
    if (!choose_build(rerun, options->build, error)) return false;
    ProgressRelay relay;
    ReplayOptions filled = with_progress(rerun, options, &relay);
    uint64_t reached = rerun->job.stopped_after;
    if (reached) filled.budget = filled.budget ? MIN(filled.budget, reached) : reached;
    forget_run(rerun);
    rerun->after = job_data_share(&rerun->job, &rerun->before);
    Simulation simulation = {0};
    bool ran = simulate(&rerun->job, &rerun->after, &filled, &simulation, error);
    keep_run(rerun, &simulation, options->wants_findings);
    return ran;
}

Replay *replay_launch(Engine *engine, size_t index, const ReplayOptions *options, Error *error) {
    Replay *replay = replay_new(engine, index, options, error);
    if (!replay || replay_run(replay, options, error)) return replay;
    replay_free(replay);
    return NULL;
}

void replay_free(Replay *replay) {
    if (!replay) return;
    Rerun *rerun = (Rerun *)replay;
    forget_run(rerun);
    job_data_free(&rerun->job, &rerun->before);
    kernel_file_release(rerun->job.file);
    arena_free(rerun->arena);
    free(rerun);
}
