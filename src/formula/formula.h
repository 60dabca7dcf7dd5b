/* What a formula holds, and how its names enter a graph. */
#ifndef RO_FORMULA_FORMULA_H
#define RO_FORMULA_FORMULA_H

#include "formula/value.h"

#include <riemopt/formula.h>

typedef struct ro_binding {
    enum {
        RO_BOUND_UNKNOWN,
        RO_BOUND_REAL,
        RO_BOUND_COMPLEX,
        RO_BOUND_INDICES,
        RO_BOUND_SPARSE
    } kind;
    const ro_manifold *manifold;
    ro_extent shape;
    const double *values;
    const size_t *starts, *columns;
    const char *name; /* which follows the binding in its block */
    struct ro_binding *next;
} ro_binding;

typedef struct ro_constraint_text {
    ro_parsed parsed;
    struct ro_constraint_text *next;
} ro_constraint_text;

struct ro_formula {
    ro_parsed parsed;
    ro_binding *bindings;
    ro_constraint_text *constraints;
};

/* The arrays that count the terms. */
typedef struct {
    const char *names;     /* separated by commas; NULL for all that have `held` rows */
    ptrdiff_t held, total; /* by this process, and by all */
} ro_term_arrays;

/* The manifold of the one unknown, or a new *product of several, which is otherwise NULL. */
ro_status ro_formula_manifold(const ro_formula *f, const ro_manifold **m, ro_manifold **product);

/* A formula's result, or else the first in its tuple of them. The others are its siblings. */
static inline const ro_syntax *ro_first_result(const ro_syntax *last)
{
    return last->kind == RO_SYNTAX_TUPLE && last->first ? last->first : last;
}

/* ---- blocks.c */

/* As ro_formula_block_kind. The kind keeps *m, the manifold of the unknowns, alive. */
ro_status ro_formula_blocks(ro_block_kind *kind, const ro_manifold **m, const ro_formula *f,
                            double most_entries);

/* ---- bindings.c */

/* Sets `held`, after checking the names. */
ro_status ro_count_terms(const ro_formula *f, ro_term_arrays *terms);
bool ro_counts_terms(const ro_term_arrays *terms, const ro_binding *b);

/* Checks the data, and defines every name of the formula. */
void ro_scope_bind(ro_scope *s, const ro_formula *f, const ro_term_arrays *terms);

#endif
