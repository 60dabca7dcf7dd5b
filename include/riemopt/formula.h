/* A cost written as a formula, whose gradient and Hessian products are found for you.
 *
 *     ro_formula_create(&f, "-trace(X.T @ A @ X)");
 *     ro_formula_set_unknown(f, "X", stiefel);
 *     ro_formula_set_array(f, "A", 2, (size_t[]){n, n}, a);
 *     ro_formula_problem_create(&p, f, NULL);
 *
 * The language is a subset of NumPy's, which docs/formulas.md lists. Arrays are row-major, and a
 * number has 0 axes. The text, names and shapes are copied. Values, indices and manifolds are
 * borrowed, and stay unchanged while a problem uses them. A problem outlives its formula.
 *
 * A mistake in the text, a name or a shape is RO_BAD_ARGUMENT, and the message gives its place. */
#ifndef RIEMOPT_FORMULA_H
#define RIEMOPT_FORMULA_H

#include <riemopt/blocks.h>
#include <riemopt/cluster.h>
#include <riemopt/options.h>

RO_BEGIN_API

typedef struct ro_formula ro_formula;

/* Of a text: its bytes, and the operators, calls and brackets within one another. */
enum { RO_FORMULA_MOST_LENGTH = 16384, RO_FORMULA_MOST_DEPTH = 64 };

/* Checks the syntax. Names and shapes are checked when a problem is made. */
ro_status ro_formula_create(ro_formula **f, const char *text);
void ro_formula_destroy(ro_formula *f);

/* Each of these gives a name its meaning, in place of any that it had. */

/* The unknown has the shape of the manifold's array. The point of a problem is the arrays of its
 * unknowns, in the order in which they were first set, and ro_problem_manifold is their product. */
ro_status ro_formula_set_unknown(ro_formula *f, const char *name, const ro_manifold *m);

/* Up to 6 axes, and finite values. A complex entry is two doubles. */
ro_status ro_formula_set_array(ro_formula *f, const char *name, size_t axes, const size_t *shape,
                               const double *values);
ro_status ro_formula_set_complex_array(ro_formula *f, const char *name, size_t axes,
                                       const size_t *shape, const double *values);

/* For X[name]. They count from 0. */
ro_status ro_formula_set_indices(ro_formula *f, const char *name, size_t count,
                                 const size_t *indices);

/* A real matrix in compressed rows: row i has values[k] in columns[k], for k from row_starts[i] to
 * before row_starts[i + 1]. Entries in one place add up. */
ro_status ro_formula_set_sparse(ro_formula *f, const char *name, size_t rows, size_t cols,
                                const size_t *row_starts, const size_t *columns,
                                const double *values);

/* Comparisons by ==, <= or >= of real arrays, such as "0 <= X <= 1", which may use the formula's
 * names and steps. Each entry is a constraint. ro_solver_multipliers lists the equalities and then
 * the inequalities, each in the order of the texts; a == b and a <= b stand for a - b, and a >= b
 * for b - a. */
ro_status ro_formula_add_constraint(ro_formula *f, const char *text);

/* Compiles the formula. The cost is its value, a real number. It is safe on any number of threads.
 * The options:
 *
 *   terms=A,b     the arrays whose first axis counts the terms, for the stochastic solvers. The
 *                 formula is then a sum or a mean over that axis, plus a part without them.
 *   value=cost|gain|residuals
 *                 a gain is maximized, as the cost -value. Residuals are an array r, real or
 *                 complex, or a tuple of them, and the cost is sum |r|^2 / 2. Those that suit
 *                 ro_formula_block_kind give a problem of blocks.
 *   max_entries   the most in any one result within the formula */
ro_status ro_formula_problem_create(ro_problem **p, const ro_formula *f, const char *options);
const ro_option *ro_formula_options(void);

/* The same where each rank has its own rows of the arrays that `terms` names, and all of the
 * others. A sum or a mean over the terms is over those of all ranks. It needs `terms`, and may
 * return the statuses of ro_cluster_agree. */
ro_status ro_sharded_formula_problem_create(ro_problem **p, const ro_cluster *c,
                                            const ro_formula *f, const char *options);

/* Sets *kind to residual blocks with exact Jacobians, for ro_blocks_problem_create on the product
 * of the unknowns. Add weights or a loss as you like. The formula is an array, or a tuple of them,
 * with a row for each block, as the indices have. Its unknowns are real powers, and appear only
 * through indices, as in "R[j] - R[i] @ M". If no problem takes the kind, call its `destroy`. */
ro_status ro_formula_block_kind(ro_block_kind *kind, const ro_formula *f);

RO_END_API

#endif
