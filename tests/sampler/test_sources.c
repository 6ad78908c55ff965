/* The fdinfo parser and source on files written to the kernel's documented format, and the backlog. */
#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "core/sampler/backlog.h"
#include "core/sampler/fdinfo_parser.h"

#include <cmocka.h>

#define INTERVAL_NS 100000000
#define HEAD(driver, id) "pos:\t0\nflags:\t02100002\ndrm-driver:\t" driver "\ndrm-client-id:\t" #id "\n"
#define PCI(driver, id) HEAD(driver, id) "drm-pdev:\t0000:03:00.0\n"

static const struct gs_identity by_address = {.pci_address = "0000:03:00.0"};
static struct gs_reading reading;
static void *source;
static char folder[64];

static int enter_folder(void **unused)
{
    (void)unused;
    snprintf(folder, sizeof folder, "/tmp/gpustamp-fdinfo-XXXXXX");
    reading = (struct gs_reading){0};
    source = calloc(1, gs_fdinfo_source.state_size);
    return !source || !mkdtemp(folder) || chdir(folder) || mkdir("proc", 0700) || mkdir("proc/fd", 0700) ||
           mkdir("proc/fdinfo", 0700);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int leave_folder(void **unused)
{
    (void)unused;
    free(source);
    return chdir("/") || nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* A null text closes the descriptor. */
static void describe(int fd, const char *node, const char *text)
{
    char path[32];
    snprintf(path, sizeof path, "proc/fd/%d", fd);
    unlink(path);
    if (!text)
        return;
    assert_int_equal(symlink(node, path), 0);
    snprintf(path, sizeof path, "proc/fdinfo/%d", fd);
    FILE *file = fopen(path, "we");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void client(int fd, const char *text)
{
    describe(fd, "/dev/null", text);
}

static void start(const struct gs_identity *identity)
{
    assert_true(gs_fdinfo_source.open(source, identity, &reading));
}

static void sample(void)
{
    reading.present = 0;
    assert_true(gs_fdinfo_source.read(source, INTERVAL_NS, &reading));
    assert_string_equal(reading.remark, "");
}

/* Rounded; -1 if it has no value. */
static long long value(const char *name)
{
    for (unsigned i = 0; i < reading.count; i++) {
        if (reading.present >> i & 1 && strcmp(reading.counters[i].name, name) == 0)
            return (long long)(gs_value_to_double(reading.values[i]) * 2 + 1) / 2;
    }
    return -1;
}

static void amdgpu_names_an_engine_only_once_it_is_used(void **unused)
{
    (void)unused;
    client(4, PCI("amdgpu", 9) "drm-memory-vram:\t8 KiB\n");
    start(&by_address);
    client(4,
           PCI("amdgpu",
               9) "drm-total-vram:\t3 MiB\ndrm-resident-vram:\t2 MiB\ndrm-memory-vram:\t2048 KiB\n"
                  "drm-memory-gtt: \t12 KiB\namd-evicted-vram:\t4 KiB\ndrm-engine-compute:\t40000000 ns\n");
    sample();
    assert_int_equal(value("compute_busy"), 40);
    assert_int_equal(value("compute_time"), 40000000);
    assert_int_equal(value("vram_resident"), 2 << 20);
    assert_int_equal(value("vram_allocated"), 3 << 20);
    assert_int_equal(value("gtt_resident"), 12 << 10);
    assert_int_equal(reading.count, 5);
}

static void i915_groups_engines_by_capacity(void **unused)
{
    (void)unused;
    client(4, PCI("i915", 2) "drm-engine-render:\t5000000000 ns\ndrm-engine-video:\t0 ns\n");
    start(&by_address);
    client(4, PCI("i915", 2) "drm-engine-render:\t5010000000 ns\ndrm-engine-capacity-render:\t0\n"
                             "drm-engine-video:\t150000000 ns\ndrm-engine-capacity-video:\t2\n");
    sample();
    assert_int_equal(value("render_busy"), 10);
    assert_int_equal(value("video_busy"), 75);
    assert_int_equal(reading.count, 4);
}

static void xe_is_judged_by_its_own_clock(void **unused)
{
    (void)unused;
    client(4, PCI("xe", 1) "drm-cycles-ccs:\t70\ndrm-total-cycles-ccs:\t9000000\n");
    start(&by_address);
    client(4, PCI("xe", 1) "drm-total-vram0:\t4096\ndrm-cycles-ccs:\t1070\ndrm-total-cycles-ccs:\t9001000\n"
                           "drm-engine-capacity-ccs:\t4\n");
    client(5, PCI("xe",
                  2) "drm-cycles-ccs:\t200\ndrm-total-cycles-ccs:\t9001001\ndrm-engine-capacity-ccs:\t4\n");
    sample();
    assert_int_equal(value("ccs_busy"), 30);
    assert_int_equal(value("ccs_cycles"), 1200);
    assert_int_equal(value("vram0_allocated"), 4096);
    assert_int_equal(reading.count, 3);
}

static void msm_and_panfrost_are_found_by_node(void **unused)
{
    (void)unused;
    client(4, HEAD("panfrost", 3) "drm-engine-vertex-tiler:\t0 ns\ndrm-cycles-vertex-tiler:\t0\n");
    describe(5, "/dev/zero", HEAD("msm", 4) "drm-engine-gpu:\t7 ns\n");
    start(&(struct gs_identity){.drm_nodes = {0, makedev(1, 3)}});
    client(4,
           HEAD("panfrost", 3) "drm-engine-vertex-tiler:\t50000000 ns\ndrm-cycles-vertex-tiler:\t20000000\n"
                               "drm-maxfreq-vertex-tiler:\t800 MHz\ndrm-curfreq-vertex-tiler:\t400000 KHz\n"
                               "drm-resident-memory:\t1 MiB\n");
    sample();
    assert_int_equal(value("vertex-tiler_busy"), 50);
    assert_int_equal(value("vertex-tiler_load"), 25);
    assert_int_equal(value("vertex-tiler_clock"), 400000000);
    assert_int_equal(value("memory_resident"), 1 << 20);
    assert_int_equal(value("gpu_time"), -1);
}

#define BUSY(id, ns) PCI("amdgpu", id) "drm-memory-vram:\t1 KiB\ndrm-engine-gfx:\t" #ns " ns\n"

static void expect(long long time_ns, long long resident_bytes)
{
    sample();
    assert_int_equal(value("gfx_time"), time_ns);
    assert_int_equal(value("vram_resident"), resident_bytes);
}

static void clients_count_once_as_they_come_and_go(void **unused)
{
    (void)unused;
    client(4, BUSY(1, 100));
    client(9, HEAD("amdgpu", 1) "drm-pdev:\t0000:04:00.0\ndrm-engine-gfx:\t99999 ns\n");
    start(&by_address);
    client(4, BUSY(1, 110));
    client(5, BUSY(1, 110));
    client(6, BUSY(2, 7));
    expect(17, 2048);
    client(4, NULL);
    client(5, BUSY(1, 115));
    client(6, BUSY(3, 1));
    expect(6, 2048);
    client(5, NULL);
    client(6, NULL);
    expect(0, 0);
    client(7, BUSY(1, 118));
    expect(3, 1024);
}

static void a_value_may_step_back(void **unused)
{
    (void)unused;
    client(4, BUSY(1, 100));
    start(&by_address);
    client(4, BUSY(1, 80));
    expect(0, 1024);
    client(4, BUSY(1, 130));
    expect(30, 1024);
}

static void no_statistics_or_no_address_is_explained(void **unused)
{
    (void)unused;
    client(4, PCI("virtio_gpu", 1));
    assert_false(gs_fdinfo_source.open(source, &by_address, &reading));
    assert_non_null(strstr(reading.remark, "no usage statistics"));
    *reading.remark = '\0';
    client(4, BUSY(1, 1));
    assert_false(gs_fdinfo_source.open(source, &(struct gs_identity){0}, &reading));
    assert_non_null(strstr(reading.remark, "neither"));
}

static void panfrost_without_profiling_is_explained(void **unused)
{
    (void)unused;
    client(4, HEAD("panfrost", 1) "drm-maxfreq-fragment:\t800000000 Hz\ndrm-total-memory:\t1 MiB\n");
    start(&(struct gs_identity){.drm_nodes = {makedev(1, 3)}});
    assert_non_null(strstr(reading.remark, "panfrost/*.gpu/profiling"));
}

static void bad_lines_cost_only_themselves(void **unused)
{
    (void)unused;
    static const char text[] =
        "drm-driver:i915\r\n\ndrm-engine-a: 1\ndrm-engine-b: 1 us\ndrm-engine-c: -1 ns\n"
        "drm-engine-: 1 ns\ndrm-engine-d e: 1 ns\ndrm-engine-\033[m: 1 ns\ndrm-cycles-f\n"
        "drm-cycles-g: 18446744073709551616\ndrm-total-h: 18446744073709551615 KiB\n"
        "drm-cycles-a-name-that-is-longer-than-any-engine-has: 1\ndrm-cycles-\0: 1\n"
        "drm-cycles-good:18446744073709551615\r\ndrm-cycles-cut: 12";
    struct gs_fdinfo info;
    /* Exact copies, so that a sanitizer sees a read past the end. */
    for (size_t length = 1; length < sizeof text; length++) {
        char *copy = malloc(length);
        assert_int_equal(gs_fdinfo_parse(copy ? memcpy(copy, text, length) : text, length, &info),
                         length >= 17);
        free(copy);
    }
    assert_string_equal(info.driver, "i915");
    assert_int_equal(info.part_count, 1);
    assert_string_equal(info.parts[0].name, "good");
    assert_true(info.parts[0].values[GS_FDINFO_CYCLES] == UINT64_MAX);
}

static void twins_are_told_apart(void **unused)
{
    (void)unused;
    const struct gs_identity first = {.uuid = {1}, .pci_address = "0000:03:00.0"};
    const struct gs_identity second = {.uuid = {1}, .pci_address = "0000:04:00.0"}, nameless = {0};
    assert_false(gs_identity_same(&first, &second));
    assert_true(gs_identity_same(&first, &by_address));
    assert_false(gs_identity_same(&nameless, &nameless));
}

static void the_backlog_is_bounded_and_keeps_totals(void **unused)
{
    (void)unused;
    static const struct gs_quantity amount = {.name = "amount"}, level = {.name = "level", .is_level = true};
    const uint64_t count = UINT64_C(5) * GS_BACKLOG_LIMIT;
    struct gs_backlog backlog = {0};
    for (uint64_t i = 0; i < count; i++) {
        reading.present = 0;
        gs_reading_amount(&reading, &amount, NULL, 3);
        gs_reading_level(&reading, &level, NULL, (double)(i % 2 * 100));
        assert_true(gs_backlog_add(&backlog, i, i + 1, &reading));
    }
    assert_int_equal(backlog.count, GS_BACKLOG_LIMIT);
    uint64_t end_ns = 0, sum = 0;
    double integral = 0;
    while (backlog.count) {
        struct gs_waiting *waiting = gs_backlog_take(&backlog);
        assert_int_equal(waiting->start_ns, end_ns);
        end_ns = waiting->end_ns;
        sum += waiting->values[0].as_unsigned;
        integral += waiting->values[1].as_double * (double)(end_ns - waiting->start_ns);
        free(waiting);
    }
    assert_int_equal(sum, 3 * count);
    assert_float_equal((float)(integral / (double)count), 50, 1e-3f);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, enter_folder, leave_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(amdgpu_names_an_engine_only_once_it_is_used),
        TEST(i915_groups_engines_by_capacity),
        TEST(xe_is_judged_by_its_own_clock),
        TEST(msm_and_panfrost_are_found_by_node),
        TEST(clients_count_once_as_they_come_and_go),
        TEST(a_value_may_step_back),
        TEST(no_statistics_or_no_address_is_explained),
        TEST(panfrost_without_profiling_is_explained),
        TEST(bad_lines_cost_only_themselves),
        TEST(twins_are_told_apart),
        TEST(the_backlog_is_bounded_and_keeps_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
