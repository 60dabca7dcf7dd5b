#include "problem/blocks/factors.h"

#include "linalg/kernels/panels.h"
#include "linalg/vector.h"

#include <math.h>
#include <stdlib.h>

/* The rate at which a cost with this Euclidean gradient changes along u. */
static double derivative_along(const ro_point *x, const double *egrad, const double *u,
                               ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    double *grad = ro_scratch(w, ro_tangent_size(x->manifold));
    ro_point_convert_gradient(x, egrad, grad, w);
    return ro_point_inner(x, grad, u, w);
}

/* A manifold may hold a tangent vector in another form, as in a Lie algebra. One trial shows it. */
static bool tangents_are_velocities(const ro_manifold *m, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const size_t size = ro_ambient_size(m);
    ro_point x = ro_point_scratch(m, w);
    if (size != ro_tangent_size(m) || ro_point_randomize(&x, w) != RO_OK)
        return false;
    double *egrad = ro_scratch(w, size), *u = ro_scratch(w, size);
    ro_random_normal(w, size, egrad);
    ro_point_random_tangent(&x, u, w);
    return fabs(derivative_along(&x, egrad, u, w) - ro_vec_dot(size, egrad, u)) <=
           1e-9 * ro_vec_norm(size, egrad) * ro_vec_norm(size, u);
}

static void describe_leaves(ro_factor_type *type, ro_workspace *w)
{
    size_t run_count;
    const ro_run *runs = ro_leaf_runs(type->manifold, &run_count);
    for (const ro_run *r = runs; r < runs + run_count; r++) {
        const ro_manifold_sizes *sizes = &r->manifold->sizes;
        const bool flat = ro_manifold_traits(r->manifold) & RO_FLAT;
        const bool shared = flat || tangents_are_velocities(r->manifold, w);
        for (size_t i = 0; i < r->count; i++) {
            ro_factor_leaf leaf = {r->manifold, ro_run_at(r, i), .dimension = sizes->dimension,
                                   .flat = flat, .basis = type->bases_size};
            type->bases_size += flat ? 0 : sizes->dimension * sizes->tangent_size;
            leaf.velocities = shared ? leaf.basis : type->bases_size;
            type->bases_size += shared ? 0 : sizes->dimension * sizes->ambient_size;
            type->leaves[leaf.at.leaf] = leaf;
        }
    }
    for (size_t l = 1; l < type->leaf_count; l++)
        type->leaves[l].coordinate = type->leaves[l - 1].coordinate + type->leaves[l - 1].dimension;
}

/* A product tends to repeat a few manifolds, so only the latest types are searched. */
static ro_status find_type(ro_block_factors *all, const ro_manifold *m, const ro_factor_type **type)
{
    enum { MOST_SEARCHED = 8 };
    for (size_t back = 1; back <= ro_min(all->type_count, MOST_SEARCHED); back++)
        if ((*type = all->types[all->type_count - back])->manifold == m)
            return RO_OK;
    ro_factor_type *made = calloc(1, sizeof *made + ro_leaf_count(m) * sizeof *made->leaves);
    if (!made)
        return ro_no_memory();
    *type = all->types[all->type_count++] = made;
    made->manifold = m;
    made->leaf_count = ro_leaf_count(m);
    ro_workspace *w;
    RO_TRY(ro_workspace_create(&w, m, 0));
    describe_leaves(made, w);
    ro_workspace_destroy(w);
    all->scratch = ro_max(all->scratch, 2 * ro_workspace_size(m) + made->bases_size);
    return RO_OK;
}

/* The factors that a direct factor of m stands for. */
static ro_run open_up(const ro_manifold *m, const ro_run *part)
{
    const ro_tree *tree = part->manifold->tree;
    if (!m->tree || part->count > 1 || !tree || tree->part_count > 1)
        return *part;
    ro_run copies = tree->parts[0];
    copies.first = part->first;
    return copies;
}

ro_status ro_block_factors_init(ro_block_factors *all, const ro_manifold *m)
{
    const size_t part_count = m->tree ? m->tree->part_count : 1;
    const ro_run *parts = m->tree ? m->tree->parts : &m->itself;
    *all = (ro_block_factors){.types = calloc(part_count, sizeof(ro_factor_type *))};
    for (size_t i = 0; i < part_count; i++)
        all->count += open_up(m, &parts[i]).count;
    ro_block_factor *next = all->list = calloc(all->count + 1, sizeof *all->list);
    if (!all->types || !all->list)
        return ro_no_memory();
    for (size_t i = 0; i < part_count; i++) {
        const ro_run run = open_up(m, &parts[i]);
        const ro_factor_type *type = NULL;
        RO_TRY(find_type(all, run.manifold, &type));
        for (size_t k = 0; k < run.count; k++) {
            const ro_position at = ro_run_at(&run, k);
            *next++ = (ro_block_factor){type,       at.point,        at.factors,  at.tangent,
                                        at.ambient, all->bases_size, RO_UNTOUCHED};
            all->bases_size += type->bases_size;
        }
    }
    all->bases_size += RO_PANEL_SLACK;
    return RO_OK;
}

void ro_block_factors_free(ro_block_factors *all)
{
    for (size_t i = 0; i < all->type_count; i++)
        free(all->types[i]);
    free(all->types);
    free(all->list);
}

static void find_velocities(const ro_point *x, const double *basis, double *out, ro_workspace *w)
{
    const ro_manifold_sizes *sizes = &x->manifold->sizes;
    double *axis = ro_scratch(w, sizes->ambient_size);
    ro_vec_zero(sizes->ambient_size, axis);
    for (size_t j = 0; j < sizes->ambient_size; j++) {
        axis[j] = 1;
        for (size_t k = 0; k < sizes->dimension; k++)
            *out++ = derivative_along(x, axis, basis + k * sizes->tangent_size, w);
        axis[j] = 0;
    }
}

void ro_factor_find_bases(const ro_block_factor *f, const ro_point *x, double *bases,
                          ro_workspace *w)
{
    for (size_t l = 0; l < f->type->leaf_count; l++) {
        const ro_factor_leaf *leaf = &f->type->leaves[l];
        if (leaf->flat)
            continue;
        RO_ARENA_FRAME(&w->arena);
        const size_t size = leaf->manifold->sizes.tangent_size;
        const ro_point here = ro_leaf_point(f, leaf, x);
        double *rows = ro_scratch(w, leaf->dimension * size);
        double *columns = bases + f->bases + leaf->basis;
        ro_point_basis(&here, rows, w);
        for (size_t k = 0; k < leaf->dimension; k++)
            for (size_t j = 0; j < size; j++)
                columns[j * leaf->dimension + k] = rows[k * size + j];
        if (leaf->velocities != leaf->basis)
            find_velocities(&here, rows, bases + f->bases + leaf->velocities, w);
    }
}

void ro_factor_add_tangent(const ro_block_factor *f, const double *bases, const double *coordinates,
                           double *u)
{
    for (size_t l = 0; l < f->type->leaf_count; l++) {
        const ro_factor_leaf *leaf = &f->type->leaves[l];
        const double *c = coordinates + leaf->coordinate, *row = bases + f->bases + leaf->basis;
        double *out = u + f->tangent + leaf->at.tangent;
        for (size_t j = 0; j < leaf->manifold->sizes.tangent_size; j++) {
            double sum = leaf->flat ? c[j] : 0;
            for (size_t k = 0; !leaf->flat && k < leaf->dimension; k++)
                sum += *row++ * c[k];
            out[j] += sum;
        }
    }
}

void ro_factor_add_coordinates(const ro_block_factor *f, const ro_point *x, const double *bases,
                               const double *u, double *coordinates, ro_workspace *w)
{
    for (size_t l = 0; l < f->type->leaf_count; l++) {
        RO_ARENA_FRAME(&w->arena);
        const ro_factor_leaf *leaf = &f->type->leaves[l];
        const size_t size = leaf->manifold->sizes.tangent_size;
        const ro_point here = ro_leaf_point(f, leaf, x);
        const double *part = u + f->tangent + leaf->at.tangent;
        double *axis = ro_scratch(w, size);
        for (size_t k = 0; k < leaf->dimension; k++) {
            for (size_t j = 0; !leaf->flat && j < size; j++)
                axis[j] = bases[f->bases + leaf->basis + j * leaf->dimension + k];
            coordinates[leaf->coordinate + k] +=
                leaf->flat ? part[k] : ro_point_inner(&here, axis, part, w);
        }
    }
}

void ro_factor_pull_back(const ro_block_factor *f, const double *bases, size_t rows,
                         const double *gradients, double *out, size_t stride)
{
    const size_t width = ro_factor_sizes(f)->ambient_size;
    for (size_t l = 0; l < f->type->leaf_count; l++) {
        const ro_factor_leaf *leaf = &f->type->leaves[l];
        const double *from = gradients + leaf->at.ambient;
        double *to = out + leaf->coordinate;
        if (leaf->flat)
            for (size_t k = 0; k < leaf->dimension; k++)
                for (size_t i = 0; i < rows; i++)
                    to[i * stride + k] = from[i * width + k];
        else
            ro_kernels.panels->product(rows, leaf->manifold->sizes.ambient_size, leaf->dimension, 1,
                                       &(ro_operand){from, width, 1, RO_FULL},
                                       bases + f->bases + leaf->velocities, leaf->dimension, to,
                                       stride);
    }
}
