/* C++ names as the source has them. Each returns `name` itself if that is not mangled. */
#pragma once

#include "base/arena.h"

/* "ns::flip<1>": no result type, parameters or compiler's namespaces. */
const char *demangle_function(Arena *arena, const char *name);

/* "tile": without the namespace or function that it is in. */
const char *demangle_variable(Arena *arena, const char *name);
