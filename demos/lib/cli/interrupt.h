/* Ctrl-C as a request to stop and save. */
#ifndef DEMOS_CLI_INTERRUPT_H
#define DEMOS_CLI_INTERRUPT_H

#include <stdbool.h>

/* From now on SIGINT and SIGTERM only set a flag. Another, a second or more later, ends the
 * program. Call it once there is something to save. */
void catch_interrupts(void);

bool interrupted(void);

#endif
