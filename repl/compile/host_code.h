/* Leaves out host functions that were written for another version of CUDA's runtime: CUDA 13 has no
 * cudaThreadSynchronize or clockRate, and many a course's `main` uses them. Host code is never run,
 * so the file's kernels can still load. Private to compile. */
#pragma once

#include "base/text.h"
#include "compile/sources.h"

/* If all of nvcc's errors are of that kind, returns the first file's copy with those functions
 * emptied, and appends the messages to `warnings` with the errors as warnings. Else NULL. */
const char *host_code_drop(Arena *arena, const Sources *sources, const char *messages,
                           Text *warnings);
