/* An exercise in a student's hands: its file in the current folder, submitting that, and giving
 * up. */
#pragma once

#include "lesson/stage.h"

/* The student's file, "NAME.cu", in the exercise's arena. */
const char *assignment_file(const Exercise *exercise);

/* States the task and places the starter. */
bool assignment_begin(const Stage *stage, const Exercise *exercise, Error *error);
/* Unloads the student's file, which may hide a kernel that the lesson goes on to use. */
void assignment_end(const Stage *stage, const Exercise *exercise);

/* Judges the file, then shows the debrief, or the smallest failing case as the session's last
 * launch. A file that does not pass is no failure here. */
bool assignment_submit(const Stage *stage, const Exercise *exercise, const char *path, bool *passed,
                       Error *error);

/* Shows the solution and the debrief, and leaves the student's file alone. */
bool assignment_show_solution(const Stage *stage, const Exercise *exercise, Error *error);

/* For an unattended play: states the task and submits the solution, which must pass. */
bool assignment_play(const Stage *stage, const Exercise *exercise, Error *error);
