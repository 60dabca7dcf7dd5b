#include "cli/progress.h"

#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, LINE_SIZE = 256, USUAL_COLUMNS = 80 };
static const double FIRST_DELAY = 0.3, REDRAW_DELAY = 0.1;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    char label[64];
    double began, next_draw;
    bool on_terminal, visible;
} bar;

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void progress_begin(const char *label)
{
    pthread_mutex_lock(&lock);
    snprintf(bar.label, sizeof bar.label, "%s", label);
    bar.began = clock_seconds();
    bar.next_draw = bar.began + FIRST_DELAY;
    bar.on_terminal = isatty(STDERR_FILENO);
    pthread_mutex_unlock(&lock);
}

static int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
                                                                       : USUAL_COLUMNS;
}

static void draw(double fraction, double elapsed, const char *text)
{
    char left[48] = "", line[2 * LINE_SIZE];
    if (fraction >= 1e-4) {
        const long seconds = lround(elapsed * (1 - fraction) / fraction);
        snprintf(left, sizeof left, "%ld:%02ld left  ", seconds / 60, seconds % 60);
    }
    snprintf(line, sizeof line, "%s [%-*.*s] %3.0f%%  %s%s", bar.label, BAR_WIDTH,
             (int)(fraction * BAR_WIDTH), "####################", 100 * fraction, left, text);
    fprintf(stderr, "\r%.*s\033[K", terminal_columns() - 1, line);
    bar.visible = true;
}

void progress_update(double fraction, const char *format, ...)
{
    if (!bar.on_terminal)
        return;
    pthread_mutex_lock(&lock);
    const double now = clock_seconds();
    if (now >= bar.next_draw) {
        char text[LINE_SIZE];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
        draw(fmin(fmax(fraction, 0), 1), now - bar.began, text);
        bar.next_draw = now + REDRAW_DELAY;
    }
    pthread_mutex_unlock(&lock);
}

void progress_erase(void)
{
    pthread_mutex_lock(&lock);
    if (bar.visible)
        fputs("\r\033[K", stderr);
    bar.visible = false;
    pthread_mutex_unlock(&lock);
}
