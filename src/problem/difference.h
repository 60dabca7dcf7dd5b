/* Derivatives by central differences along the retraction. */
#ifndef RO_PROBLEM_DIFFERENCE_H
#define RO_PROBLEM_DIFFERENCE_H

#include "problem/problem.h"

/* `count` numbers that depend on a point. */
typedef struct {
    const ro_problem *problem;
    size_t terms; /* that one evaluation is charged for */
    size_t count;
    ro_status (*evaluate)(const void *context, const ro_point *x, double *out, ro_workspace *w);
    const void *context;
    bool is_cost; /* or else they are like residuals */
} ro_sampler;

/* The derivatives along the tangent vector u. */
ro_status ro_difference_along(const ro_sampler *f, const ro_point *x, const double *u, double *out,
                              ro_workspace *w);

/* A Euclidean gradient of one number, from two evaluations for each of its entries. */
ro_status ro_difference_gradient(const ro_sampler *f, const ro_point *x, double *egrad,
                                 ro_workspace *w);

#endif
