/* Finds a lesson or an exercise: a built-in one by its name, an instructor's by its path. */
#pragma once

#include "lesson/lesson.h"

/* The built-in lessons, in the order in which to take them; NULL past the last. */
const char *catalog_lesson_name(size_t index);

/* A name with a slash or a dot is a path; so is any other that no built-in file has. An exercise
 * will do for a lesson. `lang` only parses. */
Lesson *catalog_open_lesson(Lang *lang, const char *name, Error *error);
Exercise *catalog_open_exercise(Lang *lang, const char *name, Error *error);

/* Whether these two would open something built in. */
bool catalog_is_builtin(const char *name);
