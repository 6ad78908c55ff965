/* Preloaded: says at exit how often the program's threads, inside gpustamp, took a mutex that another of them
 * had taken last. */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

#define MUTEXES 65521

static struct {
    pthread_mutex_t *_Atomic mutex;
    _Atomic pthread_t holder;
} seen[MUTEXES];
static atomic_ulong taken, handed_over;

__attribute__((destructor)) static void say_counts(void)
{
    fprintf(stderr, "locks: %lu taken, %lu handed over\n", (unsigned long)taken, (unsigned long)handed_over);
}

static void count(pthread_mutex_t *mutex)
{
    size_t at = (uintptr_t)mutex % MUTEXES;
    for (pthread_mutex_t *there = NULL;
         !atomic_compare_exchange_strong(&seen[at].mutex, &there, mutex) && there != mutex; there = NULL)
        at = (at + 1) % MUTEXES;
    pthread_t before = atomic_exchange(&seen[at].holder, pthread_self());
    taken++;
    handed_over += before && !pthread_equal(before, pthread_self());
}

__attribute__((visibility("default"))) int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    static int (*_Atomic next)(pthread_mutex_t *);
    if (!next)
        next = (int (*)(pthread_mutex_t *))(uintptr_t)dlsym(RTLD_NEXT, "pthread_mutex_lock");
    struct dl_find_object caller;
    char thread[16] = "";
    if (_dl_find_object(__builtin_return_address(0), &caller) == 0 &&
        strstr(caller.dlfo_link_map->l_name, "libgpustamp") && prctl(PR_GET_NAME, thread) == 0 &&
        strcmp(thread, "gpustamp") != 0)
        count(mutex);
    return next(mutex);
}
