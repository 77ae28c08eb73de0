#include "lang/source.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>

Source source_of(const char *file, const char *text) {
    return (Source){.file = file, .text = text, .end = strlen(text)};
}

Source source_part(Source source, size_t start, size_t end) {
    source.start = start;
    source.end = end;
    return source;
}

Source source_from_own_line(Source source) {
    size_t line_start = 0;
    for (size_t i = 0; i < source.start; i++) {
        if (source.text[i] != '\n') continue;
        source.lines_before++;
        line_start = i + 1;
    }
    source.text += line_start;
    return source_part(source, source.start - line_start, source.end - line_start);
}

bool source_blame(Source source, Error *error) {
    if (error->source_line) return false;
    error_point(error, source.file, source.text, source.start, source.end - source.start);
    error->line += source.lines_before;
    return false;
}

char *source_resolve(Source source, const char *path) {
    char *directory = source.file ? file_directory(source.file) : NULL;
    char *resolved = file_resolve(directory, path);
    free(directory);
    return resolved;
}
