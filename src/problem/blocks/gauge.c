/* A gauge that turns the residuals is not in the null space of J^T J, but in that of
 *
 *     J^T J + S,    S = the sum of r_i times the Hessian of r_i.
 *
 * Conjugate gradients on that matrix, preconditioned by J^T J, run into such a direction if there
 * is one. A product with S is a central difference of J^T r, with r held. */
#include "problem/blocks/normal.h"

#include "linalg/vector.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_ITERATIONS = 500 };

/* Of the solves with J^T J; and of the residual, once no null space can be hiding in it. */
static const double accuracy = 1e-8, least_residual = 1e-5;

/* |J u| / |r| for a difference, which is the angle by which a gauge turns; and that where J is
 * itself a difference. */
static const double spacing = 1e-4, coarse_spacing = 1e-3;

/* A direction is level if it keeps less than this share of its curvature in J^T J. Where factors
 * are fixed, a gauge is less likely than a long chain that swings about them. */
static const double level_if_free = 1e-3, level_if_fixed = 1e-6;

/* The share's error grows as the length of p in D over |J p|. Once that is 1 / soft it counts, and
 * differences for J add the second times it. */
static const double soft = 1e-4, coarse_error = 1e-6, most_level = 0.3;

typedef struct {
    ro_block_normal *normal;
    const ro_iterate *at;
    ro_workspace *w;
    ro_point near;
    double *u, *gradient, *change;                  /* tangent vectors */
    double *bases;                                  /* at `near` */
    double *residual, *direction, *image, *product; /* image = J^T J direction */
} search;

/* change += J^T r / (2 t), with J at the point t along the direction. */
static ro_status add_gradient(search *s, double t)
{
    const ro_blocks *blocks = s->normal->blocks;
    const size_t size = ro_tangent_size(blocks->manifold);
    ro_block_normal_expand(s->normal, s->direction, s->u);
    ro_vec_scale(size, t, s->u, s->u);
    RO_TRY(ro_point_retract(s->at->point, s->u, &s->near, s->w));
    ro_vec_zero(size, s->gradient);
    const ro_batch all = {.count = blocks->terms, .point = &s->near, .workspace = s->w};
    const ro_block_pass pass = {RO_GRADIENTS, s->bases, ro_blocks_add_gradients, s->gradient,
                                .held = s->at->point};
    RO_TRY(ro_blocks_run(blocks, &all, &pass, &(double){0}));
    RO_TRY(ro_point_transport(&s->near, s->at->point, s->gradient, s->u, s->w));
    ro_vec_add(size, 1, s->change, 0.5 / t, s->u, s->change);
    return RO_OK;
}

/* product = (J^T J + S) direction, given square = |J direction|^2. */
static ro_status multiply(search *s, double square)
{
    const ro_block_normal *n = s->normal;
    const double t =
        (n->blocks->differenced ? coarse_spacing : spacing) * sqrt(2 * s->at->cost / square);
    ro_vec_zero(ro_tangent_size(n->blocks->manifold), s->change);
    RO_TRY(add_gradient(s, t));
    RO_TRY(add_gradient(s, -t));
    ro_vec_copy(n->system.H.order, s->image, s->product);
    for (size_t i = 0; i < n->blocks->factors.count; i++) {
        const ro_block_factor *f = &n->blocks->factors.list[i];
        if (f->node >= 0)
            ro_factor_add_coordinates(f, s->at->point, n->bases, s->change,
                                      s->product + ro_factor_row(n, f), s->w);
    }
    return RO_OK;
}

static double level_share(const search *s, double square)
{
    const ro_block_normal *n = s->normal;
    double length = 0;
    for (size_t k = 0; k < n->system.H.order; k++)
        length += n->system.scale[k] * s->direction[k] * s->direction[k];
    const double share = n->problem->has_fixed ? level_if_fixed : level_if_free;
    const double error = share * soft + (n->blocks->differenced ? coarse_error : 0);
    return fmin(fmax(share, error * sqrt(length / square)), most_level);
}

static ro_status iterate(search *s, bool *found)
{
    ro_block_normal *n = s->normal;
    const size_t order = n->system.H.order;
    ro_random_normal(s->w, order, s->residual);
    for (size_t k = 0; k < order; k++)
        s->residual[k] *= sqrt(n->system.scale[k]);
    const ro_block_request request = {s->residual, 0, accuracy, INFINITY};
    double first = 0, last = INFINITY;
    for (int i = 0; i < MOST_ITERATIONS; i++) {
        RO_TRY(ro_block_normal_solve(n, s->at->point, &request, s->w));
        const double rz = ro_vec_dot(order, s->residual, n->solution);
        first = i == 0 ? rz : first;
        *found = n->system.singular;
        if (*found || rz <= least_residual * least_residual * first || s->at->cost <= n->rounding)
            return RO_OK;
        ro_vec_add(order, 1, n->solution, rz / last, s->direction, s->direction);
        ro_vec_add(order, 1, s->residual, rz / last, s->image, s->image);
        last = rz;
        const double square = ro_vec_dot(order, s->direction, s->image);
        const ro_status status = multiply(s, square);
        if (status != RO_OK) /* at the edge of the domain, J^T J has the last word */
            return status == RO_UNDEFINED ? RO_OK : status;
        const double curvature = ro_vec_dot(order, s->direction, s->product);
        if ((*found = curvature <= level_share(s, square) * square))
            return RO_OK;
        ro_vec_add(order, 1, s->residual, -rz / curvature, s->product, s->residual);
    }
    *found = !n->problem->has_fixed;
    return RO_OK;
}

ro_status ro_block_normal_find_gauge(ro_block_normal *n, const ro_iterate *at, bool *found,
                                     ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const size_t order = n->system.H.order, size = ro_tangent_size(n->blocks->manifold);
    double *memory = calloc(3 * size + 4 * order + n->blocks->factors.bases_size, sizeof *memory);
    if (!memory)
        return ro_no_memory();
    double *coordinates = memory + 3 * size;
    search s = {n,
                at,
                w,
                ro_point_scratch(n->blocks->manifold, w),
                .u = memory,
                .gradient = memory + size,
                .change = memory + 2 * size,
                .residual = coordinates,
                .direction = coordinates + order,
                .image = coordinates + 2 * order,
                .product = coordinates + 3 * order,
                .bases = coordinates + 4 * order};
    const ro_status status = iterate(&s, found);
    free(memory);
    return status;
}
