/* What the unit tests share. */
#ifndef GS_TEST_SUPPORT_H
#define GS_TEST_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/buffer.h"

/* Defines a test that needs no state. */
#define TEST(name) static void name(__attribute__((unused)) void **state)

/* One sequence a process, always from the same seed. */
uint64_t random_bits(void);
uint64_t random_below(uint64_t bound);

/* The contents as a string, valid until the buffer changes. */
const char *as_string(struct gs_buffer *buffer);
/* Valid until the next call. */
const char *file_contents(const char *path);
void write_file(const char *path, const char *contents);
/* How many files in the working directory match. */
size_t count_files(const char *pattern);

/* Runs a test in an empty working directory, with no setting in the environment. */
#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)
int enter_scratch(void **state);
int leave_scratch(void **state);

#endif
