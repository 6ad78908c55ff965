/* Steps of a scripted test program that stand for the world outside it. */
#ifndef TESTS_OUTSIDE_H
#define TESTS_OUTSIDE_H

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "samples/support/common.h"

/* "sleep=MS", "touch=FILE" or "remove=FILE". Returns false for any other word. */
static inline bool outside_step(const char *word, const char *text)
{
    if (strcmp(word, "sleep") == 0)
        usleep(sample_parse_count(text) * 1000);
    else if (strcmp(word, "touch") == 0)
        SAMPLE_CHECK(close(creat(text, 0600)));
    else if (strcmp(word, "remove") == 0)
        SAMPLE_CHECK(unlink(text));
    else
        return false;
    return true;
}

#endif
