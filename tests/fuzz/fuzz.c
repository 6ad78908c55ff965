#include "tests/fuzz/fuzz.h"

#include <fcntl.h>
#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/io.h"

char *fuzz_text(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);
    REQUIRE(text);
    return memcpy(text, data, size);
}

void fuzz_write_file(const char *path, const void *bytes, size_t length)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    REQUIRE(fd >= 0 && gs_write_all(fd, bytes, length) == 0);
    close(fd);
}

void fuzz_complain(const char *message)
{
    REQUIRE(strlen(message) > 0);
}

void fuzz_require_json(const char *bytes, size_t length)
{
    json_error_t error;
    json_t *value = json_loadb(bytes, length, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    /* A NUL in a key is valid, though jansson cannot hold it. */
    REQUIRE(value || json_error_code(&error) == json_error_null_byte_in_key);
    json_decref(value);
}
