/* canary FAULT: commits a fault that a sanitizer must report. */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static char *volatile block;
static volatile int number = INT_MAX;

static void *overwrite(void *unused)
{
    number = 0;
    return unused;
}

/* On a thread of its own, so that no stack keeps the address. */
static void *leak(void *unused)
{
    for (int i = 0; i < 100; i++)
        block = strdup("lost");
    return unused;
}

int main(int argc, char **argv)
{
    const char *fault = argc > 1 ? argv[1] : "";
    if (strcmp(fault, "overrun") == 0) {
        block = malloc(strlen(fault));
        block[strlen(fault)] = '\0';
    } else if (strcmp(fault, "overflow") == 0) {
        number = number + argc;
    } else if (*fault) {
        pthread_t threads[2];
        for (int i = 0; i < 2; i++)
            pthread_create(&threads[i], NULL, strcmp(fault, "leak") == 0 ? leak : overwrite, NULL);
        for (int i = 0; i < 2; i++)
            pthread_join(threads[i], NULL);
    }
    return 0;
}
