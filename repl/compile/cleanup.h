/* Mends what pasting does to source code. Private to compile. */
#pragma once

#include "base/text.h"

/* Straightens curly quotes, dashes and odd spaces outside comments and strings, and turns a
 * notebook's lines (%%cu, %load_ext, !nvcc) and #line into comments. Lines keep their numbers. */
void cleanup_source(Text *text);
