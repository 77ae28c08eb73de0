/* How far the user has come in each lesson, kept as progress.json in warpsh's state folder. Each
 * change reads the file afresh and replaces it atomically, so shells can share it. */
#pragma once

#include "lesson/lesson.h"

typedef struct {
    bool is_started, is_finished;
    size_t step; /* the one last begun, from 0; found by its title if the lesson has changed */
    size_t passed_count; /* of the lesson's exercises */
} Progress;

/* Zeroed if nothing is kept, or nothing can be read. */
Progress progress_read(const Lesson *lesson);

/* Appends the paths of instructors' lessons that have been begun, as strings in `arena`. */
void progress_list_paths(Arena *arena, NameList *paths);

/* A damaged file is set aside as progress.json.damaged. One that a later version wrote is left as
 * it is, and these fail. */
bool progress_keep_step(const Lesson *lesson, size_t step, Error *error);
bool progress_keep_pass(const Lesson *lesson, const Exercise *exercise, Error *error);
bool progress_keep_finish(const Lesson *lesson, Error *error);
