/* faults-API STEP[=ARGUMENT]...: takes the steps in turn, and fails if the device's counter is ever wrong or
 * a step finds that the profiler has disturbed it. */
#include <fcntl.h>
#include <linux/capability.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/faults/api.h"

#define MILLISECOND_NS 1000000
#define STOLEN_DESCRIPTORS 64
#define PROGRAM "/proc/self/exe"

static atomic_uint finished;
static char **arguments_left;

static void require(bool holds, const char *what)
{
    if (!holds)
        sample_fail("%s", what);
}

static void note_finished(uint32_t dispatches)
{
    finished += dispatches;
    require(api_counter() == finished, "the result is wrong");
}

static void run(uint32_t dispatches)
{
    api_run(dispatches);
    note_finished(dispatches);
}

static void step_open(const char *unused)
{
    (void)unused;
    finished = 0;
    api_open();
}

static void step_close(const char *unused)
{
    (void)unused;
    api_close();
}

static void step_run(const char *count)
{
    run(sample_parse_count(count));
}

/* Tells the test, whose socket is stdin, and waits for its answer. */
static void step_meet(const char *unused)
{
    (void)unused;
    char byte = '.';
    require(write(STDIN_FILENO, &byte, 1) == 1 && read(STDIN_FILENO, &byte, 1) == 1, "the test has gone");
}

/* Without its capabilities, root is held to a folder's mode as anyone is. */
static void step_unprivileged(const char *unused)
{
    (void)unused;
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[2] = {0};
    SAMPLE_CHECK(syscall(SYS_capset, &header, none));
}

static void step_nonblocking_stdout(const char *unused)
{
    (void)unused;
    SAMPLE_CHECK(fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK));
}

/* Before each dispatch, closes every descriptor and takes the numbers for the file "mine". */
static void step_steal(const char *rounds)
{
    for (uint32_t left = sample_parse_count(rounds); left; left--) {
        closefrom(STDERR_FILENO + 1);
        for (int fd = STDERR_FILENO + 1; fd < STOLEN_DESCRIPTORS; fd++)
            require(open("mine", O_WRONLY | O_CREAT, 0600) == fd, "a descriptor's number was taken");
        run(1);
        for (int fd = STDERR_FILENO + 1; fd < STOLEN_DESCRIPTORS; fd++)
            require(lseek(fd, 0, SEEK_END) == 0, "a descriptor was closed or written to");
    }
}

/* Forks just after each submission, when the profiler has most in hand. The children exit or exec in turn. */
static void step_forks(const char *rounds)
{
    for (uint32_t left = sample_parse_count(rounds); left; left--) {
        run(100);
        pid_t child = fork();
        if (child == 0 && left % 2)
            exit(0);
        if (child == 0)
            execl(PROGRAM, PROGRAM, (char *)NULL);
        int status = -1;
        require(child > 0 && waitpid(child, &status, 0) == child && status == 0, "a child failed");
    }
}

/* The new program takes the remaining steps. */
static void step_exec(const char *unused)
{
    (void)unused;
    execv(PROGRAM, arguments_left);
    sample_fail("cannot exec");
}

static void step_exit_in(const char *callback)
{
    api_exit_in_callback(callback);
}

static void step_pthread_exit(const char *unused)
{
    (void)unused;
    pthread_exit(NULL);
}

static void ignore(int number)
{
    (void)number;
}

/* From now on, a signal interrupts whatever can be interrupted, several times a millisecond. */
static void step_alarms(const char *unused)
{
    (void)unused;
    SAMPLE_CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL));
    SAMPLE_CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, 300}, {0, 300}}, NULL));
}

static void step_exit_on_sigterm(const char *unused)
{
    (void)unused;
    SAMPLE_CHECK(sigaction(SIGTERM, &(struct sigaction){.sa_handler = exit}, NULL));
}

static void step_handle_faults(const char *unused)
{
    (void)unused;
    signal(SIGSEGV, ignore);
    signal(SIGBUS, ignore);
}

/* Writes the time and how many dispatches have finished to the file "ticks", whenever it gets a turn. */
static void *witness(void *unused)
{
    int fd = open("ticks", O_WRONLY | O_APPEND | O_CLOEXEC);
    for (;;) {
        uint64_t tick[2] = {0, finished};
        tick[0] = sample_clock_ns(CLOCK_MONOTONIC);
        require(write(fd, tick, sizeof tick) == sizeof tick, "cannot write a tick");
        nanosleep(&(struct timespec){0, MILLISECOND_NS}, NULL);
    }
    return unused;
}

/* Works until the process is killed. The profiler writes whenever nothing is pending, so with an odd seed
 * something always is. */
static void step_toil(const char *seed_text)
{
    unsigned seed = sample_parse_count(seed_text);
    bool blocks = seed % 2;
    pthread_t thread;
    run(1);
    SAMPLE_CHECK(pthread_create(&thread, NULL, witness, NULL));
    for (;;) {
        if (blocks) {
            api_run_beside_blocked();
            note_finished(1);
        } else {
            run(1 + (uint32_t)rand_r(&seed) % 20);
        }
        long pause_ms = rand_r(&seed) % 32 ? rand_r(&seed) % 3 : rand_r(&seed) % 120;
        nanosleep(&(struct timespec){0, pause_ms * MILLISECOND_NS}, NULL);
    }
}

/* clang-format off */
#define STEPS(X)                                                                                     \
    X(open) X(close) X(run) X(meet) X(unprivileged) X(nonblocking_stdout) X(steal) X(forks) X(exec)  \
    X(exit_in) X(pthread_exit) X(alarms) X(exit_on_sigterm) X(handle_faults) X(toil)
/* clang-format on */

static void take_step(const char *word)
{
#define STEP_ROW(name) {#name, step_##name},
    static const struct {
        const char *name;
        void (*take)(const char *argument);
    } steps[] = {STEPS(STEP_ROW)};
    size_t length = strcspn(word, "=");
    for (uint32_t i = 0; i < SAMPLE_COUNT(steps); i++) {
        if (strlen(steps[i].name) == length && strncmp(word, steps[i].name, length) == 0) {
            steps[i].take(word + length + (word[length] == '='));
            return;
        }
    }
    sample_fail("no such step: %s", word);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        arguments_left = &argv[i];
        take_step(argv[i]);
    }
    return 0;
}
