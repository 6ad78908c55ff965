/* gpustamp-sample-read-trace TRACE: prints each command that took longer than all before it, then the total.
 * It shows <gpustamp/trace.h> at work, and builds as C or C++:
 *
 *     cc read_trace.c $(pkg-config --cflags --libs gpustamp-trace) */
#include <gpustamp/trace.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Names come from the profiled program, so they must not get to steer the terminal. */
static void print_name(const char *name)
{
    for (; name && *name; name++)
        putchar(*name >= ' ' && *name <= '~' ? *name : '?');
}

static void print_command(const gpustamp_trace_record *command, const gpustamp_trace_record *process)
{
    printf("%" PRIu64 " ns in process %" PRIu64 ": ", gpustamp_trace_number(command, "duration_ns"),
           gpustamp_trace_number(process, "pid"));
    for (const char *label = NULL; (label = gpustamp_trace_next_label(command, label));) {
        print_name(label);
        printf(" > ");
    }
    print_name(gpustamp_trace_text(command, "name"));

    gpustamp_trace_counter counter;
    memset(&counter, 0, sizeof counter);
    while (gpustamp_trace_next_counter(command, &counter)) {
        printf(", ");
        print_name(counter.name);
        printf(" %g", counter.value);
    }
    printf("\n");
}

static void print_records(gpustamp_trace *trace)
{
    uint64_t count = 0, total_ns = 0, longest_ns = 0;
    for (const gpustamp_trace_record *record; (record = gpustamp_trace_next(trace));) {
        if (!gpustamp_trace_is_work(record))
            continue;
        uint64_t duration_ns = gpustamp_trace_number(record, "duration_ns");
        count++;
        total_ns += duration_ns;
        if (duration_ns > longest_ns) {
            longest_ns = duration_ns;
            print_command(record, gpustamp_trace_process(trace));
        }
    }
    if (gpustamp_trace_status(trace) == GPUSTAMP_TRACE_OK)
        printf("%" PRIu64 " commands, %" PRIu64 " ns\n", count, total_ns);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: gpustamp-sample-read-trace TRACE\n");
        return 2;
    }
    gpustamp_trace *trace = gpustamp_trace_open(argv[1], 0);
    if (!trace) {
        perror(argv[1]);
        return 2;
    }
    print_records(trace);
    bool whole = gpustamp_trace_status(trace) == GPUSTAMP_TRACE_OK;
    if (!whole)
        fprintf(stderr, "%s: %s\n", argv[1], gpustamp_trace_message(trace));
    else if (gpustamp_trace_damaged_bytes(trace))
        fprintf(stderr, "%s: left out %" PRIu64 " damaged bytes\n", argv[1],
                gpustamp_trace_damaged_bytes(trace));
    gpustamp_trace_close(trace);
    return whole ? 0 : 2;
}
