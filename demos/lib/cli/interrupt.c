#include "cli/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>

static atomic_long first_at; /* milliseconds; 0 before any signal */

/* A terminal and a launcher may both pass on one Ctrl-C, so a quick repeat counts as the same. */
static void on_signal(int number)
{
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    const long now = 1 + 1000 * clock.tv_sec + clock.tv_nsec / 1000000;
    long first = 0;
    if (!atomic_compare_exchange_strong(&first_at, &first, now) && now - first >= 1000) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void catch_interrupts(void)
{
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool interrupted(void)
{
    return atomic_load(&first_at) != 0;
}
