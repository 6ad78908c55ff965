/* Each scenario is a whole process, forked from one that never starts a session. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/stats.h"
#include "reader/reader.h"
#include "tests/unit/fake_source.h"
#include "tests/unit/support.h"

#define HANG_S 120

struct outcome {
    uint64_t measured, unmeasured, lost, processes, ended;
};

static struct fake_source fake;

static void work(uint64_t count)
{
    fake_source_start(&fake, "kernel");
    fake_source_run(&fake, count);
}

/* Returns the wait status. The scenario's streams go to the files "out" and "err". */
static int play(void (*scenario)(void))
{
    int status = -1;
    fflush(NULL);
    pid_t pid = fork();
    if (pid == 0) {
        dup2(open("out", O_WRONLY | O_CREAT | O_TRUNC, 0600), STDOUT_FILENO);
        dup2(open("err", O_WRONLY | O_CREAT | O_TRUNC, 0600), STDERR_FILENO);
        alarm(HANG_S);
        scenario();
        exit(0);
    }
    waitpid(pid, &status, 0);
    return status;
}

static void expect_traces(const char *pattern, struct outcome expected)
{
    struct gs_stats stats;
    glob_t paths;
    gs_stats_init(&stats);
    assert_int_equal(glob(pattern, 0, NULL, &paths), 0);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        int fd = open(paths.gl_pathv[i], O_RDONLY);
        struct gs_read_result result = gs_trace_read(fd, &stats.sink);
        assert_int_equal(result.status, GPUSTAMP_TRACE_OK);
        assert_int_equal(result.damaged_bytes, 0);
        close(fd);
    }
    uint64_t unmeasured = 0, lost = 0;
    GS_EACH (tally, &stats.unmeasured, struct gs_tally)
        unmeasured += tally->count;
    GS_EACH (tally, &stats.lost, struct gs_tally)
        lost += tally->count;
    assert_int_equal(stats.commands - unmeasured, expected.measured);
    assert_int_equal(unmeasured, expected.unmeasured);
    assert_int_equal(lost, expected.lost);
    assert_int_equal(stats.processes, expected.processes);
    assert_int_equal(stats.ended_processes, expected.ended);
    globfree(&paths);
    gs_stats_free(&stats);
}

static void expect_one_clean_trace(uint64_t measured)
{
    expect_traces("*.gpustamp", (struct outcome){.measured = measured, .processes = 1, .ended = 1});
}

static void expect_said(const char *text, size_t times)
{
    size_t count = 0;
    for (const char *at = file_contents("err"); (at = strstr(at, text)); at++)
        count++;
    assert_int_equal(count, times);
}

static void ten_commands(void)
{
    work(10);
}

static void two_bursts(void)
{
    work(5);
    fake_source_settle(&fake);
    fake_source_run(&fake, 5);
}

static void no_commands(void)
{
    work(0);
    gs_post_host_call(&gs_api_opencl, gs_intern_name("clBuildProgram"), NULL, gs_now_ns());
}

TEST(a_process_without_work_leaves_nothing)
{
    assert_int_equal(play(no_commands), 0);
    assert_int_equal(count_files("*.gpustamp"), 0);
    assert_string_equal(file_contents("err"), "");
}

TEST(a_disabled_process_leaves_nothing)
{
    setenv("GPUSTAMP_DISABLE", "1", 1);
    assert_int_equal(play(ten_commands), 0);
    assert_int_equal(count_files("*.gpustamp"), 0);
}

static void exit_with_work_pending(void)
{
    work(10);
    fake.submitted += 3;
}

TEST(exit_without_clean_up_keeps_everything)
{
    assert_int_equal(play(exit_with_work_pending), 0);
    expect_traces("test-session-*.gpustamp", (struct outcome){10, 3, 0, 1, 1});
    expect_said("3 unmeasured: still pending at exit", 1);
    assert_string_equal(file_contents("out"), "");
}

static void die_with_work_blocked(void)
{
    exit_with_work_pending();
    fake_source_settle(&fake);
    raise(SIGKILL);
}

TEST(a_kill_keeps_what_finished_100_ms_before)
{
    assert_int_equal(play(die_with_work_blocked), SIGKILL);
    expect_traces("*.gpustamp", (struct outcome){.measured = 10, .processes = 1});
}

static void late_work(void)
{
    fake_source_run(&fake, 4);
    gs_session_catch_up();
}

static void work_in_an_exit_handler(void)
{
    atexit(late_work);
    work(10);
}

TEST(work_in_the_programs_exit_handlers_is_kept)
{
    assert_int_equal(play(work_in_an_exit_handler), 0);
    expect_one_clean_trace(14);
}

static void two_devices_in_turn(void)
{
    for (int i = 0; i < 2; i++) {
        work(10);
        fake_source_settle(&fake);
        gs_session_remove(&fake.source, &gs_pending_at_exit);
        fake_source_settle(&fake);
    }
}

static void end_with_pthread_exit(void)
{
    two_devices_in_turn();
    pthread_exit(NULL);
}

TEST(the_worker_does_not_keep_a_process_alive)
{
#ifdef GS_THREAD_SANITIZER
    print_message("the thread sanitizer has a thread of its own that never ends\n");
    skip();
#endif
    assert_int_equal(play(end_with_pthread_exit), 0);
    expect_one_clean_trace(20);
}

static void fork_children(void)
{
    work(10);
    for (uint64_t count = 0; count < 4; count++) {
#ifdef GS_ADDRESS_SANITIZER
        /* Its allocator does not hold its locks across a fork, so the worker must be at rest. */
        fake_source_settle(&fake);
#endif
        if (fork() == 0) {
            if (gs_source_live(&fake.source) || gs_thread_id() != (uint32_t)getpid())
                _exit(1);
            work(count * 100);
            exit(0);
        }
        fake_source_run(&fake, 1);
    }
    while (wait(NULL) > 0)
        continue;
}

TEST(forked_children_write_only_their_own_work)
{
    assert_int_equal(play(fork_children), 0);
    assert_int_equal(count_files("*.gpustamp"), 4);
    expect_traces("*.gpustamp", (struct outcome){614, 0, 0, 4, 4});
}

TEST(under_a_launcher_processes_share_a_file_and_keep_quiet)
{
    write_file("shared.gpustamp", "");
    setenv(GS_LAUNCHER_TRACE_VARIABLE, "shared.gpustamp", 1);
    assert_int_equal(play(fork_children), 0);
    expect_traces("shared.gpustamp", (struct outcome){614, 0, 0, 4, 4});
    expect_said("gpustamp:", 0);
}

TEST(a_missing_folder_is_said_once)
{
    setenv("GPUSTAMP_OUTPUT", "missing/a.gpustamp", 1);
    assert_int_equal(play(two_bursts), 0);
    expect_said("cannot write missing/a.gpustamp", 1);
    expect_said("10 lost", 1);
    expect_said("trace:", 0);
}

TEST(an_existing_file_is_never_overwritten)
{
    write_file("a.gpustamp", "precious");
    setenv("GPUSTAMP_OUTPUT", "a.gpustamp", 1);
    assert_int_equal(play(ten_commands), 0);
    assert_string_equal(file_contents("a.gpustamp"), "precious");
    expect_traces("a.[0-9]*.gpustamp", (struct outcome){10, 0, 0, 1, 1});
    expect_said("trace: a.gpustamp", 0);
    expect_said("trace: a.", 1);
}

static void reuse_descriptors(void)
{
    work(5);
    fake_source_settle(&fake);
    int mine = open("mine", O_WRONLY | O_CREAT, 0600);
    for (int fd = STDERR_FILENO + 1; fd < 64; fd++)
        dup2(mine, fd);
    fake_source_run(&fake, 5);
}

TEST(a_reused_descriptor_is_left_to_the_program)
{
    assert_int_equal(play(reuse_descriptors), 0);
    assert_string_equal(file_contents("mine"), "");
    expect_one_clean_trace(10);
}

static void close_standard_streams(void)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        close(fd);
    two_bursts();
}

TEST(the_trace_never_becomes_a_standard_stream)
{
    setenv("PrintTimestampPacketContents", "1", 1);
    assert_int_equal(play(close_standard_streams), 0);
    expect_one_clean_trace(10);
}

static void hit_limits(void)
{
    int ends[2];
    if (pipe(ends) != 0 || dup2(ends[1], STDOUT_FILENO) < 0 || close(ends[0]) != 0)
        _exit(1);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, 4096});
    work(10000);
}

TEST(a_closed_pipe_or_a_size_limit_does_not_kill_the_program)
{
    setenv("PrintTimestampPacketContents", "1", 1);
    assert_int_equal(play(hit_limits), 0);
    expect_said(strerror(EPIPE), 1);
    expect_said(strerror(EFBIG), 1);
}

static void drop_records(void)
{
    work(1);
    gs_lose(GS_LOST_BUFFER_LIMIT, 5);
    gs_lose(GS_LOST_BUFFER_LIMIT, 2);
}

TEST(drops_are_counted_and_said_once)
{
    assert_int_equal(play(drop_records), 0);
    expect_traces("*.gpustamp", (struct outcome){1, 0, 7, 1, 1});
    expect_said("dropping records", 1);
}

TEST(packets_are_printed_on_request)
{
    setenv("PrintTimestampPacketContents", "1", 1);
    assert_int_equal(play(ten_commands), 0);
    const char *line = file_contents("out");
    for (int i = 1; i <= 10; i++) {
        char ending[64];
        snprintf(ending, sizeof ending, ", context start: 0, context end: %d000\n", i);
        assert_ptr_equal(strstr(line, "Timestamp 0, packet 0: global start: "), line);
        line = strchrnul(line, '\n') + 1;
        assert_memory_equal(line - strlen(ending), ending, strlen(ending));
    }
    assert_string_equal(line, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_process_without_work_leaves_nothing),
        IN_SCRATCH(a_disabled_process_leaves_nothing),
        IN_SCRATCH(exit_without_clean_up_keeps_everything),
        IN_SCRATCH(a_kill_keeps_what_finished_100_ms_before),
        IN_SCRATCH(work_in_the_programs_exit_handlers_is_kept),
        IN_SCRATCH(the_worker_does_not_keep_a_process_alive),
        IN_SCRATCH(forked_children_write_only_their_own_work),
        IN_SCRATCH(under_a_launcher_processes_share_a_file_and_keep_quiet),
        IN_SCRATCH(a_missing_folder_is_said_once),
        IN_SCRATCH(an_existing_file_is_never_overwritten),
        IN_SCRATCH(a_reused_descriptor_is_left_to_the_program),
        IN_SCRATCH(the_trace_never_becomes_a_standard_stream),
        IN_SCRATCH(a_closed_pipe_or_a_size_limit_does_not_kill_the_program),
        IN_SCRATCH(drops_are_counted_and_said_once),
        IN_SCRATCH(packets_are_printed_on_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
