/* What Tab offers: names, paths, or whatever the line's command takes. */
#pragma once

#include "shell/shell.h"

/* Readline has one completer, so it serves the shell that was last given. */
void completion_install(Shell *shell);
