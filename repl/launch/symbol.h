/* A loaded file's __constant__ and __device__ variables, as cudaMemcpyToSymbol and
 * cudaMemcpyFromSymbol reach them. Of two files with one name for a variable, the later wins. */
#pragma once

#include "launch/engine.h"

/* Copies the matrix to the start of the variable, converting it if no value changes. It is undone
 * with the statement. */
bool symbol_write(Engine *engine, const char *name, const Matrix *matrix, Error *error);

/* In the shape of its array; a struct comes as its bytes. */
Matrix *symbol_read(Engine *engine, const char *name, Error *error);
