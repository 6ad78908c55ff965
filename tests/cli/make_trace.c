/* make-trace FILE: writes the records on stdin, in the format that FILE's extension picks.
 *
 * A line is a record's type and then FIELD=VALUE words, as tests/traces.py writes them: numbers in decimal,
 * texts in hexadecimal. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/io.h"
#include "core/sink.h"

static int deliver(void *fd, const void *bytes, size_t length)
{
    return gs_write_all(*(int *)fd, bytes, length);
}

static struct gs_text decode_in_place(char *digits)
{
    size_t length = strlen(digits) / 2;
    for (size_t i = 0; i < length; i++)
        digits[i] = (char)strtoul((char[]){digits[2 * i], digits[2 * i + 1], '\0'}, NULL, 16);
    return gs_text_view(digits, length);
}

static bool write_line(struct gs_sink *sink, char *line)
{
    const char *name = strtok(line, " \n");
    enum gs_type type = GS_COMMAND;
    while (type < GS_TYPE_COUNT && strcmp(gs_schemas[type].name, name) != 0)
        type++;
    if (type == GS_TYPE_COUNT)
        return false;
    const struct gs_schema *schema = &gs_schemas[type];
    union gs_record record = {0};
    struct gs_text texts[64];
    for (char *word; (word = strtok(NULL, " \n"));) {
        const char *key = strsep(&word, "=");
        unsigned field = 0;
        while (field < schema->numbers + schema->texts && strcmp(schema->fields[field], key) != 0)
            field++;
        if (field == schema->numbers + schema->texts)
            return false;
        if (field < schema->numbers) {
            gs_record_numbers(&record)[field] = strtoull(word, NULL, 10);
        } else {
            texts[field] = decode_in_place(word);
            gs_record_texts(type, &record)[field - schema->numbers] = &texts[field];
        }
    }
    sink->write(sink, type, &record);
    return true;
}

int main(int argc, char **argv)
{
    int fd = argc == 2 ? open(argv[1], O_WRONLY | O_CREAT | O_TRUNC, 0666) : -1;
    if (fd < 0)
        return 2;
    struct gs_encoder *encoder = gs_encoder_create(gs_format_of(argv[1]), deliver, &fd);
    char *line = NULL;
    bool understood = true;
    for (size_t size = 0; understood && getline(&line, &size, stdin) > 0;)
        understood = write_line(&encoder->sink, line);
    free(line);
    return gs_encoder_close(encoder) || !understood;
}
