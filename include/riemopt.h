/* riemopt: optimization on Riemannian manifolds.
 *
 * Points and tangent vectors are contiguous row-major arrays of double. The caller owns every
 * array. An object made by ro_*_create is freed by the matching ro_*_destroy, which accepts NULL,
 * and must outlive the objects that were made from it.
 *
 * Three headers are left out here: <riemopt/vtable.h> for authors of manifolds, and <riemopt/gsl.h>
 * and <riemopt/mpi.h>, which need those libraries' own. */
#ifndef RIEMOPT_H
#define RIEMOPT_H

#include <riemopt/blocks.h>
#include <riemopt/check.h>
#include <riemopt/cluster.h>
#include <riemopt/constraints.h>
#include <riemopt/covariance.h>
#include <riemopt/formula.h>
#include <riemopt/geometry.h>
#include <riemopt/group.h>
#include <riemopt/manifolds.h>
#include <riemopt/mean.h>
#include <riemopt/method.h>
#include <riemopt/options.h>
#include <riemopt/pca.h>
#include <riemopt/point.h>
#include <riemopt/problem.h>
#include <riemopt/solver.h>
#include <riemopt/spd.h>
#include <riemopt/status.h>
#include <riemopt/stepper.h>
#include <riemopt/version.h>

#endif
