/* Linked around a program, this runs it again and again, and fails one allocation each time: the
 * first whose chain of callers has not had its turn. Each run must end with status 0, or with 1 and
 * a word about memory, and leave no block behind. */
#include <execinfo.h>
#include <pthread.h>
#include <search.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALLERS = 8, MOST_TURNS = 4096, FEWEST_TURNS = 10, EXIT_LEAK = 9 };

static struct {
    size_t count;
    void *callers[MOST_TURNS][CALLERS];
} * turns; /* shared with the runs */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool armed;
static void *blocks; /* a search tree */

static bool is_new_turn(void)
{
    void **callers = memset(turns->callers[turns->count], 0, sizeof *turns->callers);
    backtrace(callers, CALLERS);
    for (size_t i = 0; i < turns->count; i++)
        if (memcmp(turns->callers[i], callers, sizeof *turns->callers) == 0)
            return false;
    turns->count++;
    return true;
}

static bool must_fail(void)
{
    pthread_mutex_lock(&lock);
    const bool fails = armed && is_new_turn();
    armed &= !fails;
    pthread_mutex_unlock(&lock);
    return fails;
}

static int by_address(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void *remember(void *block)
{
    pthread_mutex_lock(&lock);
    if (block)
        tsearch(block, &blocks, by_address);
    pthread_mutex_unlock(&lock);
    return block;
}

static void *forget(void *block)
{
    pthread_mutex_lock(&lock);
    tdelete(block, &blocks, by_address);
    pthread_mutex_unlock(&lock);
    return block;
}

#define WRAP(type, name, parameters)                                                               \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type wrap_##name parameters __asm__("__wrap_" #name);                                          \
    type wrap_##name parameters

#define FAILING(name, parameters, arguments)                                                       \
    WRAP(void *, name, parameters)                                                                 \
    {                                                                                              \
        return must_fail() ? NULL : remember(real_##name arguments);                               \
    }

FAILING(malloc, (size_t size), (size))
FAILING(calloc, (size_t count, size_t size), (count, size))
FAILING(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
FAILING(realloc, (void *block, size_t size), (forget(block), size))
FAILING(strdup, (const char *text), (text))
FAILING(strndup, (const char *text, size_t size), (text, size))

WRAP(void, free, (void *block))
{
    real_free(forget(block));
}

int real_main(int argc, char **argv) __asm__("__real_main");
int wrap_main(int argc, char **argv) __asm__("__wrap_main");

/* Returns the status of waitpid. */
static int run_once(int argc, char **argv, char messages[BUFSIZ])
{
    FILE *file = tmpfile();
    if (!file)
        return -1;
    const int log = fileno(file);
    const pid_t child = fork();
    if (child == 0) {
        dup2(log, STDERR_FILENO);
        armed = true;
        const int code = real_main(argc, argv);
        _exit(blocks ? EXIT_LEAK : code);
    }
    int outcome = -1;
    waitpid(child, &outcome, 0);
    const ssize_t size = pread(log, messages, BUFSIZ - 1, 0);
    messages[size > 0 ? size : 0] = '\0';
    fclose(file);
    return outcome;
}

int wrap_main(int argc, char **argv)
{
    turns = mmap(NULL, sizeof *turns, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (size_t turn = 0; turns != MAP_FAILED && turn < MOST_TURNS; turn++) {
        char messages[BUFSIZ];
        const int outcome = run_once(argc, argv, messages);
        const bool failed = turns->count > turn;
        const bool reported =
            WIFEXITED(outcome) && WEXITSTATUS(outcome) == 1 && strstr(messages, "memory");
        if (outcome != 0 && !(failed && reported)) {
            fprintf(stderr, "turn %zu ended with %#x:\n%s", turn, (unsigned)outcome, messages);
            backtrace_symbols_fd(turns->callers[turn], CALLERS, STDERR_FILENO);
            break;
        }
        if (!failed) {
            fprintf(stderr, "survived %zu failures\n", turn);
            return turn < FEWEST_TURNS;
        }
    }
    return EXIT_FAILURE;
}
