/* The one table of settings. Each is read from GPUSTAMP_ and its name in capitals. */
#ifndef GS_SETTINGS_H
#define GS_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "config/values.h"

/* clang-format off */

/* X(name, type, default, bare variable or NULL, help) */
#define GS_SETTINGS(X)                                                                                       \
    X(output, TEXT, "%e-%p.gpustamp", NULL,                                                                  \
      "Trace file. The extension picks the format; %p is the pid, %e the program, %h the host, %r the MPI "  \
      "rank.")                                                                                               \
    X(summary, FLAG, "1", NULL, "Print a summary on stderr at exit.")                                        \
    X(granularity, GRANULARITY, "command", NULL,                                                             \
      "Time each Vulkan command, each render pass in place of its contents, or each submission as a whole.") \
    X(include, PATTERNS, "", NULL, "Record only commands whose name or one of whose labels matches.")        \
    X(exclude, PATTERNS, "", NULL, "Leave out commands whose name or one of whose labels matches.")          \
    X(kinds, KINDS, "all", NULL, "Record only these kinds of command.")                                      \
    X(frames, RANGE, "", NULL, "Record only these frames.")                                                  \
    X(submits, RANGE, "", NULL, "Record only these submissions of each queue, counted from 0.")              \
    X(seconds, SECONDS, "", NULL,                                                                            \
      "Record only what is submitted in this span after the process makes its first device or queue.")       \
    X(control_file, TEXT, "", NULL, "Record only while this file exists: touch it to start, remove it to stop.") \
    X(frame_on, PATTERNS, "", NULL, "Start a frame at each label or kernel that matches.")                   \
    X(isolate, FLAG, "0", NULL, "Put barriers around each Vulkan command, to time it without overlap.")      \
    X(args, FLAG, "0", NULL, "Record push constants and scalar kernel arguments.")                           \
    X(buffer_limit, COUNT, "1000000", NULL, "Commands that may be pending on one queue; more are dropped.")  \
    X(opencl_vendors, TEXT, "", NULL, "Where the OpenCL shim finds the real drivers' .icd files.")           \
    X(print_timestamp_packet_contents, FLAG, "0", "PrintTimestampPacketContents",                            \
      "Print each timestamp packet as it resolves.")                                                         \
    X(print_dispatch_parameters, FLAG, "0", "PrintDispatchParameters",                                       \
      "Print each dispatch's name, place and sizes, ahead of its packets.")                                  \
    X(print_lws_sizes, FLAG, "0", "PrintLWSSizes", "Print each dispatch's work-group size.")                 \
    X(print_device_and_engine_id_on_submission, FLAG, "0", "PrintDeviceAndEngineIdOnSubmission",             \
      "Print the device and queue of each submission as it is made.")                                        \
    X(print_program_binary_processing_time, FLAG, "0", "PrintProgramBinaryProcessingTime",                   \
      "Print how long each pipeline or program took to build.")                                              \
    X(print_file, TEXT, "", NULL, "Append printed lines to this file, not to stdout. It takes %p, %e, %h and %r.")

/* clang-format on */

#define GS_SETTING_FIELD(name, type, fallback, bare, help) GS_SETTING_##type name;

struct gs_settings {
    GS_SETTINGS(GS_SETTING_FIELD)
};

struct gs_setting {
    const char *name, *type, *fallback, *bare, *help;
    /* Stores the value and returns NULL, or returns what it expected. A text is borrowed. */
    const char *(*parse)(const char *text, void *field);
    size_t offset; /* in struct gs_settings */
};

#define GS_SETTING_PLUS_ONE(name, type, fallback, bare, help) +1
#define GS_SETTING_TABLE_SIZE (0 GS_SETTINGS(GS_SETTING_PLUS_ONE))
extern const struct gs_setting gs_setting_table[GS_SETTING_TABLE_SIZE];

struct gs_setting_variable {
    char name[64];
};

/* The GPUSTAMP_ variable that a setting is read from. */
struct gs_setting_variable gs_setting_variable(const struct gs_setting *setting);

typedef void gs_complain(const char *message);

/* A bad value gets a complaint and keeps its default. Set-uid programs get the defaults. Texts are never
 * null and live as long as the process. */
void gs_settings_load(struct gs_settings *settings, gs_complain *complain);

/* GPUSTAMP_ENABLE and GPUSTAMP_DISABLE. They are not settings, since the Vulkan loader reads them too. */
bool gs_enable_requested(void);
bool gs_disable_requested(void);

/* The launcher names in this variable a native trace that it made; processes append to it and leave the
 * summary to the launcher. */
#define GS_LAUNCHER_TRACE_VARIABLE "GPUSTAMP_LAUNCHER_TRACE"

#endif
