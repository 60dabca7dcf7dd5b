/* Limited-memory BFGS updates of a matrix H whose systems the caller solves, by the two loops of
 * Nocedal (1980). Coordinates in the bases at one point are carried to the next as they are. */
#ifndef RO_PROBLEM_BLOCKS_SECANT_H
#define RO_PROBLEM_BLOCKS_SECANT_H

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>

enum { RO_MOST_SECANTS = 8 };

typedef struct {
    double *s, *y; /* a step, and the change of the gradient over it */
    double sy, alpha;
} ro_secant_pair;

typedef struct {
    size_t order, room, count;
    bool begun; /* whether pairs[count] has its s, and the old gradient */
    ro_secant_pair pairs[RO_MOST_SECANTS + 1]; /* from the oldest */
    double *memory;
} ro_secant;

/* Free it whatever the status. */
ro_status ro_secant_init(ro_secant *m, size_t order);
void ro_secant_free(ro_secant *m);

static inline void ro_secant_forget(ro_secant *m)
{
    m->count = 0;
    m->begun = false;
}

/* Given the gradient where the last step ended, gives the b for which to solve H x = b. */
const double *ro_secant_begin(ro_secant *m, const double *gradient);

/* Turns that x into the step, which is downhill. */
void ro_secant_finish(ro_secant *m, const double *gradient, double *x);

#endif
