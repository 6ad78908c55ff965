/* fake-work NAME COUNT [hold]: a profiled program that needs no driver.
 *
 * With "hold" it prints "ready" 100 ms after its work, then the number of each SIGINT and SIGTERM
 * that it gets. It exits with status 5 after SIGTERM. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/fake_source.h"

static int hold(struct fake_source *fake)
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGINT);
    sigaddset(&awaited, SIGTERM);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    setlinebuf(stdout);
    fake_source_settle(fake);
    puts("ready");
    for (int signal_number = 0; signal_number != SIGTERM && sigwait(&awaited, &signal_number) == 0;)
        printf("%d\n", signal_number);
    return 5;
}

int main(int argc, char **argv)
{
    static struct fake_source fake;
    if (argc < 3)
        return 2;
    fake_source_start(&fake, argv[1]);
    fake_source_run(&fake, strtoull(argv[2], NULL, 10));
    return argc > 3 ? hold(&fake) : 0;
}
