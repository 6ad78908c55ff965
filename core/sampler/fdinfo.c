/* The kernel's usage statistics for the DRM clients that this process has on one device, summed. The driver
 * owns the descriptors, so they are found by number and checked anew on each read. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/sampler/fdinfo_parser.h"
#include "core/sampler/source.h"

#define CLIENT_LIMIT 64
#define TEXT_BYTES 16384
/* Looking for new clients costs a call for every descriptor of the process. */
#define SEARCH_INTERVAL_NS (100 * GS_MS)

enum {
    BUSY,
    TIME,
    CYCLES,
    LOAD,
    CLOCK,
    RESIDENT,
    ALLOCATED
};

static const struct gs_quantity quantities[] = {
    [BUSY] = {"busy", "percent", "Share of time that these engines ran the process's work", true, "ENGINE"},
    [TIME] = {"time", "nanoseconds", "Time that these engines ran the process's work", false, "ENGINE"},
    [CYCLES] = {"cycles", "cycles", "Cycles that these engines ran the process's work", false, "ENGINE"},
    [LOAD] = {"load", "percent", "Busy cycles as a share of those at the highest clock", true, "ENGINE"},
    [CLOCK] = {"clock", "hertz", "The engine's clock", true, "ENGINE"},
    [RESIDENT] = {"resident", "bytes", "The process's buffers that have backing store here", true, "REGION"},
    [ALLOCATED] = {"allocated", "bytes", "All the process's buffers here", true, "REGION"},
};

/* One that has gone keeps its slot for as long as possible, or a failed read would have it counted again. */
struct client {
    uint64_t seen_in_round;
    int fd;
    struct gs_fdinfo highest; /* counters may step back for a while */
};

struct fdinfo {
    struct gs_identity identity;
    uint64_t round, unsearched_ns;
    struct client clients[CLIENT_LIMIT];
    struct gs_fdinfo sum; /* of this round: rises for the counters, values for the rest */
    char text[TEXT_BYTES];
};

static bool load(struct fdinfo *self, int process, int fd, struct gs_fdinfo *info)
{
    char path[32];
    struct statx status;
    snprintf(path, sizeof path, "fd/%d", fd);
    if (statx(process, path, AT_STATX_DONT_SYNC, STATX_TYPE, &status) != 0 || !S_ISCHR(status.stx_mode))
        return false;
    bool is_node =
        gs_identity_has_node(&self->identity, makedev(status.stx_rdev_major, status.stx_rdev_minor));
    snprintf(path, sizeof path, "fdinfo/%d", fd);
    int file = is_node || *self->identity.pci_address ? openat(process, path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    ssize_t length = read(file, self->text, sizeof self->text);
    close(file);
    return length > 0 && gs_fdinfo_parse(self->text, (size_t)length, info) &&
           (is_node || strcmp(info->pci_address, self->identity.pci_address) == 0);
}

/* A new client starts from zero, as its counters did. Null if every slot is in use. */
static struct client *client_of(struct fdinfo *self, uint64_t id)
{
    struct client *stalest = self->clients;
    for (struct client *client = self->clients; client < self->clients + CLIENT_LIMIT; client++) {
        if (client->seen_in_round && client->highest.client_id == id)
            return client;
        if (client->seen_in_round < stalest->seen_in_round)
            stalest = client;
    }
    if (stalest->seen_in_round && stalest->seen_in_round + 1 >= self->round)
        return NULL;
    *stalest = (struct client){.highest.client_id = id};
    return stalest;
}

static void add_part(struct gs_fdinfo_part *sum, struct gs_fdinfo_part *highest,
                     const struct gs_fdinfo_part *now)
{
    for (enum gs_fdinfo_key key = 0; key < GS_FDINFO_KEYS; key++) {
        uint64_t value = now->values[key], rise = GS_MAX(value, highest->values[key]) - highest->values[key];
        if (key == GS_FDINFO_BUSY_NS || key == GS_FDINFO_CYCLES)
            sum->values[key] += rise;
        else if (key == GS_FDINFO_TOTAL_CYCLES) /* the device's clock, which did not start with the client */
            sum->values[key] = GS_MAX(sum->values[key], gs_fdinfo_has(highest, key) ? rise : 0);
        else if (key == GS_FDINFO_RESIDENT_BYTES || key == GS_FDINFO_TOTAL_BYTES)
            sum->values[key] += value;
        else
            sum->values[key] = GS_MAX(sum->values[key], value);
        highest->values[key] += rise;
    }
    sum->given |= now->given;
    highest->given |= now->given;
}

static void remark_on_mali(const struct gs_fdinfo *info, struct gs_reading *reading)
{
    bool is_off = strcmp(info->driver, "panfrost") == 0 || strcmp(info->driver, "panthor") == 0;
    for (unsigned i = 0; i < info->part_count; i++)
        is_off &= !gs_fdinfo_has(&info->parts[i], GS_FDINFO_BUSY_NS);
    if (is_off)
        gs_reading_remark(reading,
                          "no engine times until root turns on /sys/bus/platform/drivers/%s/*.gpu/profiling",
                          info->driver);
}

/* Duplicates of a descriptor share a client id, and count once in each round. */
static void visit(struct fdinfo *self, int process, int fd, struct gs_reading *reading)
{
    struct gs_fdinfo info;
    if (!load(self, process, fd, &info))
        return;
    struct client *client = client_of(self, info.client_id);
    if (!client)
        gs_reading_remark(reading, "DRM clients past the first %d are left out", CLIENT_LIMIT);
    if (!client || client->seen_in_round == self->round)
        return;
    client->seen_in_round = self->round;
    client->fd = fd;
    remark_on_mali(&info, reading);
    for (unsigned i = 0; i < info.part_count; i++) {
        struct gs_fdinfo_part *sum = gs_fdinfo_part(&self->sum, info.parts[i].name);
        struct gs_fdinfo_part *highest = gs_fdinfo_part(&client->highest, info.parts[i].name);
        if (sum && highest)
            add_part(sum, highest, &info.parts[i]);
    }
}

/* Returns whether all the clients of the last round are still where they were. */
static bool revisit(struct fdinfo *self, int process, struct gs_reading *reading)
{
    bool complete = true;
    for (struct client *client = self->clients; client < self->clients + CLIENT_LIMIT; client++) {
        if (client->seen_in_round && client->seen_in_round + 1 == self->round) {
            visit(self, process, client->fd, reading);
            complete &= client->seen_in_round == self->round;
        }
    }
    return complete;
}

static bool search(struct fdinfo *self, int process, struct gs_reading *reading)
{
    int fd = openat(process, "fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct dirent64 entries[16];
    for (ssize_t length; (length = getdents64(fd, entries, sizeof entries)) > 0;) {
        for (const char *at = (const char *)entries; at < (const char *)entries + length;) {
            const struct dirent64 *entry = (const void *)at;
            if (*entry->d_name != '.')
                visit(self, process, (int)strtol(entry->d_name, NULL, 10), reading);
            at += entry->d_reclen;
        }
    }
    close(fd);
    self->unsearched_ns = 0;
    return true;
}

/* Parts stay in the sum once seen, so an engine whose clients have gone reads as idle. */
static bool gather(struct fdinfo *self, struct gs_reading *reading)
{
    self->round++;
    for (unsigned i = 0; i < self->sum.part_count; i++)
        memset(self->sum.parts[i].values, 0, sizeof self->sum.parts[i].values);
    int process = open("/proc/self", O_PATH | O_DIRECTORY | O_CLOEXEC);
    bool done =
        process >= 0 && ((revisit(self, process, reading) && self->unsearched_ns < SEARCH_INTERVAL_NS) ||
                         search(self, process, reading));
    if (!done)
        gs_reading_remark(reading, "cannot read /proc/self/fd: %s", strerror(errno));
    if (process >= 0)
        close(process);
    return done;
}

static void report_engine(const struct gs_fdinfo_part *part, double elapsed_ns, struct gs_reading *reading)
{
    const uint64_t *values = part->values;
    double percent_each = 100 / (double)GS_MAX(values[GS_FDINFO_CAPACITY], 1);
    double cycles = (double)values[GS_FDINFO_CYCLES];
    if (gs_fdinfo_has(part, GS_FDINFO_BUSY_NS)) {
        gs_reading_level(reading, &quantities[BUSY], part->name,
                         percent_each * (double)values[GS_FDINFO_BUSY_NS] / elapsed_ns);
        gs_reading_amount(reading, &quantities[TIME], part->name, values[GS_FDINFO_BUSY_NS]);
    } else if (values[GS_FDINFO_TOTAL_CYCLES]) {
        gs_reading_level(reading, &quantities[BUSY], part->name,
                         percent_each * cycles / (double)values[GS_FDINFO_TOTAL_CYCLES]);
    }
    if (gs_fdinfo_has(part, GS_FDINFO_CYCLES))
        gs_reading_amount(reading, &quantities[CYCLES], part->name, values[GS_FDINFO_CYCLES]);
    if (gs_fdinfo_has(part, GS_FDINFO_CYCLES) && values[GS_FDINFO_MAX_HZ])
        gs_reading_level(reading, &quantities[LOAD], part->name,
                         percent_each * cycles * 1e9 / elapsed_ns / (double)values[GS_FDINFO_MAX_HZ]);
    if (values[GS_FDINFO_CURRENT_HZ])
        gs_reading_level(reading, &quantities[CLOCK], part->name, (double)values[GS_FDINFO_CURRENT_HZ]);
}

static bool read_fdinfo(void *state, uint64_t elapsed_ns, struct gs_reading *reading)
{
    struct fdinfo *self = state;
    self->unsearched_ns += elapsed_ns;
    if (!gather(self, reading))
        return false;
    const struct gs_fdinfo_part *parts = self->sum.parts, *end = parts + self->sum.part_count;
    /* Engines first, in case room runs out. */
    for (const struct gs_fdinfo_part *part = parts; part < end; part++)
        report_engine(part, (double)GS_MAX(elapsed_ns, 1), reading);
    for (const struct gs_fdinfo_part *part = parts; part < end; part++) {
        if (gs_fdinfo_has(part, GS_FDINFO_RESIDENT_BYTES))
            gs_reading_level(reading, &quantities[RESIDENT], part->name,
                             (double)part->values[GS_FDINFO_RESIDENT_BYTES]);
        if (gs_fdinfo_has(part, GS_FDINFO_TOTAL_BYTES))
            gs_reading_level(reading, &quantities[ALLOCATED], part->name,
                             (double)part->values[GS_FDINFO_TOTAL_BYTES]);
    }
    return true;
}

static bool open_fdinfo(void *state, const struct gs_identity *identity, struct gs_reading *reading)
{
    struct fdinfo *self = state;
    self->identity = *identity;
    self->unsearched_ns = SEARCH_INTERVAL_NS;
    if (!*identity->pci_address && !identity->drm_nodes[0] && !identity->drm_nodes[1])
        return gs_reading_remark(reading,
                                 "the driver gives neither the device's PCI address nor its DRM node");
    if (!gather(self, reading))
        return false;
    return self->sum.part_count ||
           gs_reading_remark(reading, "the kernel's driver publishes no usage statistics for this process; "
                                      "a newer kernel may");
}

static bool suits(const struct gs_identity *identity)
{
    return !identity->is_cpu && identity->vendor_id != GS_VENDOR_NVIDIA;
}

const struct gs_sampler_source gs_fdinfo_source = {
    .name = GS_TEXT("fdinfo"),
    .scope = "process",
    .quantities = quantities,
    .quantity_count = GS_COUNT(quantities),
    .state_size = sizeof(struct fdinfo),
    .opens_files = true,
    .suits = suits,
    .open = open_fdinfo,
    .read = read_fdinfo,
};
