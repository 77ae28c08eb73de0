#include "launch/job.h"

#include "launch/argument.h"
#include "launch/sizes.h"

#include <stdlib.h>
#include <string.h>

static bool check_count(const Kernel *kernel, size_t given, Error *error) {
    if (given == kernel->parameter_count) return true;
    error_set(error, ERROR_LAUNCH, "%s takes %zu argument%s, and was given %zu", kernel->name,
              kernel->parameter_count, text_plural(kernel->parameter_count), given);
    return error_hint(error, "it is %s", kernel->signature);
}

/* NULL if the arguments do not fit. */
static LaunchValue *encode(const Kernel *kernel, const LaunchRequest *request, Arena *arena,
                           LaunchBlame *blame, Error *error) {
    blame->part = PART_ARGUMENTS;
    if (!check_count(kernel, request->argument_count, error)) return NULL;
    LaunchValue *values = ARENA_NEW(arena, LaunchValue, kernel->parameter_count);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const KernelParameter *parameter = &kernel->parameters[i];
        void *bytes = arena_alloc(arena, MAX(parameter->size, sizeof(uint64_t)));
        *blame = (LaunchBlame){PART_ARGUMENT, i};
        if (!argument_encode(parameter, &request->arguments[i], bytes, error)) return NULL;
        values[i] = (LaunchValue){request->arguments[i], NO_BUFFER, bytes};
    }
    return values;
}

/* 0 if the arguments do not fit, and the higher the better. */
static size_t score(const Kernel *kernel, const LaunchRequest *request, Arena *arena) {
    LaunchBlame blame;
    Error ignored = {0};
    size_t points = encode(kernel, request, arena, &blame, &ignored) ? 1 : 0;
    for (size_t i = 0; points > 0 && i < kernel->parameter_count; i++)
        points += argument_is_natural(&kernel->parameters[i], &request->arguments[i]);
    error_clear(&ignored);
    return points;
}

static void list_signatures(const KernelList *kernels, Error *error) {
    Text list = {0};
    for (size_t i = 0; i < kernels->count; i++)
        text_printf(&list, "%s%s", i > 0 ? ", or " : "", kernels->items[i]->signature);
    error_hint(error, "it may be %s", text_string(&list));
    text_free(&list);
}

/* A lone kernel is chosen even if it does not fit, for the exact refusal that follows. */
static const Kernel *choose_overload(const KernelList *kernels, const LaunchRequest *request,
                                     Arena *arena, Error *error) {
    if (kernels->count == 1) return kernels->items[0];
    const Kernel *best = NULL;
    size_t best_points = 0;
    for (size_t i = 0; i < kernels->count; i++) {
        size_t points = score(kernels->items[i], request, arena);
        if (points >= best_points) best = points > best_points ? kernels->items[i] : NULL;
        best_points = MAX(best_points, points);
    }
    if (best) return best;
    error_set(error, ERROR_LAUNCH, "%s %s fits these arguments",
              best_points ? "more than one" : "no", request->kernel);
    list_signatures(kernels, error);
    return NULL;
}

static const Kernel *find(Registry *registry, const char *name, const LaunchRequest *request,
                          Arena *arena, Error *error) {
    KernelList kernels = {0};
    const Kernel *kernel = registry_find(registry, name, request->scope, &kernels, error)
                               ? choose_overload(&kernels, request, arena, error)
                               : NULL;
    free(kernels.items);
    return kernel;
}

static bool has_one_type_parameter(const Unit *unit, const char *name) {
    size_t count;
    const KernelTemplate *templates = unit ? unit_templates(unit, &count) : NULL;
    for (size_t i = 0; templates && i < count; i++) {
        const char *list = strchr(templates[i].signature, '<');
        if (!list || !kernel_name_matches(templates[i].name, name)) continue;
        bool is_type = text_starts_with(list, "<typename ") || text_starts_with(list, "<class ");
        return is_type && list[strcspn(list, ",>")] == '>';
    }
    return false;
}

/* C++ deduces `scale<float>` from scale<<<...>>>(floats); the first matrix stands in for that.
 * NULL where it does not apply. */
static const char *deduce_instance(Registry *registry, const LaunchRequest *request, Arena *arena) {
    const char *name = request->kernel;
    if (strchr(name, '<')) return NULL;
    if (!has_one_type_parameter(registry_find_unit(registry, name, request->scope), name))
        return NULL;
    for (size_t i = 0; i < request->argument_count; i++)
        if (request->arguments[i].kind == ARGUMENT_MATRIX)
            return arena_printf(arena, "%s<%s>", name,
                                argument_cpp_type(request->arguments[i].matrix->type));
    return NULL;
}

static const Kernel *choose_kernel(Registry *registry, const LaunchRequest *request, Arena *arena,
                                   Error *error) {
    const Kernel *kernel = find(registry, request->kernel, request, arena, error);
    if (kernel ? score(kernel, request, arena) > 0 : error->kind != ERROR_LAUNCH) return kernel;
    const char *instance = deduce_instance(registry, request, arena);
    if (!instance) return kernel;
    error_clear(error);
    return find(registry, instance, request, arena, error);
}

static bool points_to_const(const DebugType *pointer) {
    const DebugType *type = pointer->target;
    while (type && !type->is_const && type->kind == DEBUG_ARRAY) type = type->target;
    return type && type->is_const;
}

/* Numbers the distinct matrices, and gives the simulator's addresses for them. */
static void bind_buffers(Job *job, LaunchValue *values, JobData *data, Arena *arena) {
    const Kernel *kernel = job->record.kernel;
    LaunchBuffer *buffers = ARENA_NEW(arena, LaunchBuffer, kernel->parameter_count);
    size_t count = 0;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const KernelParameter *parameter = &kernel->parameters[i];
        LaunchArgument *given = &values[i].given;
        if (given->kind != ARGUMENT_MATRIX) continue;
        Matrix *matrix = given->matrix;
        given->matrix = NULL;
        if (!given->name) given->name = parameter->name;
        if (!argument_is_buffer(parameter, given)) continue;
        size_t buffer = 0;
        while (buffer < count && data->matrices[buffer] != matrix) buffer++;
        if (buffer == count)
            buffers[count++] = (LaunchBuffer){given->name, matrix->type, matrix->rows, matrix->cols,
                                              .is_const = true};
        data->matrices[buffer] = matrix;
        buffers[buffer].is_const &= points_to_const(parameter->type);
        job->may_write[buffer] = !buffers[buffer].is_const;
        uint64_t address = sim_buffer_address(buffer);
        values[i].buffer = buffer;
        values[i].bytes = arena_copy(arena, &address, sizeof address);
    }
    job->record.values = values;
    job->record.buffers = buffers;
    job->record.buffer_count = count;
}

bool job_prepare(Registry *registry, const LaunchRequest *request, Arena *arena, Job *job,
                 JobData *data, LaunchBlame *blame, Error *error) {
    *blame = (LaunchBlame){.part = PART_KERNEL};
    const Kernel *kernel = choose_kernel(registry, request, arena, error);
    if (!kernel) return false;
    if (kernel->parameter_count > SIM_MAX_BUFFERS)
        return error_set(error, ERROR_LIMIT, "a kernel may have at most %d parameters",
                         SIM_MAX_BUFFERS);
    *job = (Job){.record.kernel = kernel,
                 .file = registry_find_file(registry, request->kernel, request->scope),
                 .may_write = ARENA_NEW(arena, bool, kernel->parameter_count)};
    KernelCode code;
    if (!kernel_file_code(job->file, kernel, BUILD_OPTIMISED, &code, error)) return false;
    if (!sizes_check(&code, &request->sizes, &job->record.shape, blame, error)) return false;
    LaunchValue *values = encode(kernel, request, arena, blame, error);
    if (!values) return false;
    *blame = (LaunchBlame){.part = PART_WHOLE};
    *data = (JobData){ARENA_NEW(arena, Matrix *, kernel->parameter_count), job->file->globals};
    bind_buffers(job, values, data, arena);
    return true;
}

static const LaunchValue *copy_values(const LaunchRecord *record, Arena *arena) {
    const Kernel *kernel = record->kernel;
    LaunchValue *values = ARENA_NEW(arena, LaunchValue, kernel->parameter_count);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        LaunchValue value = record->values[i];
        if (value.given.name) value.given.name = arena_strdup(arena, value.given.name);
        value.bytes = arena_copy(arena, value.bytes, kernel->parameters[i].size);
        values[i] = value;
    }
    return values;
}

Job job_copy(const Job *job, Arena *arena) {
    const LaunchRecord *record = &job->record;
    Job copy = *job;
    LaunchBuffer *buffers = ARENA_NEW(arena, LaunchBuffer, record->buffer_count);
    for (size_t i = 0; i < record->buffer_count; i++) {
        buffers[i] = record->buffers[i];
        buffers[i].name = arena_strdup(arena, buffers[i].name);
    }
    copy.record.buffers = buffers;
    copy.record.values = copy_values(record, arena);
    if (record->unchecked_reason)
        copy.record.unchecked_reason = arena_strdup(arena, record->unchecked_reason);
    copy.may_write = arena_copy(arena, job->may_write, record->buffer_count * sizeof(bool));
    return copy;
}

JobData job_data_share(const Job *job, const JobData *data) {
    size_t count = job->record.buffer_count;
    JobData copy = {memory_alloc((count + 1) * sizeof(Matrix *)), sim_globals_copy(data->globals)};
    for (size_t i = 0; i < count; i++) copy.matrices[i] = matrix_share(data->matrices[i]);
    return copy;
}

void job_data_free(const Job *job, JobData *data) {
    for (size_t i = 0; data->matrices && i < job->record.buffer_count; i++)
        matrix_free(data->matrices[i]);
    free(data->matrices);
    sim_globals_free(data->globals);
    *data = (JobData){0};
}
