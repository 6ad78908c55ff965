#include "tests/unit/support.h"

#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/text.h"

uint64_t random_bits(void)
{
    static uint64_t counter = 1;
    counter++;
    return gs_hash(&counter, sizeof counter);
}

uint64_t random_below(uint64_t bound)
{
    return random_bits() % bound;
}

const char *as_string(struct gs_buffer *buffer)
{
    gs_buffer_printf(buffer, "%s", "");
    return buffer->bytes;
}

const char *file_contents(const char *path)
{
    static char contents[1 << 16];
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    contents[fread(contents, 1, sizeof contents - 1, file)] = '\0';
    fclose(file);
    return contents;
}

void write_file(const char *path, const char *contents)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(contents, file);
    assert_int_equal(fclose(file), 0);
}

size_t count_files(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static char scratch[PATH_MAX];

int enter_scratch(__attribute__((unused)) void **state)
{
    const char *temporary = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/gpustamp-unit-XXXXXX", temporary ? temporary : P_tmpdir);
    char *kept = temporary ? strdup(temporary) : NULL;
    clearenv();
    if (kept)
        setenv("TMPDIR", kept, 1);
    free(kept);
    return mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *status,
                        __attribute__((unused)) int type, __attribute__((unused)) struct FTW *place)
{
    return remove(path);
}

int leave_scratch(__attribute__((unused)) void **state)
{
    return chdir("/") || nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
