/* bench-trace FILE COUNT: writes a trace shaped like a long inference job, to time what reads traces.
 *
 * Forty kernels take turns in submissions of 50 on two queues, with labels, frames, jitter, gaps, and a wait
 * on the host after each submission. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/io.h"
#include "core/sink.h"

#define KERNELS 40
#define PER_SUBMIT 50
#define SUBMITS_PER_FRAME 8

static int deliver(void *fd, const void *bytes, size_t length)
{
    return gs_write_all(*(int *)fd, bytes, length);
}

static uint64_t random_below(uint64_t bound)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state >> 33) % bound;
}

static struct gs_command describe_kernel(uint64_t number)
{
    char name[32], labels[32];
    snprintf(name, sizeof name, "kernel_%02d_f32", (int)number);
    int length = snprintf(labels, sizeof labels, "decode%clayer %d", '\0', (int)number / 10);
    return (struct gs_command){
        .api = &gs_api_vulkan,
        .kind = GS_KIND_DISPATCH,
        .call = gs_intern_name("vkCmdDispatch"),
        .name = gs_intern_name(name),
        .code_hash = gs_intern_hash(gs_hash(name, strlen(name))),
        .labels = gs_intern(labels, (size_t)length + 1),
        .flags = GS_HAS_GROUPS | GS_HAS_FRAME,
        .tid = 4242,
        .groups_x = 1 + random_below(512),
        .groups_y = 1,
        .groups_z = 1,
        .group_size_x = 64,
        .group_size_y = 1,
        .group_size_z = 1,
        .duration_ns = 2000u << random_below(7),
    };
}

static void write_job(struct gs_sink *sink, uint64_t count)
{
    struct gs_command kernels[KERNELS];
    for (uint64_t i = 0; i < KERNELS; i++)
        kernels[i] = describe_kernel(i);
    const struct gs_text *wait = gs_intern_name("vkWaitForFences");
    uint64_t now_ns = 1000000000;
    for (uint64_t submit = 0, done = 0; done < count; submit++) {
        uint64_t submit_ns = now_ns += 20000 + random_below(50000);
        now_ns += 5000 + random_below(5000);
        for (unsigned i = 0; i < PER_SUBMIT && done < count; i++) {
            struct gs_command command = kernels[done++ % KERNELS];
            command.queue = submit % 2;
            command.submit = submit / 2;
            command.submit_ns = submit_ns;
            command.command_buffer = 0x55d0c0de0000 + submit % 4 * 0x2000;
            command.frame = submit / SUBMITS_PER_FRAME;
            command.start_ns = now_ns += random_below(1000);
            command.duration_ns += random_below(command.duration_ns / 4);
            command.end_ns = now_ns += command.duration_ns;
            sink->write(sink, GS_COMMAND, &command);
        }
        sink->write(
            sink, GS_HOST,
            &(struct gs_host){4242, submit_ns + 2000, now_ns + 4000, &gs_api_vulkan, wait, wait, NULL});
    }
    sink->write(sink, GS_END, &(struct gs_end){now_ns});
}

int main(int argc, char **argv)
{
    int fd = argc == 3 ? open(argv[1], O_WRONLY | O_CREAT | O_TRUNC, 0666) : -1;
    struct gs_encoder *encoder = fd < 0 ? NULL : gs_encoder_create(&gs_format_native, deliver, &fd);
    if (!encoder)
        return 2;
    struct gs_sink *sink = &encoder->sink;
    sink->write(sink, GS_PROCESS,
                &(struct gs_process){.pid = 4242, .id = 1, .program = gs_intern_name("job")});
    sink->write(sink, GS_DEVICE,
                &(struct gs_device){.api = &gs_api_vulkan, .name = gs_intern_name("made up")});
    for (uint64_t queue = 0; queue < 2; queue++)
        sink->write(sink, GS_QUEUE, &(struct gs_queue){.queue = queue, .api = &gs_api_vulkan});
    write_job(sink, strtoull(argv[2], NULL, 10));
    return gs_encoder_close(encoder) != 0;
}
