/* Which factorization solves the equations. Cholesky's is the faster, but J^T J as it is stored has
 * lost the eigenvalues below the rounding unit times D. A chain of a million poses bends with
 * 1e-19, so there the factor comes from the rows of J, which takes another pass. */
#include "problem/blocks/normal.h"

#include <math.h>
#include <stdlib.h>

/* Clear of the square of the error of a Jacobian: from a callback, and by differences. */
static const double exact_shift = 1e6 * DBL_EPSILON * DBL_EPSILON, differenced_shift = 1e-18;

typedef struct {
    ro_block_normal *normal;
    const ro_point *x;
    ro_workspace *w;
    ro_qr *qr;
} listing;

/* Of the block's factors, the first in the system; the number of nodes if none of them moves. */
static size_t first_place(const ro_block_normal *n, const ro_kind *kind, size_t index)
{
    size_t first = n->blocks->nodes;
    for (size_t s = 0; s < kind->given.arity; s++) {
        const size_t factor = kind->given.factors[index * kind->given.arity + s];
        const int node = n->blocks->factors.list[factor].node;
        first = node < 0 ? first : ro_min(first, (size_t)n->system.place[node]);
    }
    return first;
}

/* By their first places, with a counting sort. */
static ro_status sort_terms(ro_block_normal *n)
{
    const ro_blocks *blocks = n->blocks;
    const ro_kind *const end = blocks->kinds + blocks->kind_count;
    size_t *starts = calloc(blocks->nodes + 2, sizeof *starts);
    if (!starts || !(n->sorted_terms = calloc(blocks->terms, sizeof *n->sorted_terms))) {
        free(starts);
        return ro_no_memory();
    }
    for (const ro_kind *kind = blocks->kinds; kind < end; kind++)
        for (size_t i = 0; i < kind->given.count; i++)
            starts[first_place(n, kind, i) + 1]++;
    for (size_t j = 0; j < blocks->nodes; j++)
        starts[j + 1] += starts[j];
    for (const ro_kind *kind = blocks->kinds; kind < end; kind++)
        for (size_t i = 0; i < kind->given.count; i++)
            n->sorted_terms[starts[first_place(n, kind, i)]++] = kind->first_term + i;
    free(starts);
    return RO_OK;
}

static void add_row(const listing *l, const ro_kind_batch *b, size_t k, const double *entries)
{
    double *row = ro_qr_new_row(l->qr);
    for (size_t s = 0; s < b->kind->given.arity; s++) {
        const int node = ro_batch_factor(b, k, s)->node;
        if (node < 0)
            continue;
        double *to = row + ro_qr_column(l->qr, (size_t)l->normal->system.place[node]);
        for (size_t c = 0; c < b->kind->slots[s].dimension; c++)
            to[c] += entries[b->kind->slots[s].coordinate + c];
    }
}

static ro_status add_rows(void *data, const ro_kind_batch *b, const double *rows)
{
    const listing *l = data;
    const ro_kind *kind = b->kind;
    for (size_t k = 0; k < b->count; k++, rows += ro_products_size(kind, RO_ROWS)) {
        const size_t first = first_place(l->normal, kind, b->indices[k]);
        if (first == b->blocks->nodes)
            continue;
        RO_TRY(ro_qr_advance(l->qr, first));
        for (size_t i = 0; i < kind->given.residuals; i++)
            add_row(l, b, k, rows + i * kind->dimension);
    }
    return ro_block_normal_poll(l->normal);
}

static ro_status list_rows(void *data, ro_qr *qr)
{
    listing *l = data;
    ro_block_normal *n = l->normal;
    l->qr = qr;
    if (!n->sorted_terms)
        RO_TRY(sort_terms(n));
    RO_TRY(ro_problem_charge(n->problem, n->blocks->terms));
    const ro_batch all = {
        .count = n->blocks->terms, .indices = n->sorted_terms, .point = l->x, .workspace = l->w};
    return ro_blocks_run(n->blocks, &all, &(ro_block_pass){RO_ROWS, n->bases, add_rows, .sum = l},
                         &(double){0});
}

/* The errors of differences pull on a gauge as a real slope would. */
static bool is_unresolved(const ro_block_normal *n, double negligible)
{
    const ro_system *s = &n->system;
    return !s->indefinite && (s->blurred || (s->withheld > negligible && !n->blocks->differenced));
}

ro_status ro_block_normal_solve(ro_block_normal *n, const ro_point *x, const ro_block_request *r,
                                ro_workspace *w)
{
    if (!n->by_rows) {
        RO_TRY(ro_system_solve(&n->system, r->damping, r->accuracy, r->b, n->solution));
        if (!is_unresolved(n, r->negligible))
            return RO_OK;
        n->by_rows = true;
    }
    const ro_system_rows rows = {list_rows, &(listing){n, x, w, NULL},
                                 n->blocks->differenced ? differenced_shift : exact_shift};
    return ro_system_solve_by_rows(&n->system, &rows, r->damping, r->b, n->solution);
}
