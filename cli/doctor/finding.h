/* The doctor's lines on stdout, each printed as soon as it is known. Foreign text in them is escaped. */
#ifndef GS_FINDING_H
#define GS_FINDING_H

enum gs_level {
    GS_FINE,
    GS_NOTE,
    GS_WARNING, /* something is broken, but `gpustamp run` can profile */
    GS_PROBLEM,
    GS_REMEDY, /* belongs to the line before */
    GS_DETAIL, /* so does this */
    GS_LEVEL_COUNT
};

__attribute__((format(printf, 2, 3))) void gs_finding(enum gs_level level, const char *format, ...);

/* Prints the last line and returns the exit status. */
int gs_findings_conclude(unsigned working_devices);

#endif
