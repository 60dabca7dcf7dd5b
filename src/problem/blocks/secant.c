#include "problem/blocks/secant.h"

#include "linalg/vector.h"

#include <stdlib.h>

enum { MOST_DOUBLES = 1 << 23 }; /* beyond which a large problem keeps only one pair */

ro_status ro_secant_init(ro_secant *m, size_t order)
{
    const size_t room = ro_min(MOST_DOUBLES / (2 * order + 1) + 1, RO_MOST_SECANTS);
    *m = (ro_secant){order, room, .memory = ro_doubles(2 * (room + 1) * order + 1)};
    if (!m->memory)
        return ro_no_memory();
    for (size_t i = 0; i <= room; i++)
        m->pairs[i] =
            (ro_secant_pair){m->memory + 2 * i * order, .y = m->memory + (2 * i + 1) * order};
    return RO_OK;
}

void ro_secant_free(ro_secant *m)
{
    free(m->memory);
}

/* A pair without positive curvature is left out. */
static void complete_pair(ro_secant *m, const double *gradient)
{
    m->begun = false;
    ro_secant_pair *latest = &m->pairs[m->count];
    ro_vec_add(m->order, 1, gradient, -1, latest->y, latest->y);
    latest->sy = ro_vec_dot(m->order, latest->s, latest->y);
    m->count += latest->sy > 0;
    if (m->count > m->room) {
        const ro_secant_pair oldest = m->pairs[0];
        memmove(m->pairs, m->pairs + 1, m->room * sizeof oldest);
        m->pairs[--m->count] = oldest;
    }
}

const double *ro_secant_begin(ro_secant *m, const double *gradient)
{
    if (m->begun)
        complete_pair(m, gradient);
    double *b = m->pairs[m->count].y;
    ro_vec_scale(m->order, -1, gradient, b);
    for (size_t i = m->count; i-- > 0;) {
        ro_secant_pair *p = &m->pairs[i];
        p->alpha = ro_vec_dot(m->order, p->s, b) / p->sy;
        ro_vec_add(m->order, 1, b, -p->alpha, p->y, b);
    }
    return b;
}

void ro_secant_finish(ro_secant *m, const double *gradient, double *x)
{
    for (const ro_secant_pair *p = m->pairs; p < m->pairs + m->count; p++)
        ro_vec_add(m->order, 1, x, p->alpha - ro_vec_dot(m->order, p->y, x) / p->sy, p->s, x);
    ro_vec_copy(m->order, x, m->pairs[m->count].s);
    ro_vec_copy(m->order, gradient, m->pairs[m->count].y);
    m->begun = true;
}
