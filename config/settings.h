/* The one table of settings. Each is read from GPUSTAMP_ and its name in capitals. */
#ifndef GS_SETTINGS_H
#define GS_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* X(name, type, default, bare variable or NULL, help) */
#define GS_SETTINGS(X)                                                                                      \
    X(output, TEXT, "%e-%p.gpustamp", NULL,                                                                 \
      "Trace file. The extension picks the format; %p is the pid, %e the program, %h the host, %r the MPI " \
      "rank.")                                                                                              \
    X(opencl_vendors, TEXT, "", NULL, "Where the OpenCL shim finds the real drivers' .icd files.")          \
    X(buffer_limit, COUNT, "1000000", NULL, "Commands that may be pending on one queue; more are dropped.") \
    X(print_timestamp_packet_contents, FLAG, "0", "PrintTimestampPacketContents",                           \
      "Print each timestamp packet on stdout as it resolves.")

#define GS_SETTING_TEXT const char *
#define GS_SETTING_COUNT uint64_t
#define GS_SETTING_FLAG bool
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
