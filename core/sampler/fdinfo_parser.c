#include "core/sampler/fdinfo_parser.h"

#include "core/buffer.h"

struct span {
    const char *at, *end;
};

struct unit {
    const char *name;
    uint64_t factor;
};

static const struct unit plain[] = {{"", 1}, {0}};
static const struct unit times[] = {{"ns", 1}, {0}};
static const struct unit sizes[] = {{"", 1}, {"KiB", 1 << 10}, {"MiB", 1 << 20}, {0}};
static const struct unit rates[] = {{"", 1}, {"Hz", 1}, {"KHz", 1000}, {"MHz", 1000000}, {0}};

/* The first that matches counts, so a prefix comes after those that extend it. */
static const struct {
    const char *prefix;
    enum gs_fdinfo_key key;
    const struct unit *units;
} keys[] = {
    {"engine-capacity-", GS_FDINFO_CAPACITY, plain},
    {"engine-", GS_FDINFO_BUSY_NS, times},
    {"cycles-", GS_FDINFO_CYCLES, plain},
    {"total-cycles-", GS_FDINFO_TOTAL_CYCLES, plain},
    {"total-", GS_FDINFO_TOTAL_BYTES, sizes},
    {"maxfreq-", GS_FDINFO_MAX_HZ, rates},
    {"curfreq-", GS_FDINFO_CURRENT_HZ, rates},
    {"resident-", GS_FDINFO_RESIDENT_BYTES, sizes},
    {"memory-", GS_FDINFO_RESIDENT_BYTES, sizes}, /* an alias, which amdgpu prints as well */
};

static bool take(struct span *span, const char *prefix)
{
    size_t length = strlen(prefix);
    bool found = (size_t)(span->end - span->at) >= length && memcmp(span->at, prefix, length) == 0;
    span->at += found ? length : 0;
    return found;
}

static bool equals(struct span span, const char *word)
{
    return take(&span, word) && span.at == span.end;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static struct span trimmed(struct span span)
{
    while (span.at < span.end && is_blank(*span.at))
        span.at++;
    while (span.at < span.end && is_blank(span.end[-1]))
        span.end--;
    return span;
}

/* Leaves `name` alone unless the span is one word of printable ASCII that fits. */
static bool copy_name(struct span span, char name[GS_FDINFO_NAME_BYTES])
{
    size_t length = (size_t)(span.end - span.at);
    bool fits = length && length < GS_FDINFO_NAME_BYTES;
    for (size_t i = 0; fits && i < length; i++)
        fits = span.at[i] > ' ' && span.at[i] <= '~';
    if (fits)
        *(char *)mempcpy(name, span.at, length) = '\0';
    return fits;
}

static bool read_number(struct span span, const struct unit *units, uint64_t *value)
{
    const char *start = span.at;
    uint64_t number = 0;
    for (; span.at < span.end && *span.at >= '0' && *span.at <= '9'; span.at++) {
        if (__builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, *span.at - '0', &number))
            return false;
    }
    while (units->name && !equals(trimmed(span), units->name))
        units++;
    if (span.at == start || !units->name || __builtin_mul_overflow(number, units->factor, &number))
        return false;
    *value = number;
    return true;
}

struct gs_fdinfo_part *gs_fdinfo_part(struct gs_fdinfo *info, const char name[GS_FDINFO_NAME_BYTES])
{
    for (unsigned i = 0; i < info->part_count; i++) {
        if (strcmp(info->parts[i].name, name) == 0)
            return &info->parts[i];
    }
    if (info->part_count == GS_FDINFO_PART_LIMIT)
        return NULL;
    struct gs_fdinfo_part *part = &info->parts[info->part_count++];
    *part = (struct gs_fdinfo_part){0};
    memcpy(part->name, name, sizeof part->name);
    return part;
}

static void read_statistic(struct gs_fdinfo *info, struct span key, struct span value)
{
    size_t i = 0;
    while (i < GS_COUNT(keys) && !take(&key, keys[i].prefix))
        i++;
    char name[GS_FDINFO_NAME_BYTES] = "";
    uint64_t number;
    if (i == GS_COUNT(keys) || !copy_name(key, name) || !read_number(value, keys[i].units, &number) ||
        (keys[i].key == GS_FDINFO_CAPACITY && !number))
        return;
    struct gs_fdinfo_part *part = gs_fdinfo_part(info, name);
    if (part && !gs_fdinfo_has(part, keys[i].key)) {
        part->values[keys[i].key] = number;
        part->given |= 1u << keys[i].key;
    }
}

static void read_line(struct gs_fdinfo *info, struct span line)
{
    const char *colon = memchr(line.at, ':', (size_t)(line.end - line.at));
    struct span key = {line.at, colon};
    if (!colon || !take(&key, "drm-"))
        return;
    struct span value = trimmed((struct span){colon + 1, line.end});
    if (equals(key, "driver"))
        copy_name(value, info->driver);
    else if (equals(key, "pdev"))
        copy_name(value, info->pci_address);
    else if (equals(key, "client-id"))
        read_number(value, plain, &info->client_id);
    else
        read_statistic(info, key, value);
}

bool gs_fdinfo_parse(const char *text, size_t length, struct gs_fdinfo *info)
{
    memset(info, 0, offsetof(struct gs_fdinfo, parts));
    for (const char *newline; length && (newline = memchr(text, '\n', length)); text = newline + 1) {
        read_line(info, (struct span){text, newline});
        length -= (size_t)(newline + 1 - text);
    }
    return *info->driver;
}
