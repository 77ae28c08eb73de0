#include "base/suggest.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum { LONGEST_NAME = 48, SHORTEST_PREFIX = 4 };

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* How many insertions, deletions, changes and swaps of neighbours it takes; case does not count. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    unsigned char cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {0};
    for (size_t i = 0; i <= a_length; i++) cost[i][0] = (unsigned char)i;
    for (size_t j = 0; j <= b_length; j++) cost[0][j] = (unsigned char)j;
    for (size_t i = 1; i <= a_length; i++) {
        for (size_t j = 1; j <= b_length; j++) {
            int least = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            least = MIN(least, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            bool swapped = i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                           same_letter(a[i - 2], b[j - 1]);
            cost[i][j] = (unsigned char)(swapped ? MIN(least, cost[i - 2][j - 2] + 1) : least);
        }
    }
    return cost[a_length][b_length];
}

void suggest_consider(Suggestion *suggestion, const char *name) {
    size_t typed_length = strlen(suggestion->typed), length = strlen(name);
    if (MAX(typed_length, length) > LONGEST_NAME || strcmp(suggestion->typed, name) == 0) return;
    size_t distance = edit_distance(suggestion->typed, typed_length, name, length);
    size_t allowed = (typed_length + 1) / 4;
    bool is_prefix =
        typed_length >= SHORTEST_PREFIX && strncmp(name, suggestion->typed, typed_length) == 0;
    if (distance > allowed && !is_prefix) return;
    if (suggestion->best && suggestion->distance <= distance) return;
    suggestion->best = name;
    suggestion->distance = distance;
}
