/* The equations, formed. */
#include "problem/blocks/normal.h"

#include "linalg/vector.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Writes the pairs of moving factors that share a block, unless `ends` is NULL, and counts them. */
static size_t list_edges(const ro_blocks *blocks, int *ends)
{
    size_t count = 0;
    for (size_t i = 0; i < blocks->kind_count; i++) {
        const ro_block_kind *k = &blocks->kinds[i].given;
        for (size_t first = 0; first < k->count * k->arity; first += k->arity)
            for (size_t s = 1; s < k->arity; s++)
                for (size_t t = 0; t < s; t++) {
                    const int a = blocks->factors.list[k->factors[first + s]].node;
                    const int b = blocks->factors.list[k->factors[first + t]].node;
                    if (a < 0 || b < 0 || a == b)
                        continue;
                    if (ends) {
                        ends[2 * count] = a;
                        ends[2 * count + 1] = b;
                    }
                    count++;
                }
    }
    return count;
}

static ro_status init_system(ro_system *system, const ro_blocks *blocks)
{
    const size_t edges = list_edges(blocks, NULL);
    int *sizes = calloc(blocks->nodes + 2 * edges + 1, sizeof *sizes);
    if (!sizes)
        return ro_no_memory();
    int *ends = sizes + blocks->nodes;
    list_edges(blocks, ends);
    for (size_t i = 0; i < blocks->factors.count; i++) {
        const ro_block_factor *f = &blocks->factors.list[i];
        if (f->node >= 0)
            sizes[f->node] = (int)ro_factor_sizes(f)->dimension;
    }
    const ro_status status = ro_system_init(system, &(ro_graph){blocks->nodes, edges, sizes, ends});
    free(sizes);
    return status;
}

static void destroy(void *state)
{
    ro_block_normal *n = state;
    if (!n)
        return;
    ro_system_free(&n->system);
    ro_curvature_free(&n->curvature);
    ro_secant_free(&n->secant);
    free(n->sorted_terms);
    free(n->bent);
    free(n->bases);
    free(n->gradient);
    free(n->solution);
    free(n->local_costs);
    free(n->damped_scale);
    free(n);
}

ro_status ro_block_normal_poll(void *normal)
{
    const ro_solve_context *context = ((const ro_block_normal *)normal)->problem->solve;
    return context ? context->poll(context->solver) : RO_OK;
}

static ro_status create(void **state, const ro_problem *p)
{
    ro_block_normal *n = *state = calloc(1, sizeof *n);
    if (!n)
        return ro_no_memory();
    n->problem = p;
    n->blocks = p->data;
    RO_TRY(init_system(&n->system, n->blocks));
    n->system.poll = ro_block_normal_poll;
    n->system.owner = n;
    RO_TRY(ro_curvature_init(&n->curvature, n->blocks));
    RO_TRY(ro_secant_init(&n->secant, n->system.H.order));
    n->offset = n->caution = 1;
    n->bases = ro_doubles(n->blocks->factors.bases_size);
    n->gradient = ro_doubles(n->system.H.order + 1);
    n->solution = ro_doubles(n->system.H.order + 1);
    n->local_costs = ro_doubles(n->blocks->nodes + 1);
    n->damped_scale = calloc(n->system.H.order + 1, sizeof *n->damped_scale);
    n->bent = calloc(n->system.H.order + 1, sizeof *n->bent);
    return n->bent && n->damped_scale && n->bases && n->gradient && n->solution && n->local_costs
               ? RO_OK
               : ro_no_memory();
}

/* A constant `rows` unrolls the inner loop. */
static inline void add_columns(size_t rows, size_t columns, const double *restrict from,
                               size_t from_stride, double *restrict to, size_t to_stride)
{
    for (size_t c = 0; c < columns; c++, from += from_stride, to += to_stride)
#pragma GCC unroll 6
        for (size_t r = 0; r < rows; r++)
            to[r] += from[r];
}

static void add_block(ro_block_normal *n, const ro_kind *kind, const int *places,
                      const double *products)
{
    const ro_block_matrix *H = &n->system.H;
    const size_t width = kind->dimension + 1;
    for (size_t t = 0; t < kind->given.arity; t++) {
        if (places[t] < 0)
            continue;
        const size_t j = (size_t)places[t], columns = kind->slots[t].dimension;
        const double *first = products + kind->slots[t].coordinate * width;
        n->local_costs[j] += products[kind->dimension * width];
        for (size_t c = 0; c < columns; c++)
            n->gradient[H->start[j] + c] += first[c * width + kind->dimension];
        for (size_t s = 0; s < kind->given.arity; s++) {
            double *to = places[s] < places[t] ? NULL : ro_block_at(H, (size_t)places[s], j);
            const double *from = first + kind->slots[s].coordinate;
            const size_t rows = kind->slots[s].dimension, height = (size_t)H->height[j];
            if (to && rows == 3)
                add_columns(3, columns, from, width, to, height);
            else if (to && rows == 6)
                add_columns(6, columns, from, width, to, height);
            else if (to)
                add_columns(rows, columns, from, width, to, height);
        }
    }
}

static ro_status add_batch(void *state, const ro_kind_batch *b, const double *products)
{
    ro_block_normal *n = state;
    int places[RO_MOST_ARITY];
    for (size_t k = 0; k < b->count; k++) {
        for (size_t s = 0; s < b->kind->given.arity; s++) {
            const int node = ro_batch_factor(b, k, s)->node;
            places[s] = node < 0 ? -1 : n->system.place[node];
        }
        add_block(n, b->kind, places, products);
        if (b->euclidean)
            ro_curvature_add_gradient(&n->curvature, b, k,
                                      products + b->kind->dimension * (b->kind->dimension + 1) + 1);
        products += ro_products_size(b->kind, RO_NORMALS);
    }
    return RO_OK;
}

/* Turns a leaf's part of diag H into D. The coordinates of a curved leaf share a unit, and so an
 * entry. Gives the cost of moving each coordinate by its rounding. */
static double scale_leaf(const ro_factor_leaf *leaf, const double *values, double *diagonal)
{
    double mean = 0, rounding = 0;
    for (size_t k = 0; !leaf->flat && k < leaf->dimension; k++)
        mean += diagonal[k];
    for (size_t k = 0; k < leaf->dimension; k++) {
        const double own = leaf->flat ? diagonal[k] : mean / (double)leaf->dimension;
        const double error = DBL_EPSILON * (leaf->flat ? values[k] : 1);
        rounding += diagonal[k] * error * error / 2;
        diagonal[k] = own > RO_LEAST_SCALE ? own : RO_LEAST_SCALE;
    }
    return rounding;
}

static double scale_system(ro_block_normal *n, const ro_point *x)
{
    double *diagonal = n->system.scale, rounding = 0;
    ro_block_matrix_get_diagonal(&n->system.H, diagonal);
    for (size_t i = 0; i < n->blocks->factors.count; i++) {
        const ro_block_factor *f = &n->blocks->factors.list[i];
        for (size_t l = 0; f->node >= 0 && l < f->type->leaf_count; l++) {
            const ro_factor_leaf *leaf = &f->type->leaves[l];
            const size_t row = ro_factor_row(n, f) + leaf->coordinate;
            rounding += scale_leaf(leaf, ro_leaf_point(f, leaf, x).values, diagonal + row);
        }
    }
    return rounding;
}

void ro_block_normal_expand(const ro_block_normal *n, const double *coordinates, double *u)
{
    ro_vec_zero(ro_tangent_size(n->blocks->manifold), u);
    for (size_t i = 0; i < n->blocks->factors.count; i++) {
        const ro_block_factor *f = &n->blocks->factors.list[i];
        if (f->node >= 0)
            ro_factor_add_tangent(f, n->bases, coordinates + ro_factor_row(n, f), u);
    }
}

static ro_status linearize(void *state, ro_iterate *at, ro_workspace *w)
{
    ro_block_normal *n = state;
    ro_vec_zero(n->system.H.entries, n->system.H.values);
    ro_vec_zero(n->system.H.order, n->gradient);
    ro_vec_zero(n->blocks->nodes, n->local_costs);
    ro_system_changed(&n->system);
    n->system.indefinite = false;
    RO_TRY(ro_curvature_begin(&n->curvature, n->blocks, at->point, w));
    const ro_batch all = {.count = n->blocks->terms, .point = at->point, .workspace = w};
    RO_TRY(ro_blocks_run(
        n->blocks, &all,
        &(ro_block_pass){RO_NORMALS, n->bases, add_batch, n, .euclidean = n->curvature.affine},
        &at->cost));
    if (n->least_rounding == 0) /* an answer of all zeros has no rounding errors of its own */
        n->least_rounding = DBL_EPSILON * DBL_EPSILON * DBL_EPSILON * at->cost;
    n->rounding = scale_system(n, at->point) + n->least_rounding;
    if (!isfinite(at->cost + n->rounding))
        return ro_fail(RO_UNDEFINED, "the cost or its curvature overflows");
    if (at->grad) {
        ro_block_normal_expand(n, n->gradient, at->grad);
        ro_leaves_weigh_vector(n->blocks->manifold, -1, at->grad);
    }
    return RO_OK;
}

const ro_normal_equations ro_block_equations = {create,
                                                destroy,
                                                linearize,
                                                ro_block_normal_step,
                                                ro_block_normal_correct,
                                                ro_block_normal_relax,
                                                ro_block_normal_perturb};
