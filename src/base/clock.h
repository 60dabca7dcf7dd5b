#ifndef RO_BASE_CLOCK_H
#define RO_BASE_CLOCK_H

/* Monotonic seconds. */
double ro_clock(void);

#endif
