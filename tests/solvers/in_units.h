/* Convex costs on R^n with a planted minimizer, in unknowns z_j = x_j / unit_j - origin_j. */
#ifndef TESTS_SOLVERS_IN_UNITS_H
#define TESTS_SOLVERS_IN_UNITS_H

#include "support/checks.h"

enum { UNKNOWNS = 4, ROWS = 12 };

typedef struct {
    double unit[UNKNOWNS], origin[UNKNOWNS];
    double answer[UNKNOWNS], x[UNKNOWNS]; /* in the caller's units */
    double scale;                         /* of the cost */
    const double *rows;                   /* ROWS x UNKNOWNS, Gaussian */
    double tilt[UNKNOWNS];                /* the cost's gradient in z at the answer */
} in_units;

/* From 10^-decades to 10^decades. */
static inline double any_unit(double decades)
{
    return pow(10, decades * erf(*gaussians(1) / sqrt(2)));
}

static inline in_units draw_units(double decades, double origin)
{
    in_units u = {.scale = any_unit(6), .rows = gaussians((size_t)ROWS * UNKNOWNS)};
    for (size_t j = 0; j < UNKNOWNS; j++) {
        u.unit[j] = any_unit(decades);
        u.origin[j] = origin * *gaussians(1);
        u.answer[j] = u.unit[j] * (u.origin[j] + *gaussians(1));
        u.x[j] = u.unit[j] * (u.origin[j] + 2 * *gaussians(1));
    }
    return u;
}

/* z_j less its value at the answer. */
static inline double offset(const in_units *u, const double *x, size_t j)
{
    return (x[j] - u->answer[j]) / u->unit[j];
}

static inline double along_row(const in_units *u, const double *x, size_t i)
{
    double sum = 0;
    for (size_t j = 0; j < UNKNOWNS; j++)
        sum += u->rows[i * UNKNOWNS + j] * offset(u, x, j);
    return sum;
}

/* grad += weight times the gradient of along_row. `grad` may be NULL. */
static inline void add_row(const in_units *u, size_t i, double weight, double *grad)
{
    for (size_t j = 0; grad && j < UNKNOWNS; j++)
        grad[j] += weight * u->rows[i * UNKNOWNS + j] / u->unit[j];
}

/* ROWS terms: sqrt(1 + r_i^2) + r_i^2 / 2 for the rows r_i, and the tilt. */
static inline int tilted_bowl(const ro_batch *b, double *cost, double *grad, void *data)
{
    const in_units *u = data;
    for (size_t k = 0; k < b->count; k++) {
        const size_t i = ro_batch_index(b, k);
        const double r = along_row(u, b->x, i);
        *cost += u->scale * (hypot(1, r) + r * r / 2);
        add_row(u, i, u->scale * (r / hypot(1, r) + r), grad);
        for (size_t j = 0; j < UNKNOWNS; j++) {
            *cost += u->scale * u->tilt[j] * offset(u, b->x, j);
            if (grad)
                grad[j] += u->scale * u->tilt[j] / u->unit[j];
        }
    }
    return 0;
}

static inline double worst_offset(const in_units *u)
{
    double worst = 0;
    for (size_t j = 0; j < UNKNOWNS; j++)
        worst = fmax(worst, fabs(offset(u, u->x, j)));
    return worst;
}

#endif
