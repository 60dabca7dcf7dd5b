#include "solvers/nonsmooth/tangent_prox.h"

#include "linalg/vector.h"

#include <math.h>

static void clamp(const ro_tangent_prox *p, size_t size, const double *normal, double *out)
{
#pragma omp simd
    for (size_t j = 0; j < size; j++) {
        const double middle = p->centre[j] + normal[j];
        const double low = middle - p->width[j], high = middle + p->width[j];
        const double raised = p->target[j] > low ? p->target[j] : low;
        out[j] = raised < high ? raised : high;
    }
}

/* Nesterov's method on the dual, whose gradient is the normal part of u and has a Lipschitz
 * constant of 1. It restarts when it goes the wrong way (O'Donoghue and Candès, 2015). */
void ro_tangent_prox_solve(const ro_tangent_prox *p, const ro_point *x, double *normal, double *u,
                           bool *unclamped, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const size_t size = ro_tangent_size(x->manifold);
    double *excess = ro_scratch(w, size), *last = ro_scratch(w, size), *move = ro_scratch(w, size);
    ro_point_project(x, normal, excess, w);
    ro_vec_add(size, 1, normal, -1, excess, normal);
    ro_vec_copy(size, normal, last);
    for (int steps = 0, k = 0; steps < p->most_steps; steps++, k++) {
        clamp(p, size, normal, excess);
        ro_point_project(x, excess, u, w);
        ro_vec_add(size, 1, excess, -1, u, excess);
        const double norm = ro_vec_norm(size, u);
        if (ro_vec_norm(size, excess) <= fmax(fmin(p->share, norm / p->unit) * norm, p->rounding))
            break;
        ro_vec_add(size, 1, normal, -1, excess, normal);
        ro_vec_add(size, 1, normal, -1, last, move);
        ro_vec_copy(size, normal, last);
        k = ro_vec_dot(size, excess, move) > 0 ? 0 : k;
        ro_vec_add(size, 1, normal, k / (k + 3.0), move, normal);
    }
    for (size_t j = 0; unclamped && j < size; j++)
        unclamped[j] = fabs(p->target[j] - (p->centre[j] + normal[j])) <= p->width[j];
}
