/* One compilation of a CUDA file in a session, with what its kernels share: their __device__
 * variables, and their programs for the simulator. It is counted by reference, so that a launch's
 * record outlives a reload. */
#pragma once

#include "base/memory.h"
#include "compile/unit.h"
#include "sim/sim.h"

typedef struct {
    const PtxModule *module;
    SimProgram *program;
} DecodedModule;

typedef struct KernelFile {
    Unit *unit;
    SimGlobals *globals; /* as the last launch left them, on either back end */
    bool ran_on_gpu;
    size_t references;
    LIST(DecodedModule) decoded; /* a template's instance has modules of its own */
} KernelFile;

/* A kernel in one build, ready for the simulator. */
typedef struct {
    const PtxModule *module;
    const PtxFunction *function;
    SimProgram *program;
} KernelCode;

KernelFile *kernel_file_new(Unit *unit); /* retains the unit */
KernelFile *kernel_file_retain(KernelFile *file);
void kernel_file_release(KernelFile *file); /* accepts NULL */

/* `kernel` is one of the file's, or an instance of one of its templates. */
bool kernel_file_code(KernelFile *file, const Kernel *kernel, Build build, KernelCode *code,
                      Error *error);

/* The variables of some files at one moment. A zeroed one is empty. */
typedef struct {
    KernelFile *file;
    SimGlobals *globals;
} SavedVariables;
typedef LIST(SavedVariables) VariableSnapshot;

/* NULL if the snapshot does not have the file. */
SimGlobals *snapshot_find(const VariableSnapshot *snapshot, const KernelFile *file);
/* Keeps a copy of `globals`, unless the snapshot has the file already. */
void snapshot_add(VariableSnapshot *snapshot, KernelFile *file, const SimGlobals *globals);
/* Gives each file its saved variables back. */
void snapshot_restore(const VariableSnapshot *snapshot);
void snapshot_free(VariableSnapshot *snapshot); /* leaves it empty */
