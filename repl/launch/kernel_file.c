#include "launch/kernel_file.h"

#include <stdlib.h>

KernelFile *kernel_file_new(Unit *unit) {
    KernelFile *file = memory_alloc(sizeof *file);
    file->unit = unit_retain(unit);
    file->globals = sim_globals_new();
    return kernel_file_retain(file);
}

KernelFile *kernel_file_retain(KernelFile *file) {
    file->references++;
    return file;
}

void kernel_file_release(KernelFile *file) {
    if (!file || --file->references > 0) return;
    for (size_t i = 0; i < file->decoded.count; i++)
        sim_program_free(file->decoded.items[i].program);
    free(file->decoded.items);
    sim_globals_free(file->globals);
    unit_release(file->unit);
    free(file);
}

static SimProgram *program_of(KernelFile *file, const PtxModule *module) {
    for (size_t i = 0; i < file->decoded.count; i++)
        if (file->decoded.items[i].module == module) return file->decoded.items[i].program;
    SimProgram *program = sim_program_new(module);
    LIST_PUSH(file->decoded, (DecodedModule){module, program});
    return program;
}

bool kernel_file_code(KernelFile *file, const Kernel *kernel, Build build, KernelCode *code,
                      Error *error) {
    code->module = unit_module(kernel->unit, build, error);
    code->function = code->module ? kernel_function(kernel, build, error) : NULL;
    code->program = code->function ? program_of(file, code->module) : NULL;
    return code->program != NULL;
}

SimGlobals *snapshot_find(const VariableSnapshot *snapshot, const KernelFile *file) {
    for (size_t i = 0; i < snapshot->count; i++)
        if (snapshot->items[i].file == file) return snapshot->items[i].globals;
    return NULL;
}

void snapshot_add(VariableSnapshot *snapshot, KernelFile *file, const SimGlobals *globals) {
    if (snapshot_find(snapshot, file)) return;
    LIST_PUSH(*snapshot, (SavedVariables){kernel_file_retain(file), sim_globals_copy(globals)});
}

void snapshot_restore(const VariableSnapshot *snapshot) {
    for (size_t i = 0; i < snapshot->count; i++) {
        const SavedVariables *saved = &snapshot->items[i];
        sim_globals_free(saved->file->globals);
        saved->file->globals = sim_globals_copy(saved->globals);
    }
}

void snapshot_free(VariableSnapshot *snapshot) {
    for (size_t i = 0; i < snapshot->count; i++) {
        sim_globals_free(snapshot->items[i].globals);
        kernel_file_release(snapshot->items[i].file);
    }
    free(snapshot->items);
    *snapshot = (VariableSnapshot){0};
}
