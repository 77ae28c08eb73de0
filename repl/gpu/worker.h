/* The process that holds the CUDA context: the same program, run again with an option. */
#pragma once

#include <stdbool.h>

/* Whether main's arguments ask for the worker. */
bool worker_is_requested(int count, char **arguments);
/* Serves the client until it goes, and returns the exit status. */
int worker_main(void);
