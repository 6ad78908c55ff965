/* What the libFuzzer harnesses share. fuzz.py runs each in a scratch folder of its own. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "core/buffer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A trap, since the harnesses run with stderr closed and the sanitizer's report names the line. */
#define REQUIRE(condition) ((condition) ? (void)0 : __builtin_trap())

/* An allocated copy with a NUL after it and no more room, so that any read past it is seen. */
char *fuzz_text(const uint8_t *data, size_t size);
void fuzz_write_file(const char *path, const void *bytes, size_t length);
/* A gs_complain that checks the message. */
void fuzz_complain(const char *message);
void fuzz_require_json(const char *bytes, size_t length);

#endif
