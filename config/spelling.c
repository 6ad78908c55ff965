#include "config/spelling.h"

#include <string.h>

/* Longer than any name of ours, so cutting a text here never makes it match one. */
#define FOLDED_BYTES 64
/* Distances leave room between two edits and three, for a part of a name. */
#define EDIT 2
#define PART_OF_NAME (2 * EDIT + 1)

/* By hand, since tolower follows the program's locale. Returns the length. */
static unsigned fold(const char *text, size_t length, char folded[FOLDED_BYTES])
{
    unsigned count = 0;
    for (size_t i = 0; i < length && count < FOLDED_BYTES - 1; i++) {
        if (text[i] != '_' && text[i] != '-')
            folded[count++] = (char)(text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i]);
    }
    folded[count] = '\0';
    return count;
}

bool gs_spelled_like(const char *given, size_t length, const char *name)
{
    char left[FOLDED_BYTES], right[FOLDED_BYTES];
    fold(given, length, left);
    fold(name, strlen(name), right);
    /* A leading dash is a sign: -1 is not 1. */
    return strcmp(left, right) == 0 && *given != '-';
}

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static unsigned count_edits(const char *a, unsigned a_length, const char *b, unsigned b_length)
{
    unsigned char edits[FOLDED_BYTES][FOLDED_BYTES];
    for (unsigned i = 0; i <= a_length; i++) {
        for (unsigned j = 0; j <= b_length; j++) {
            unsigned best = i + j;
            if (i && j)
                best = least(least(edits[i - 1][j], edits[i][j - 1]) + 1,
                             edits[i - 1][j - 1] + (unsigned)(a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = least(best, edits[i - 2][j - 2] + 1u);
            edits[i][j] = (unsigned char)best;
        }
    }
    return edits[a_length][b_length];
}

void gs_nearest_consider(struct gs_nearest *nearest, const char *name)
{
    char given[FOLDED_BYTES], known[FOLDED_BYTES];
    unsigned given_length = fold(nearest->given, nearest->length, given);
    unsigned known_length = fold(name, strlen(name), known);
    unsigned distance = EDIT * count_edits(given, given_length, known, known_length);
    /* A part of a long name points to it better than a short name that has a few of the same letters. */
    if (given_length >= 3 && strstr(known, given))
        distance = least(distance, PART_OF_NAME);
    if (!nearest->name || distance < nearest->distance) {
        nearest->name = name;
        nearest->distance = distance;
    }
}

bool gs_nearest_is_close(const struct gs_nearest *nearest)
{
    return nearest->name && nearest->distance <= (nearest->length > 5 ? 2 * EDIT : EDIT);
}
