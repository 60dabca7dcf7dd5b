/* A progress bar with the time left, on standard error. It shows only on a terminal, and only
 * once a task has taken a moment. There is one at a time; any thread may update it. */
#ifndef DEMOS_CLI_PROGRESS_H
#define DEMOS_CLI_PROGRESS_H

/* Starts a task. The label is copied. */
void progress_begin(const char *label);

/* `fraction` runs from 0 to 1. The text, such as "loss 0.31", follows the bar. Cheap to call. */
void progress_update(double fraction, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Takes the bar off the screen: at the end of a task, or before printing. */
void progress_erase(void);

/* Seconds on a clock that never jumps. */
double clock_seconds(void);

#endif
