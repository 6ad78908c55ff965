/* The kinds of command, which both records and settings name. */
#ifndef GS_KINDS_H
#define GS_KINDS_H

/* Stored in traces: only ever append. */
#define GS_KINDS(X)             \
    X(OTHER, other)             \
    X(DISPATCH, dispatch)       \
    X(DRAW, draw)               \
    X(TRACE_RAYS, trace_rays)   \
    X(COPY, copy)               \
    X(FILL, fill)               \
    X(MAP, map)                 \
    X(RENDER_PASS, render_pass) \
    X(BATCH, batch)

#define GS_KIND_CONSTANT(KIND, kind) GS_KIND_##KIND,
enum gs_kind {
    GS_KINDS(GS_KIND_CONSTANT) GS_KIND_COUNT
};

#endif
