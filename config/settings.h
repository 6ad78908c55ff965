/* The one table of settings. configuration.h gives them their values. */
#ifndef GS_SETTINGS_H
#define GS_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "config/spelling.h"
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
    X(control_file, PATH, "", NULL, "Record only while this file exists: touch it to start, remove it to stop.") \
    X(frame_on, PATTERNS, "", NULL, "Start a frame at each label or kernel that matches.")                   \
    X(isolate, FLAG, "0", NULL, "Put barriers around each Vulkan command, to time it without overlap.")      \
    X(args, FLAG, "0", NULL, "Record push constants and scalar kernel arguments.")                           \
    X(counters, PATTERNS, "", NULL,                                                                          \
      "Vulkan counters to collect: names, patterns, or the presets statistics, auto and all.")               \
    X(counter_pass, ORDINAL, "", NULL,                                                                       \
      "Collect only this pass of the counters. Without it the passes take turns.")                           \
    X(sample, RATE, "0", NULL, "Sample the counters of each device as a whole this many times a second.")    \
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
    X(print_file, TEMPLATE, "", NULL, "Append printed lines to this file, not to stdout. It takes %p, %e, %h and %r.")

/* clang-format on */

#define GS_SETTING_FIELD(name, type, fallback, bare, help) GS_SETTING_##type name;

struct gs_settings {
    GS_SETTINGS(GS_SETTING_FIELD)
};

struct gs_setting {
    const char *name, *fallback, *bare, *help;
    const struct gs_value_type *type;
    size_t offset, size; /* in struct gs_settings */
};

#define GS_SETTING_PLUS_ONE(name, type, fallback, bare, help) +1
#define GS_SETTING_TABLE_SIZE (0 GS_SETTINGS(GS_SETTING_PLUS_ONE))
extern const struct gs_setting gs_setting_table[GS_SETTING_TABLE_SIZE];

/* The position in the table, for a member of struct gs_settings. */
#define GS_SETTING_INDEX(name, type, fallback, bare, help) GS_SETTING_AT_##name,
enum {
    GS_SETTINGS(GS_SETTING_INDEX)
};

/* Whatever its case, underscores or dashes. NULL if there is none. */
const struct gs_setting *gs_setting_find(const char *name, size_t length);
struct gs_nearest gs_setting_nearest(const char *name, size_t length);

bool gs_setting_equal(const struct gs_setting *setting, const struct gs_settings *a,
                      const struct gs_settings *b);

struct gs_setting_spelling {
    char name[64];
};

#define GS_VARIABLE_PREFIX "GPUSTAMP_"
/* What comes before a name in vk_layer_settings.txt, with a dot between them. */
#define GS_LAYER_PREFIX "gpustamp_profiler"

/* GPUSTAMP_BUFFER_LIMIT and --buffer-limit, for buffer_limit. */
struct gs_setting_spelling gs_setting_variable(const char *name);
struct gs_setting_spelling gs_setting_option(const char *name);

/* GPUSTAMP_ENABLE and GPUSTAMP_DISABLE. They are not settings, since the Vulkan loader reads them too. */
bool gs_enable_requested(void);
bool gs_disable_requested(void);

/* The launcher names in this variable a native trace that it made; processes append to it and leave the
 * summary to the launcher. */
#define GS_LAUNCHER_TRACE_VARIABLE "GPUSTAMP_LAUNCHER_TRACE"
/* The launcher's working directory, which stands in for each process's own where settings files are
 * concerned. */
#define GS_LAUNCHER_FOLDER_VARIABLE "GPUSTAMP_LAUNCHER_FOLDER"
/* Any text that the processes of one run of a program share, and no other run. */
#define GS_LAUNCHER_RUN_VARIABLE "GPUSTAMP_LAUNCHER_RUN"
/* What `sample` is where nothing else, not even the program, sets it. */
#define GS_LAUNCHER_SAMPLE_VARIABLE "GPUSTAMP_LAUNCHER_SAMPLE"
#define GS_CONFIG_VARIABLE "GPUSTAMP_CONFIG"

#endif
