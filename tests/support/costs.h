/* Problems with known minima, written as a user would write them. */
#ifndef TESTS_SUPPORT_COSTS_H
#define TESTS_SUPPORT_COSTS_H

#include "support/checks.h"

typedef struct {
    ro_manifold *manifold;
    ro_problem *problem;
    double *x; /* the start */
    double scale;
    double least; /* the least cost, at scale 1 */
    size_t n, p;
    const double *data;
    double (*value)(double x), (*slope)(double x);
} fixture;

/* scale x^T diag(1, ..., 6) x on the sphere. */
fixture *rayleigh(double scale);

/* The same on St(n, p), with column j weighted by j + 1, and with its Hessian. */
fixture *brockett(size_t n, size_t p, double scale);

/* The reconstruction error of `terms` samples on the Grassmannian. */
fixture *small_pca(size_t terms, size_t n, size_t p, double scale);

int pca_cost(const ro_batch *b, double *cost, double *grad, void *data);

/* 1 + sum k_i (x_i - 1)^2 / 2 on R^n, with the k_i in `data` rising from 1 to `condition`. */
fixture *bowl_of(size_t n, double condition);

/* tr(A X) - log det X on SPD matrices of order 2, which is least at A^-1. */
fixture *log_determinant(double scale);

/* A function of one real number. */
fixture *on_a_line(double (*value)(double), double (*slope)(double), double start);

/* The cost at f->x over the least one, minus 1. */
double gap(const fixture *f);

void release(fixture *f);

#endif
