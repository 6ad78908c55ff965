#include "cli/page/page.h"

#include "cli/page/frame_times.h"
#include "cli/page/sampled.h"
#include "cli/page/timeline.h"
#include "core/summary.h"

#define SENTENCE_LIMIT 2000 /* bytes */

/* web/page.html, with its style and script in place. */
static const unsigned char document[] = {
#include "document.html.bytes"
};

/* Each list of short names has an entry of a few fields around each name. */
_Static_assert(sizeof document + (size_t)2 * GS_PAGE_SHORT_NAME_BYTES *
                                     (2 * GS_PAGE_QUEUES + 4 * GS_PAGE_HEADER_ITEMS) <
                   GS_PAGE_OTHER_BYTES,
               "web/ has outgrown its share of the page");

struct page {
    struct gs_sink sink;
    struct gs_page_rows rows;
    struct gs_page_timeline timeline;
    struct gs_frame_times frames;
};

static void write_record(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct page *page = GS_CONTAINER(sink, struct page, sink);
    page->timeline.sink.write(&page->timeline.sink, type, record);
    if (type == GS_COUNTER)
        gs_page_rows_describe_counter(&page->rows, record);
}

static uint64_t sum_of(const struct gs_buffer *tallies)
{
    uint64_t sum = 0;
    GS_EACH (tally, tallies, const struct gs_tally)
        sum += tally->count;
    return sum;
}

static void write_header(struct gs_buffer *out, const struct gs_stats *stats, struct gs_buffer *folds)
{
    size_t programs = GS_ITEM_COUNT(&stats->programs, struct gs_text *);
    size_t devices = GS_ITEM_COUNT(&stats->devices, struct gs_device);
    gs_json_open(out, "programs", '[');
    for (size_t i = 0; i < GS_MIN(programs, GS_PAGE_HEADER_ITEMS); i++)
        gs_page_text(out, NULL, GS_ITEMS(&stats->programs, const struct gs_text *)[i],
                     GS_PAGE_SHORT_NAME_BYTES);
    gs_json_close(out, ']');
    gs_json_open(out, "devices", '[');
    for (size_t i = 0; i < GS_MIN(devices, GS_PAGE_HEADER_ITEMS); i++) {
        const struct gs_device *device = &GS_ITEMS(&stats->devices, const struct gs_device)[i];
        gs_json_open(out, NULL, '{');
        gs_page_text(out, "name", device->name, GS_PAGE_SHORT_NAME_BYTES);
        gs_page_text(out, "driver", device->driver, GS_PAGE_SHORT_NAME_BYTES);
        gs_page_text(out, "mode", device->mode, GS_PAGE_SHORT_NAME_BYTES);
        gs_json_close(out, '}');
    }
    gs_json_close(out, ']');
    gs_page_fold(folds, programs - GS_MIN(programs, GS_PAGE_HEADER_ITEMS), "program",
                 "not named at the top.");
    gs_page_fold(folds, devices - GS_MIN(devices, GS_PAGE_HEADER_ITEMS), "device", "not named at the top.");
    gs_json_number(out, "command_count", stats->commands);
    gs_json_number(out, "unmeasured_count", sum_of(&stats->unmeasured));
    gs_json_number(out, "lost_count", sum_of(&stats->lost));
    gs_json_number(out, "total_ns", stats->total_ns);
}

static void write_findings(struct gs_buffer *out, const struct gs_findings *findings, struct gs_buffer *folds)
{
    size_t end = out->length + GS_PAGE_SENTENCE_BYTES, left_out = 0;
    gs_json_open(out, "findings", '[');
    GS_EACH (finding, &findings->sentences, const struct gs_finding) {
        size_t mark = out->length;
        gs_json_open(out, NULL, '{');
        gs_json_string(out, "topic", finding->topic);
        gs_page_text(out, "text", finding->text, SENTENCE_LIMIT);
        if (finding->end_ns) {
            gs_json_number(out, "start_ns", gs_page_time(findings, finding->start_ns));
            gs_json_number(out, "end_ns", gs_page_time(findings, finding->end_ns));
        }
        gs_json_close(out, '}');
        left_out += !gs_page_fits(out, mark, end);
    }
    gs_json_close(out, ']');
    gs_page_fold(folds, left_out, "finding", "left out; `gpustamp report` lists them.");
}

static void write_notes(struct gs_buffer *out, const struct gs_stats *stats, struct gs_buffer *folds)
{
    struct gs_buffer notes = {0};
    size_t end = out->length + GS_PAGE_SENTENCE_BYTES, left_out = 0;
    gs_summary_notes(&notes, stats);
    gs_json_open(out, "notes", '[');
    for (size_t at = 0, length; at < notes.length; at += length + 1) {
        const char *line = notes.bytes + at, *line_end = memchr(line, '\n', notes.length - at);
        size_t mark = out->length;
        length = line_end ? (size_t)(line_end - line) : notes.length - at;
        if (length)
            gs_page_text(out, NULL, &(struct gs_text){.bytes = line, .length = (uint32_t)length},
                         SENTENCE_LIMIT);
        left_out += !gs_page_fits(out, mark, end);
    }
    gs_json_close(out, ']');
    gs_page_fold(folds, left_out, "note", "left out; `gpustamp report` lists them.");
    out->failed |= notes.failed;
    gs_buffer_free(&notes);
}

bool gs_page_build(struct gs_buffer *out, struct gs_report *report)
{
    struct page page = {.sink = {write_record}};
    struct gs_buffer folds = {0};
    gs_buffer_append(out, document, sizeof document);
    gs_buffer_puts(out, "<script id=\"data\" type=\"application/json\">\n{");
    write_header(out, &report->stats, &folds);
    write_findings(out, &report->findings, &folds);
    write_notes(out, &report->stats, &folds);
    gs_page_rows_write(&page.rows, &report->stats, out, &folds);

    gs_frame_times_init(&page.frames, report);
    out->failed |= !gs_page_timeline_init(&page.timeline, report, &page.rows);
    bool readable = out->failed || gs_report_read(report, &page.sink, &page.frames.frames);
    gs_page_timeline_finish(&page.timeline, out, &folds);
    gs_frame_times_finish(&page.frames, out, &folds);
    gs_page_sampled_write(report, out, &folds);
    gs_page_rows_finish(&page.rows, out);

    gs_page_take_list(out, "folds", &folds);
    gs_buffer_puts(out, "}\n</script>\n</html>\n");
    return readable;
}
