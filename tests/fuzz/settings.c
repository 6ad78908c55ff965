/* Settings. Each input is read as YAML, as both kinds of `Name = value` file, and as variables, one a line.
 */
#include <stdlib.h>
#include <unistd.h>

#include "config/readers.h"
#include "tests/fuzz/fuzz.h"

typedef void reader(struct gs_configuration *configuration, char *text, size_t length, struct gs_place place);

static void read_yaml(struct gs_configuration *configuration, char *text, size_t length,
                      struct gs_place place)
{
    gs_read_yaml(configuration, text, length, place);
}

static void read_variables(struct gs_configuration *configuration, char *text, size_t length,
                           struct gs_place place)
{
    (void)place;
    char **entries = calloc(length + 2, sizeof *entries), **real = environ;
    REQUIRE(entries);
    for (size_t i = 0; text; i++)
        entries[i] = strsep(&text, "\n");
    environ = entries;
    gs_read_variables(configuration);
    environ = real;
    free(entries);
}

/* The launcher hands the chosen texts on to the library, which must accept them too. */
static void offer_again(const struct gs_configuration *first)
{
    struct gs_configuration second;
    gs_configuration_init(&second, fuzz_complain);
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++) {
        if (first->chosen[i].storage)
            gs_offer(&second, &gs_setting_table[i], first->chosen[i].text,
                     (struct gs_place){GS_FROM_VARIABLE, "again", 0});
    }
    REQUIRE(!second.complaints);
    gs_configuration_free(&second);
}

static void read_with(reader *read_text, enum gs_source_rank rank, const uint8_t *data, size_t size)
{
    struct gs_configuration configuration;
    gs_configuration_init(&configuration, fuzz_complain);
    char *text = fuzz_text(data, size);
    read_text(&configuration, text, size, (struct gs_place){rank, "input", 0});
    free(text);
    offer_again(&configuration);
    gs_configuration_free(&configuration);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_with(read_yaml, GS_FROM_FILE, data, size);
    read_with(gs_read_lines, GS_FROM_FILE, data, size);
    read_with(gs_read_lines, GS_FROM_LAYER_FILE, data, size);
    read_with(read_variables, GS_FROM_VARIABLE, data, size);
    return 0;
}
