/* The figures of an OA stream, for people and for programs. */
#ifndef GS_OA_VIEW_H
#define GS_OA_VIEW_H

#include "cli/oa/decoder.h"
#include "core/table.h"

struct gs_oa_view {
    const struct gs_oa_decoder *decoder;
    bool all_counters;        /* those without a name too */
    struct gs_oa_rises drawn; /* the totals at the last live drawing */
    size_t lines;             /* of that drawing */
};

void gs_oa_print_json(struct gs_buffer *out, const struct gs_oa_decoder *decoder);
void gs_oa_print_totals(struct gs_buffer *out, const struct gs_oa_view *view, struct gs_terminal terminal);

/* These work in place on stdout and change no mode of the terminal, so no exit has anything to restore. */
void gs_oa_draw_live(struct gs_oa_view *view);
void gs_oa_wipe_live(struct gs_oa_view *view);

#endif
