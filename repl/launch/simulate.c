#include "launch/simulate.h"

#include <stdlib.h>
#include <string.h>

static void keep_output(void *state, const char *text, size_t length) {
    Text *output = state;
    if (output->length > SIMULATE_OUTPUT_LIMIT) return;
    text_append(output, text, length);
    if (output->length > SIMULATE_OUTPUT_LIMIT)
        text_printf(output, "\n[the rest was dropped: a launch may print %d MiB]\n",
                    SIMULATE_OUTPUT_LIMIT >> 20);
}

static bool own_buffer(SimBuffer *buffer) {
    Matrix *matrix = buffer->owner;
    Error ignored = {0};
    bool owned = matrix_own(matrix, &ignored);
    error_clear(&ignored);
    buffer->data = matrix_data(matrix);
    buffer->known = matrix_known(matrix);
    return owned;
}

static const DebugType *element_of_buffer(const LaunchRecord *record, size_t buffer) {
    size_t first = 0;
    while (record->values[first].buffer != buffer) first++;
    return record->kernel->parameters[first].type->target;
}

static SimBuffer *make_buffers(const LaunchRecord *record, Matrix **matrices, Arena *arena) {
    SimBuffer *buffers = ARENA_NEW(arena, SimBuffer, record->buffer_count);
    for (size_t i = 0; i < record->buffer_count; i++)
        buffers[i] = (SimBuffer){
            .name = record->buffers[i].name,
            .data = matrix_data(matrices[i]),
            .known = matrix_known(matrices[i]),
            .size = matrix_bytes(matrices[i]),
            .element = element_of_buffer(record, i),
            .before_write = own_buffer,
            .owner = matrices[i],
        };
    return buffers;
}

static const void *const *make_arguments(const LaunchRecord *record, Arena *arena) {
    const void **arguments = ARENA_NEW(arena, const void *, record->kernel->parameter_count);
    for (size_t i = 0; i < record->kernel->parameter_count; i++)
        arguments[i] = record->values[i].bytes;
    return arguments;
}

static SimLaunch make_launch(const Job *job, const JobData *data, const KernelCode *code,
                             const ReplayOptions *options, Arena *arena) {
    const LaunchRecord *record = &job->record;
    return (SimLaunch){
        .kernel = code->function,
        .grid = record->shape.grid,
        .block = record->shape.block,
        .dynamic_shared_bytes = record->shape.shared_bytes,
        .arguments = make_arguments(record, arena),
        .buffers = make_buffers(record, data->matrices, arena),
        .buffer_count = record->buffer_count,
        .globals = data->globals,
        .checked = options->build == BUILD_CHECKED,
        .order = job->order,
        .seed = job->seed,
        .steps = job->steps,
        .budget = options->budget,
        .first_block = options->first_block,
        .block_limit = options->block_limit,
        .steps_of_block = options->steps_of_block,
        .on_progress = options->on_progress,
        .progress_state = options->progress_state,
    };
}

static Checker *make_checker(const LaunchRecord *record, const KernelCode *code,
                             const SimLaunch *launch, const ReplayOptions *options, Arena *arena) {
    BufferShape *shapes = ARENA_NEW(arena, BufferShape, record->buffer_count);
    for (size_t i = 0; i < record->buffer_count; i++) {
        const LaunchBuffer *buffer = &record->buffers[i];
        shapes[i] = (BufferShape){buffer->rows, buffer->cols, (uint32_t)element_size(buffer->type)};
    }
    return checker_new(&(CheckerSetup){
        .module = code->module,
        .launch = launch,
        .shapes = shapes,
        .mode = options->wants_findings && launch->checked ? CHECK_EVERYTHING : CHECK_FAULTS,
        .on_race = options->on_race,
        .race_state = options->race_state,
    });
}

static void attach_observers(SimLaunch *launch, const ReplayOptions *options, Checker *checker,
                             Text *output, Arena *arena) {
    Observer *observers = ARENA_NEW(arena, Observer, options->observer_count + 2);
    observers[launch->observer_count++] = checker_observer(checker);
    observers[launch->observer_count++] = (Observer){.state = output, .on_print = keep_output};
    for (size_t i = 0; i < options->observer_count; i++)
        observers[launch->observer_count++] = options->observers[i];
    launch->observers = observers;
}

static void note_buffers(const SimLaunch *launch, Simulation *simulation) {
    for (size_t i = 0; i < launch->buffer_count; i++) {
        const SimBuffer *buffer = &launch->buffers[i];
        simulation->was_read[i] = buffer->was_read;
        simulation->was_written[i] = buffer->was_written;
        if (buffer->was_written) matrix_settle(buffer->owner);
    }
}

static bool run_build(const Job *job, const JobData *data, const ReplayOptions *options,
                      Simulation *simulation, Error *error) {
    KernelCode code;
    simulation->result.status = SIM_FAILED;
    if (!kernel_file_code(job->file, job->record.kernel, options->build, &code, error))
        return false;
    Arena *arena = arena_new();
    SimLaunch launch = make_launch(job, data, &code, options, arena);
    Checker *checker = make_checker(&job->record, &code, &launch, options, arena);
    attach_observers(&launch, options, checker, &simulation->output, arena);
    simulation->result = sim_run(code.program, &launch, error);
    checker_report(checker, &simulation->report);
    checker_free(checker);
    note_buffers(&launch, simulation);
    arena_free(arena);
    return simulation->result.status != SIM_FAILED;
}

static bool has_vector_access(const Job *job) {
    KernelCode code;
    Error ignored = {0};
    bool has = kernel_file_code(job->file, job->record.kernel, BUILD_OPTIMISED, &code, &ignored) &&
               sim_kernel_facts(code.program, code.function).has_vector_access;
    error_clear(&ignored);
    return has;
}

/* Notes speak of a launch that ran to its end. */
static void add_fault(Simulation *simulation, const Finding *finding) {
    Report *report = &simulation->report;
    report_drop_notes(report);
    report_add(report, finding);
    simulation->result.status = SIM_FAULTED;
}

bool simulate_also(const Job *job, const JobData *data, const ReplayOptions *options,
                   FindingKind kind, Simulation *simulation, Error *error) {
    Simulation second = {0};
    bool ran = run_build(job, data, options, &second, error);
    for (size_t i = 0; i < second.report.count; i++)
        if (second.report.findings[i].kind == kind)
            add_fault(simulation, &second.report.findings[i]);
    simulation->report.is_partial |= !ran || second.result.status == SIM_STOPPED;
    simulation->result.instructions += second.result.instructions;
    simulation_free(&second);
    if (ran) return true;
    if (error->kind == ERROR_INTERRUPTED) {
        simulation->result.status = SIM_FAILED;
        return false;
    }
    error_clear(error);
    return true;
}

/* Other faults of this build could only follow from what the checked run has reported. */
static bool check_alignment(const Job *job, const JobData *inputs, const ReplayOptions *checked,
                            Simulation *simulation, Error *error) {
    ReplayOptions options = {.build = BUILD_OPTIMISED,
                             .budget = checked->budget ? checked->budget / 4 + 1 : 0,
                             .on_progress = checked->on_progress,
                             .progress_state = checked->progress_state};
    return simulate_also(job, inputs, &options, FINDING_MISALIGNED, simulation, error);
}

bool simulate(const Job *job, const JobData *data, const ReplayOptions *options,
              Simulation *simulation, Error *error) {
    if (!options->wants_findings || options->build != BUILD_CHECKED || !has_vector_access(job))
        return run_build(job, data, options, simulation, error);
    JobData inputs = job_data_share(job, data);
    bool ran = run_build(job, data, options, simulation, error);
    if (ran && simulation->result.status != SIM_FAULTED)
        ran = check_alignment(job, &inputs, options, simulation, error);
    job_data_free(job, &inputs);
    return ran;
}

void simulation_describe(const Simulation *simulation, bool was_checked, LaunchRecord *record) {
    const Report *report = &simulation->report;
    SimStatus status = simulation->result.status;
    bool is_whole = (status == SIM_FINISHED || status == SIM_FAULTED) && !report->is_partial;
    record->checked = !was_checked ? CHECKED_NOT : is_whole ? CHECKED_FULLY : CHECKED_PARTLY;
    record->unchecked_reason = NULL;
    record->completed = status == SIM_FINISHED;
    for (size_t i = 0; i < record->buffer_count; i++)
        record->buffers[i].was_written = simulation->was_written[i];
    record->error_count = record->warning_count = 0;
    for (size_t i = 0; i < report->count; i++) {
        record->error_count += report->findings[i].severity == SEVERITY_ERROR;
        record->warning_count += report->findings[i].severity == SEVERITY_WARNING;
    }
}

void simulation_free(Simulation *simulation) {
    report_free(&simulation->report);
    text_free(&simulation->output);
    memset(simulation, 0, sizeof *simulation);
}
