/* A driver that never finishes loading. It first writes its pid to the file that HANGING_DRIVER_LOG names. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

__attribute__((constructor)) static void hang(void)
{
    const char *path = getenv("HANGING_DRIVER_LOG");
    FILE *log = path ? fopen(path, "we") : NULL;
    if (log) {
        fprintf(log, "%d\n", (int)getpid());
        fclose(log);
    }
    for (;;)
        pause();
}
