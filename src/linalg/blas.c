#include "linalg/blas.h"

#include <cblas.h>
#include <pthread.h>
#include <riemopt/version.h>

enum { MOST_THREADS = 256 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t holders[MOST_THREADS]; /* of each limit */
static size_t all_holders;
static int own_setting;

static void apply_tightest(void)
{
    int threads = all_holders ? 1 : own_setting;
    while (threads < own_setting && threads < MOST_THREADS && !holders[threads])
        threads++;
    if (threads != openblas_get_num_threads())
        openblas_set_num_threads(threads);
}

size_t ro_blas_limit(size_t threads)
{
    if (threads == 0 || threads >= MOST_THREADS)
        return 0;
    pthread_mutex_lock(&lock);
    if (all_holders++ == 0)
        own_setting = openblas_get_num_threads();
    holders[threads]++;
    apply_tightest();
    pthread_mutex_unlock(&lock);
    return threads;
}

void ro_blas_lift(const size_t *threads)
{
    if (*threads == 0)
        return;
    pthread_mutex_lock(&lock);
    all_holders--;
    holders[*threads]--;
    apply_tightest();
    pthread_mutex_unlock(&lock);
}

size_t ro_blas_threads(void)
{
    return (size_t)openblas_get_num_threads();
}

const char *ro_blas_name(void)
{
    return openblas_get_corename();
}
