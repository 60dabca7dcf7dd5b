/* Every built-in manifold, with each choice of its options, for tests that apply to all. */
#ifndef RO_TESTS_CATALOGUE_H
#define RO_TESTS_CATALOGUE_H

#include "support/checks.h"

/* One of the two functions is set. */
typedef struct {
    ro_status (*of_order)(ro_manifold **m, size_t n, const char *options);
    ro_status (*of_shape)(ro_manifold **m, size_t n, size_t p, const char *options);
    const char *options;
    bool sizeless;
} catalogue_entry;

extern const catalogue_entry catalogue[];
extern const size_t catalogue_size;

ro_status catalogue_create(ro_manifold **m, const catalogue_entry *e, size_t n, size_t p,
                           const char *options);

/* Runs `test` on each manifold, made with the sizes n and p, or n alone. */
void for_each_manifold(size_t n, size_t p, void (*test)(const ro_manifold *m, const char *label));

/* Arrays that live until the test ends. */
double *point_on(const ro_manifold *m, uint64_t seed);
double *tangent_at(const ro_manifold *m, uint64_t seed, const double *x, double length);

/* Expects a relative_error of at most `tolerance`. */
void expect_near(size_t count, const double *got, const double *want, double tolerance,
                 const char *label);

#endif
