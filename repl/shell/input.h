/* The two ways in which standard input is read. Each returns the exit status. */
#pragma once

#include "shell/shell.h"

/* With readline, until `quit` or Ctrl-D. */
int input_from_terminal(Shell *shell);
/* As a script, each statement as soon as it has arrived, until one fails. */
int input_from_pipe(Shell *shell);

/* The state of the first statement of `source` that is not complete. `length` gets the bytes of
 * those before it. */
InputState input_survey(Lang *lang, Source source, size_t *length);
/* Waits until standard input can be read. False after Ctrl-C. `tick` may be NULL. */
bool input_wait(void (*tick)(void));
