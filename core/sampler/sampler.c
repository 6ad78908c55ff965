#include "core/sampler/sampler.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/hash_table.h"
#include "core/io.h"
#include "core/sampler/backlog.h"
#include "core/session.h"

#define SECOND_NS (1000 * GS_MS)
/* How long a source that hangs may hold up the end of a device, and of the process. */
#define DETACH_WAIT_NS SECOND_NS
#define EXIT_WAIT_NS (3 * SECOND_NS)
#define NEVER UINT64_MAX

struct member {
    uint64_t device, left_ns;
    uint64_t announced; /* a bit for each counter that has its record */
    uint64_t work_rank; /* the lowest did work first; NEVER until it has */
};

struct meter {
    struct meter *prev, *next;
    const struct gs_sampler_source *source;
    struct gs_identity identity;
    struct gs_buffer members; /* of struct member */
    struct gs_backlog backlog;
    uint64_t read_ns;    /* the end of the latest interval */
    uint64_t wanted_ns;  /* an interval is to end at or soon after this */
    bool closing, ended; /* it will read no more; its thread will touch nothing more */
    bool has_thread;
    pthread_t thread;
    char remark[GS_REMARK_BYTES];
    /* The thread's alone, but for the counters' entries. */
    struct gs_reading reading;
    void *state;
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct meter *meters;
    atomic_bool active; /* there are meters */
    bool stopped;
    uint64_t work_ranks;
    struct gs_buffer said; /* the hashes of remarks */
    struct gs_counter_values builder;
} sampler = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

/* Returns false once the time has come. */
static bool wait_locked(uint64_t until_ns)
{
    struct timespec until = {(time_t)(until_ns / SECOND_NS), (long)(until_ns % SECOND_NS)};
    return pthread_cond_clockwait(&sampler.changed, &sampler.lock, CLOCK_MONOTONIC, &until) == 0;
}

static bool has_living_member(const struct meter *meter)
{
    GS_EACH (member, &meter->members, struct member) {
        if (member->left_ns == NEVER)
            return true;
    }
    return false;
}

static void pass_remark_locked(struct meter *meter)
{
    if (*meter->reading.remark)
        memcpy(meter->remark, meter->reading.remark, sizeof meter->remark);
    *meter->reading.remark = '\0';
}

static void end_interval_locked(struct meter *meter, uint64_t end_ns)
{
    if (!gs_backlog_add(&meter->backlog, meter->read_ns, end_ns, &meter->reading))
        gs_reading_remark(&meter->reading, "out of memory; samples are missing");
    meter->read_ns = end_ns;
    pass_remark_locked(meter);
    pthread_cond_broadcast(&sampler.changed);
}

static void sample_locked(struct meter *meter)
{
    uint64_t period_ns = GS_MAX(SECOND_NS / gs_settings()->sample, meter->source->least_interval_ns);
    /* A source that cannot keep up still rests. */
    uint64_t rest_ns = GS_MAX(period_ns / 2, meter->source->least_interval_ns), due_ns = meter->read_ns;
    while (meter->wanted_ns > meter->read_ns || (!sampler.stopped && has_living_member(meter))) {
        due_ns = GS_MAX(due_ns + period_ns, gs_now_ns() + rest_ns);
        while (meter->wanted_ns <= meter->read_ns && wait_locked(due_ns))
            continue;
        uint64_t now_ns = gs_now_ns(), elapsed_ns = now_ns - meter->read_ns;
        due_ns = GS_MIN(due_ns, now_ns);
        pthread_mutex_unlock(&sampler.lock);
        meter->reading.present = 0;
        bool done = meter->source->read(meter->state, elapsed_ns, &meter->reading);
        pthread_mutex_lock(&sampler.lock);
        if (!done)
            return;
        end_interval_locked(meter, now_ns);
    }
}

static bool open_slowly(struct meter *meter)
{
    if (!meter->source->open(meter->state, &meter->identity, &meter->reading))
        return false;
    /* Sampling must stop before the exit handlers of a library that was loaded only now. */
    static atomic_uint registrations;
    if (registrations++ < 64)
        atexit(gs_sampler_stop);
    pthread_mutex_lock(&sampler.lock);
    end_interval_locked(meter, gs_now_ns());
    pthread_mutex_unlock(&sampler.lock);
    return true;
}

static void release_source(struct meter *meter)
{
    if (meter->source->close)
        meter->source->close(meter->state);
    free(meter->state);
}

static void *run_meter(void *argument)
{
    struct meter *meter = argument;
    /* In an empty table of its own, a descriptor takes no number from the program, which cannot close it. */
    if (meter->source->opens_files)
        close_range(0, ~0u, CLOSE_RANGE_UNSHARE);
    bool is_open = !meter->source->is_slow || open_slowly(meter);
    pthread_mutex_lock(&sampler.lock);
    if (is_open)
        sample_locked(meter);
    meter->closing = true;
    pass_remark_locked(meter);
    pthread_mutex_unlock(&sampler.lock);
    release_source(meter);
    pthread_mutex_lock(&sampler.lock);
    meter->ended = true;
    pthread_cond_broadcast(&sampler.changed);
    pthread_mutex_unlock(&sampler.lock);
    return NULL;
}

static bool start_thread(struct meter *meter)
{
    int error = gs_thread_start(&meter->thread, run_meter, meter);
    meter->has_thread = !error;
    return !error || gs_reading_remark(&meter->reading, "cannot start a thread: %s", strerror(error));
}

/* One that fails stays until a drain has said why. Null when out of memory. */
static struct meter *start_meter_locked(const struct gs_sampler_source *source,
                                        const struct gs_identity *identity)
{
    struct meter *meter = malloc(sizeof *meter);
    void *state = meter ? calloc(1, source->state_size) : NULL;
    if (!state) {
        free(meter);
        return NULL;
    }
    *meter = (struct meter){.source = source, .identity = *identity, .read_ns = gs_now_ns(), .state = state};
    DL_APPEND(sampler.meters, meter);
    sampler.active = true;
    if (!(source->is_slow || source->open(state, identity, &meter->reading)) || !start_thread(meter)) {
        release_source(meter);
        pass_remark_locked(meter);
        meter->closing = meter->ended = true;
    }
    return meter;
}

static bool join_locked(const struct gs_sampler_source *source, struct gs_device *device,
                        const struct gs_identity *identity)
{
    struct meter *meter = sampler.meters;
    while (meter &&
           (meter->source != source || meter->closing || !gs_identity_same(&meter->identity, identity)))
        meter = meter->next;
    if (!meter)
        meter = start_meter_locked(source, identity);
    /* The meter's, since two APIs may know different things about one device. */
    if (meter && !device->hardware)
        device->hardware = gs_identity_name(&meter->identity);
    struct member member = {.device = device->device, .left_ns = NEVER, .work_rank = NEVER};
    return meter && gs_buffer_append(&meter->members, &member, sizeof member);
}

void gs_sampler_attach(struct gs_device *device, const struct gs_identity *identity)
{
    int saved_errno = errno;
    pthread_mutex_lock(&sampler.lock);
    for (const struct gs_sampler_source *const *source = gs_sampler_sources; *source && !sampler.stopped;
         source++) {
        if ((*source)->suits(identity) && !join_locked(*source, device, identity))
            GS_SAY_ONCE("out of memory; not sampling a device");
    }
    pthread_mutex_unlock(&sampler.lock);
    errno = saved_errno;
}

static struct member *member_of(const struct meter *meter, uint64_t device)
{
    GS_EACH (member, &meter->members, struct member) {
        if (member->device == device)
            return member;
    }
    return NULL;
}

static bool owes_quick_reading_locked(void)
{
    struct meter *meter = sampler.meters;
    while (meter && (meter->source->is_slow || meter->closing || meter->wanted_ns <= meter->read_ns))
        meter = meter->next;
    return meter != NULL;
}

/* A quick source's counters may go with the device, so its last reading is waited for. */
void gs_sampler_detach(uint64_t device)
{
    if (!sampler.active)
        return;
    pthread_mutex_lock(&sampler.lock);
    uint64_t now_ns = gs_now_ns();
    struct meter *meter;
    DL_FOREACH (sampler.meters, meter) {
        struct member *member = member_of(meter, device);
        if (member)
            meter->wanted_ns = member->left_ns = now_ns;
    }
    pthread_cond_broadcast(&sampler.changed);
    while (owes_quick_reading_locked() && wait_locked(now_ns + DETACH_WAIT_NS))
        continue;
    pthread_mutex_unlock(&sampler.lock);
}

void gs_sampler_note_work(uint64_t device)
{
    if (!sampler.active)
        return;
    pthread_mutex_lock(&sampler.lock);
    struct meter *meter;
    DL_FOREACH (sampler.meters, meter) {
        struct member *member = member_of(meter, device);
        if (member && member->work_rank == NEVER)
            member->work_rank = sampler.work_ranks++;
    }
    pthread_mutex_unlock(&sampler.lock);
}

/* Drops the members that no sample can be for any more. Returns the one that the oldest is for, or null. */
static struct member *owner_locked(struct meter *meter)
{
    uint64_t start_ns = meter->backlog.first ? meter->backlog.first->start_ns : meter->read_ns;
    struct member *kept = GS_ITEMS(&meter->members, struct member), *owner = NULL;
    size_t count = 0;
    GS_EACH (member, &meter->members, struct member) {
        if (member->left_ns <= start_ns || (member->left_ns != NEVER && member->work_rank == NEVER))
            continue;
        kept[count] = *member;
        if (member->work_rank < (owner ? owner->work_rank : NEVER))
            owner = &kept[count];
        count++;
    }
    meter->members.length = count * sizeof *kept;
    return owner;
}

static struct gs_text view(const char *string)
{
    return gs_text_view(string, strlen(string));
}

static void announce(struct gs_sink *sink, const struct meter *meter, uint64_t device, unsigned position)
{
    const struct gs_sampled_counter *counter = &meter->reading.counters[position];
    struct gs_text name = view(counter->name), unit = view(counter->quantity->unit);
    struct gs_text scope = view(meter->source->scope), description = view(counter->quantity->description);
    sink->write(
        sink, GS_COUNTER,
        &(struct gs_counter_record){
            .device = device, .name = &name, .unit = &unit, .scope = &scope, .description = &description});
}

static void write_sample(struct gs_sink *sink, const struct meter *meter, const struct gs_waiting *interval,
                         struct member owner)
{
    gs_counter_values_clear(&sampler.builder);
    for (unsigned i = 0; i < GS_READING_LIMIT; i++) {
        if (!(interval->present >> i & 1))
            continue;
        if (!(owner.announced >> i & 1))
            announce(sink, meter, owner.device, i);
        struct gs_text name = view(meter->reading.counters[i].name);
        gs_counter_values_add(&sampler.builder, &name, interval->values[i]);
    }
    struct gs_sample sample = {interval->start_ns, interval->end_ns, owner.device,
                               .source = &meter->source->name};
    GS_COUNTER_VALUES_ATTACH(&sampler.builder, &sample);
    sink->write(sink, GS_SAMPLE, &sample);
}

static void say_remark_locked(struct meter *meter)
{
    char remark[sizeof meter->remark];
    memcpy(remark, meter->remark, sizeof remark);
    *meter->remark = '\0';
    uint64_t hash = gs_hash(remark, strlen(remark));
    GS_EACH (said, &sampler.said, uint64_t) {
        if (*said == hash)
            return;
    }
    gs_buffer_append(&sampler.said, &hash, sizeof hash);
    pthread_mutex_unlock(&sampler.lock);
    gs_say("sampling: %s", remark);
    pthread_mutex_lock(&sampler.lock);
}

/* Takes only what waited at the start, so a slow sink cannot keep the caller here. */
static void drain_meter_locked(struct meter *meter, struct gs_sink *sink)
{
    struct member *owner;
    for (size_t left = meter->backlog.count; (owner = owner_locked(meter)) && left; left--) {
        struct gs_waiting *interval = gs_backlog_take(&meter->backlog);
        struct member before = *owner;
        owner->announced |= interval->present;
        pthread_mutex_unlock(&sampler.lock);
        write_sample(sink, meter, interval, before);
        free(interval);
        pthread_mutex_lock(&sampler.lock);
    }
    if (*meter->remark)
        say_remark_locked(meter);
}

/* The worker must outlive the thread: a process's last thread runs its exit, which needs its descriptors. */
static void free_meter(struct meter *meter)
{
    if (meter->has_thread)
        pthread_join(meter->thread, NULL);
    while (meter->backlog.count)
        free(gs_backlog_take(&meter->backlog));
    gs_buffer_free(&meter->members);
    free(meter);
}

void gs_sampler_drain(struct gs_sink *sink)
{
    if (!sampler.active)
        return;
    pthread_mutex_lock(&sampler.lock);
    for (struct meter *meter = sampler.meters, *next; meter; meter = next) {
        bool ended = meter->ended;
        drain_meter_locked(meter, sink);
        next = meter->next;
        if (ended && !(meter->backlog.count && meter->members.length)) {
            DL_DELETE(sampler.meters, meter);
            free_meter(meter);
        }
    }
    sampler.active = sampler.meters != NULL;
    pthread_mutex_unlock(&sampler.lock);
}

bool gs_sampler_is_active(void)
{
    return sampler.active;
}

static bool has_threads_locked(void)
{
    struct meter *meter = sampler.meters;
    while (meter && meter->ended)
        meter = meter->next;
    return meter != NULL;
}

void gs_sampler_stop(void)
{
    pthread_mutex_lock(&sampler.lock);
    if (!sampler.stopped) {
        sampler.stopped = true;
        uint64_t now_ns = gs_now_ns();
        struct meter *meter;
        DL_FOREACH (sampler.meters, meter)
            meter->wanted_ns = now_ns;
        pthread_cond_broadcast(&sampler.changed);
        while (has_threads_locked() && wait_locked(now_ns + EXIT_WAIT_NS))
            continue;
    }
    pthread_mutex_unlock(&sampler.lock);
}

void gs_sampler_forget(void)
{
    /* Kept reachable for the sake of leak checkers. */
    __attribute__((used, unused)) static __typeof__(sampler) inherited;
    if (sampler.work_ranks || sampler.meters || sampler.said.length)
        memcpy(&inherited, &sampler, sizeof sampler);
    memset(&sampler, 0, sizeof sampler);
    pthread_mutex_init(&sampler.lock, NULL);
    pthread_cond_init(&sampler.changed, NULL);
}
