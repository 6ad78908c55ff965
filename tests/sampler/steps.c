/* Takes the steps that its arguments name, in order. "mark" prints the time and the kernel's accounts. */
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "samples/support/cl.h"
#include "samples/support/vk.h"

#define BUFFER_BYTES (16 << 20)
#define FILLS 8

static struct sample_vk vk;
static struct sample_cl cl;

static void open_vulkan(void)
{
    sample_vk_init(&vk, &(struct sample_vk_options){0});
}

static void close_vulkan(void)
{
    sample_vk_finish(&vk);
}

static void work_vulkan(void)
{
    struct sample_buffer buffer = sample_buffer_create(&vk, BUFFER_BYTES);
    VkCommandBuffer commands = sample_vk_begin(&vk, 0);
    vkCmdFillBuffer(commands, buffer.handle, 0, BUFFER_BYTES, 0x01020304);
    SAMPLE_CHECK(vkEndCommandBuffer(commands));
    for (int i = 0; i < FILLS; i++)
        sample_vk_submit(&vk, commands);
    sample_buffer_destroy(&vk, &buffer);
}

static void open_opencl(void)
{
    sample_cl_init(&cl, 0);
}

static void work_opencl(void)
{
    const cl_uint pattern = 0x01020304;
    cl_mem buffer = sample_cl_buffer(&cl, BUFFER_BYTES);
    for (int i = 0; i < FILLS; i++)
        SAMPLE_CHECK(
            clEnqueueFillBuffer(cl.queue, buffer, &pattern, sizeof pattern, 0, BUFFER_BYTES, 0, NULL, NULL));
    SAMPLE_CHECK(clFinish(cl.queue));
    SAMPLE_CHECK(clReleaseMemObject(buffer));
}

static void mark(void)
{
    char stat[1024] = "";
    FILE *file = fopen("/proc/self/stat", "re");
    if (!file || !fgets(stat, sizeof stat, file))
        sample_fail("cannot read /proc/self/stat");
    fclose(file);
    struct rusage usage;
    SAMPLE_CHECK(getrusage(RUSAGE_SELF, &usage));
    printf("%llu %llu %ld %ld %s", (unsigned long long)sample_clock_ns(CLOCK_MONOTONIC),
           (unsigned long long)sample_clock_ns(CLOCK_PROCESS_CPUTIME_ID), usage.ru_nvcsw, usage.ru_nivcsw,
           stat);
    fflush(stdout);
}

static void mark_at_exit(void)
{
    atexit(mark);
}

static void fork_child(void)
{
    pid_t child = fork();
    if (!child)
        exit(0);
    int status;
    SAMPLE_CHECK(waitpid(child, &status, 0) != child || status);
}

/* Copies each thread's status, with its name and signal mask, to the file "threads". */
static void list_threads(void)
{
    glob_t found;
    FILE *out = fopen("threads", "we");
    if (!out || glob("/proc/self/task/*/status", 0, NULL, &found) != 0)
        sample_fail("cannot list the threads");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        FILE *in = fopen(found.gl_pathv[i], "re");
        for (char line[256]; in && fgets(line, sizeof line, in);)
            fputs(line, out);
        if (in)
            fclose(in);
    }
    globfree(&found);
    fclose(out);
}

static void close_descriptors(void)
{
    close_range(3, ~0u, 0);
}

/* Fails if anything else in the process takes the lowest free number meanwhile. */
static void reuse_descriptor(void)
{
    int first = dup(STDIN_FILENO);
    close(first);
    for (uint64_t end_ns = sample_clock_ns(CLOCK_MONOTONIC) + 200000000;
         sample_clock_ns(CLOCK_MONOTONIC) < end_ns;) {
        int next = dup(STDIN_FILENO);
        SAMPLE_CHECK(next != first || close(next));
    }
}

static void advance_fdinfo(void)
{
    SAMPLE_CHECK(rename("proc/next", "proc/fdinfo/5"));
}

static void die(void)
{
    raise(SIGKILL);
}

static void end_thread(void)
{
    pthread_exit(NULL);
}

static const struct {
    const char *name;
    void (*take)(void);
} steps[] = {
    {"vulkan", open_vulkan},
    {"vulkan-work", work_vulkan},
    {"vulkan-end", close_vulkan},
    {"opencl", open_opencl},
    {"opencl-work", work_opencl},
    {"mark", mark},
    {"mark-at-exit", mark_at_exit},
    {"fork", fork_child},
    {"threads", list_threads},
    {"close", close_descriptors},
    {"reuse", reuse_descriptor},
    {"advance", advance_fdinfo},
    {"kill", die},
    {"pthread-exit", end_thread},
};

/* A number is a pause in milliseconds. */
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        uint32_t step = 0;
        while (step < SAMPLE_COUNT(steps) && strcmp(steps[step].name, argv[i]) != 0)
            step++;
        if (step < SAMPLE_COUNT(steps))
            steps[step].take();
        else
            usleep(sample_parse_count(argv[i]) * 1000);
    }
    return 0;
}
