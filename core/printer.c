#include "core/printer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "core/io.h"
#include "core/output.h"
#include "core/session.h"

struct gs_printing gs_printing;

static struct {
    const struct gs_settings *settings;
    _Atomic uint64_t pid;
    char path[PATH_MAX];
    struct gs_buffer lines; /* the worker's */
    atomic_bool failed;
} printer;

static void prepare(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (printer.pid == (uint64_t)getpid())
        return;
    pthread_mutex_lock(&lock);
    struct gs_process process = gs_process_describe();
    if (printer.pid != process.pid) {
        printer.settings = gs_settings();
        /* In a forked child, these are the parent's to write. */
        printer.lines.length = 0;
        gs_absolute_path(printer.path, printer.settings->print_file, &process);
        printer.pid = process.pid;
    }
    pthread_mutex_unlock(&lock);
}

void gs_printer_start(void)
{
    const struct gs_settings *settings = gs_settings();
    gs_printing = (struct gs_printing){
        settings->print_timestamp_packet_contents || settings->print_dispatch_parameters ||
            settings->print_lws_sizes,
        settings->print_device_and_engine_id_on_submission,
    };
    if (gs_printing.commands || gs_printing.submissions)
        prepare();
}

/* The file is opened for each write, since programs close descriptors that they do not know. A FIFO without a
 * reader is an error, not a hang. */
static int write_to_file(const char *bytes, size_t length)
{
    int fd = open(printer.path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0666);
    if (fd < 0)
        return errno;
    fcntl(fd, F_SETFL, O_APPEND);
    int error = gs_write_all(fd, bytes, length);
    close(fd);
    return error;
}

static void write_lines(const char *bytes, size_t length)
{
    if (!length || printer.failed)
        return;
    int saved_errno = errno;
    const char *file = printer.settings->print_file;
    int error = *file ? write_to_file(bytes, length) : gs_write_all(STDOUT_FILENO, bytes, length);
    if (error && !atomic_exchange(&printer.failed, true))
        gs_say("cannot print to %s: %s", *file ? file : "stdout", strerror(error));
    errno = saved_errno;
}

static void add_text(struct gs_buffer *out, const char *key, const struct gs_text *text)
{
    if (!text)
        return;
    gs_buffer_printf(out, ", %s: ", key);
    gs_buffer_printable(out, text->bytes, text->length, SIZE_MAX);
}

static void add_size(struct gs_buffer *out, const char *key, uint64_t x, uint64_t y, uint64_t z)
{
    gs_buffer_printf(out, ", %s: (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", key, x, y, z);
}

static void start_line(struct gs_buffer *out, const char *title, uint64_t device, uint64_t queue,
                       uint64_t submit)
{
    gs_buffer_printf(out, "%s: pid: %" PRIu64 ", device: %" PRIu64 ", queue: %" PRIu64 ", submit: %" PRIu64,
                     title, printer.pid, device, queue, submit);
}

static void add_sizes(struct gs_buffer *out, const struct gs_command *command)
{
    bool has_groups = command->flags & GS_HAS_GROUPS;
    if (command->flags & GS_HAS_GLOBAL_SIZE)
        add_size(out, "global size", command->global_size_x, command->global_size_y, command->global_size_z);
    else if (has_groups && command->group_size_x)
        add_size(out, "global size", command->groups_x * command->group_size_x,
                 command->groups_y * command->group_size_y, command->groups_z * command->group_size_z);
    if (command->group_size_x)
        add_size(out, "local size", command->group_size_x, command->group_size_y, command->group_size_z);
    else if (command->kind == GS_KIND_DISPATCH)
        gs_buffer_puts(out, command->api == &gs_api_opencl ? ", local size: the driver's choice"
                                                           : ", local size: unknown");
    if (has_groups)
        add_size(out, "groups", command->groups_x, command->groups_y, command->groups_z);
}

/* The name is last, since it may hold anything. */
static void end_line(struct gs_buffer *out, const struct gs_text *name)
{
    add_text(out, "name", name);
    gs_buffer_puts(out, "\n");
}

static void add_parameters(struct gs_buffer *out, const struct gs_command *command, unsigned index)
{
    start_line(out, command->kind == GS_KIND_DISPATCH ? "Dispatch" : "Command", command->device,
               command->queue, command->submit);
    if (!command->unmeasured)
        gs_buffer_printf(out, ", timestamp: %u", index);
    add_text(out, "call", command->call);
    add_sizes(out, command);
    add_text(out, "unmeasured", command->unmeasured);
    add_text(out, "variant", command->variant);
    add_text(out, "args", command->args);
    end_line(out, command->name);
}

void gs_print_command(const struct gs_command *command, unsigned index, const struct gs_packet *packets,
                      unsigned packet_count)
{
    const struct gs_settings *settings = printer.settings;
    struct gs_buffer *out = &printer.lines;
    size_t before = out->length;
    bool dispatch = command->kind == GS_KIND_DISPATCH;
    if (settings->print_lws_sizes && dispatch) {
        start_line(out, "LWS", command->device, command->queue, command->submit);
        add_sizes(out, command);
        end_line(out, command->name);
    }
    /* Beside packets, other commands get a line too, so that every packet follows its own command's. */
    if (settings->print_dispatch_parameters && (dispatch || settings->print_timestamp_packet_contents))
        add_parameters(out, command, index);
    if (settings->print_timestamp_packet_contents)
        gs_packets_print(out, index, packets, packet_count);
    if (out->failed) {
        out->length = before;
        out->failed = false;
    } else if (out->length > PIPE_BUF) {
        write_lines(out->bytes, before);
        out->length -= before;
        memmove(out->bytes, out->bytes + before, out->length);
    }
}

void gs_printer_flush(void)
{
    write_lines(printer.lines.bytes, printer.lines.length);
    gs_buffer_clear(&printer.lines);
}

static void write_and_free(struct gs_buffer *line)
{
    if (!line->failed)
        write_lines(line->bytes, line->length);
    gs_buffer_free(line);
}

void gs_print_submission(const struct gs_device *device, const struct gs_queue *queue, uint64_t submit)
{
    struct gs_buffer line = {0};
    start_line(&line, "Submission", device->device, queue->queue, submit);
    add_text(&line, "api", device->api);
    if (queue->name)
        gs_buffer_printf(&line, ", engine: %" PRIu64 " (%s)", queue->family, queue->name->bytes);
    end_line(&line, device->name);
    write_and_free(&line);
}

void gs_print_build(const struct gs_text *call, const struct gs_text *name, uint64_t elapsed_ns)
{
    struct gs_buffer line = {0};
    prepare();
    gs_buffer_printf(&line, "Program binary: pid: %" PRIu64 ", elapsed time: %" PRIu64 " ns", printer.pid,
                     elapsed_ns);
    add_text(&line, "call", call);
    end_line(&line, name);
    write_and_free(&line);
}
