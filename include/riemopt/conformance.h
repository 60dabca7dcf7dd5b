/* The conformance suite: the laws that the operations of a manifold must obey, tried at random
 * points. Every built-in manifold passes it; run it on a vtable of your own. */
#ifndef RIEMOPT_CONFORMANCE_H
#define RIEMOPT_CONFORMANCE_H

#include <riemopt/geometry.h>
#include <riemopt/options.h>

RO_BEGIN_API

enum { RO_MOST_LAWS = 48 };

typedef struct {
    const char *operation; /* the field of ro_manifold_ops or ro_manifold_sizes that is tested */
    const char *statement;
    double error; /* the worst, relative; infinite if an operation failed */
    double tolerance;
} ro_law;

/* The laws that were tried. Those of an operation that the manifold lacks are left out, and so are
 * those that compare points, tangent vectors and gradients as arrays, if their sizes differ. */
typedef struct {
    size_t count;
    ro_law laws[RO_MOST_LAWS];
} ro_conformance;

/* RO_OK if every law holds. Otherwise RO_BAD_ARGUMENT, and the message names the first that does
 * not; later laws rest on earlier ones. `report` may be NULL. */
ro_status ro_check_manifold(const ro_manifold *m, const char *options, ro_conformance *report);

/* seed, trials and step. */
const ro_option *ro_conformance_options(void);

RO_END_API

#endif
