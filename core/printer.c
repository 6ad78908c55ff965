#include "core/printer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "core/io.h"
#include "core/outlet.h"
#include "core/output.h"
#include "core/session.h"

/* Lines that a slow reader has yet to take. */
#define BACKLOG_BYTES ((size_t)64 << 20)

struct gs_printing gs_printing;

static struct {
    const struct gs_settings *settings;
    _Atomic uint64_t pid;
    char path[PATH_MAX];
    struct gs_buffer lines; /* the worker's */
    atomic_bool said_error;
    _Atomic uint64_t unprinted; /* lines */
} printer;

static pthread_mutex_t prepare_lock = PTHREAD_MUTEX_INITIALIZER;

static void prepare(void)
{
    if (printer.pid == (uint64_t)getpid())
        return;
    pthread_mutex_lock(&prepare_lock);
    struct gs_process process = gs_process_describe();
    if (printer.pid != process.pid) {
        printer.settings = gs_settings();
        gs_absolute_path(printer.path, printer.settings->print_file, &process);
        printer.pid = process.pid;
    }
    pthread_mutex_unlock(&prepare_lock);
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

/* A FIFO without a reader is an error, not a hang. */
static int write_to_file(const struct gs_parcel *parcel)
{
    int fd = open(printer.path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0666);
    if (fd < 0)
        return errno;
    int error = gs_write_all(fd, parcel->bytes, parcel->length);
    close(fd);
    return error;
}

static int write_to_stdout(const struct gs_parcel *parcel)
{
    return gs_write_all(STDOUT_FILENO, parcel->bytes, parcel->length);
}

static struct gs_outlet file_outlet = GS_OUTLET_INIT(.deliver = write_to_file, .own_descriptors = true);
static struct gs_outlet stdout_outlet = GS_OUTLET_INIT(.deliver = write_to_stdout);

static struct gs_outlet *outlet(void)
{
    return *printer.settings->print_file ? &file_outlet : &stdout_outlet;
}

static struct gs_outlet_state checked_state(void)
{
    const char *file = printer.settings->print_file;
    struct gs_outlet_state state = gs_outlet_state(outlet());
    if (state.error && !atomic_exchange(&printer.said_error, true))
        gs_say("cannot print to %s: %s", *file ? file : "stdout", strerror(state.error));
    return state;
}

/* An error is final: a closed stdout's number may go to a file of the program's. */
static void write_lines(const char *bytes, size_t length)
{
    if (!length)
        return;
    struct gs_contents lines = {0};
    for (size_t i = 0; i < length; i++)
        lines.items += bytes[i] == '\n';
    struct gs_outlet_state state = checked_state();
    if (state.error || state.backlog_bytes > BACKLOG_BYTES || !gs_outlet_put(outlet(), bytes, length, lines))
        printer.unprinted += lines.items;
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
    unsigned lines = 0;
    if (settings->print_lws_sizes && dispatch) {
        lines++;
        start_line(out, "LWS", command->device, command->queue, command->submit);
        add_sizes(out, command);
        end_line(out, command->name);
    }
    /* Beside packets, other commands get a line too, so that every packet follows its own command's. */
    if (settings->print_dispatch_parameters && (dispatch || settings->print_timestamp_packet_contents)) {
        lines++;
        add_parameters(out, command, index);
    }
    if (settings->print_timestamp_packet_contents) {
        lines += packet_count;
        gs_packets_print(out, index, packets, packet_count);
    }
    if (out->failed) {
        out->length = before;
        out->failed = false;
        printer.unprinted += lines;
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

void gs_printer_begin_exit(void)
{
    gs_outlet_hold(&file_outlet, true);
    gs_outlet_hold(&stdout_outlet, true);
}

void gs_printer_drain(void)
{
    gs_outlet_drain(&file_outlet, 0);
    gs_outlet_drain(&stdout_outlet, 0);
}

void gs_printer_finish(void)
{
    if (printer.pid != (uint64_t)getpid())
        return;
    gs_printer_drain();
    struct gs_outlet_state state = checked_state();
    uint64_t unprinted = printer.unprinted + state.backlog.items;
    if (unprinted)
        gs_say("%" PRIu64 " line%s could not be printed", unprinted, unprinted == 1 ? "" : "s");
}

void gs_printer_forget(void)
{
    pthread_mutex_init(&prepare_lock, NULL);
    printer.lines.length = 0;
    printer.unprinted = 0;
    gs_outlet_forget(&file_outlet);
    gs_outlet_forget(&stdout_outlet);
}

static void write_and_free(struct gs_buffer *line)
{
    if (line->failed)
        printer.unprinted++;
    else
        write_lines(line->bytes, line->length);
    gs_outlet_await(outlet());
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
