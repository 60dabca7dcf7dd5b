/* The operations of a product, factor by factor. Numbers are gathered first and then added in
 * their order, so a result has the same bits on any number of threads. */
#include "manifolds/product/operations.h"

#include "linalg/vector.h"

#define OPS(s) ((s)->x.manifold->ops)

/* The operations come in a few shapes. Each macro defines the task on a slice, and the table's
 * entry of that name. */

/* (x) */
#define TEST(op)                                                                                   \
    static ro_status op##_slice(const ro_slice *s, ro_workspace *w)                                \
    {                                                                                              \
        return OPS(s).op(&s->x, w);                                                                \
    }                                                                                              \
    static ro_status product_##op(const ro_point *x, ro_workspace *w)                              \
    {                                                                                              \
        return ro_parts_run(&(ro_task){op##_slice, RO_LIGHT, .x = x}, w);                          \
    }

/* (x, ambient z) -> u */
#define CONVERSION(op)                                                                             \
    static ro_status op##_slice(const ro_slice *s, ro_workspace *w)                                \
    {                                                                                              \
        OPS(s).op(&s->x, s->in[0], s->out, w);                                                     \
        return RO_OK;                                                                              \
    }                                                                                              \
    static void product_##op(const ro_point *x, const double *z, double *u, ro_workspace *w)       \
    {                                                                                              \
        ro_parts_run(                                                                              \
            &(ro_task){op##_slice, RO_LIGHT, x, NULL, {u, RO_TANGENTS}, .in = {{z, RO_AMBIENTS}}}, \
            w);                                                                                    \
    }

/* (x, u) -> y */
#define STEP(op)                                                                                   \
    static ro_status op##_slice(const ro_slice *s, ro_workspace *w)                                \
    {                                                                                              \
        return OPS(s).op(&s->x, s->in[0], s->out, w);                                              \
    }                                                                                              \
    static ro_status product_##op(const ro_point *x, const double *u, double *y, ro_workspace *w)  \
    {                                                                                              \
        return ro_parts_run(                                                                       \
            &(ro_task){op##_slice, RO_HEAVY, x, NULL, {y, RO_POINTS}, .in = {{u, RO_TANGENTS}}},   \
            w);                                                                                    \
    }

/* (x, y) -> u */
#define AIM(op)                                                                                    \
    static ro_many_fn *op##_many(const ro_manifold *m)                                             \
    {                                                                                              \
        return m->ops.op == m->ops.log ? m->log_many : NULL;                                       \
    }                                                                                              \
    static ro_status op##_slice(const ro_slice *s, ro_workspace *w)                                \
    {                                                                                              \
        return OPS(s).op(&s->x, &s->y, s->out, w);                                                 \
    }                                                                                              \
    static ro_status product_##op(const ro_point *x, const ro_point *y, double *u,                 \
                                  ro_workspace *w)                                                 \
    {                                                                                              \
        return ro_parts_run(                                                                       \
            &(ro_task){op##_slice, RO_HEAVY, x, y, {u, RO_TANGENTS}, .many = op##_many}, w);       \
    }

/* (x, y, u) -> v */
#define CARRY(op)                                                                                  \
    static ro_status op##_slice(const ro_slice *s, ro_workspace *w)                                \
    {                                                                                              \
        return OPS(s).op(&s->x, &s->y, s->in[0], s->out, w);                                       \
    }                                                                                              \
    static ro_status product_##op(const ro_point *x, const ro_point *y, const double *u,           \
                                  double *v, ro_workspace *w)                                      \
    {                                                                                              \
        return ro_parts_run(                                                                       \
            &(ro_task){op##_slice, RO_HEAVY, x, y, {v, RO_TANGENTS}, .in = {{u, RO_TANGENTS}}},    \
            w);                                                                                    \
    }

TEST(contains)
TEST(probe)
CONVERSION(project)
CONVERSION(convert_gradient)
STEP(retract)
STEP(exp)
AIM(difference)
AIM(inverse_retract)
AIM(log)
CARRY(transport)
CARRY(parallel_transport)

static ro_status factor_slice(const ro_slice *s, ro_workspace *w)
{
    return OPS(s).factor ? OPS(s).factor(s->x.manifold, s->x.values, s->x.factors, w) : RO_OK;
}

static ro_status factor(const ro_manifold *m, const double *x, double *factors, ro_workspace *w)
{
    const ro_point point = {m, (double *)x, factors};
    return ro_parts_run(&(ro_task){factor_slice, RO_HEAVY, .x = &point}, w);
}

static ro_status random_point_slice(const ro_slice *s, ro_workspace *w)
{
    return OPS(s).random_point(s->x.manifold, s->x.values, w);
}

static ro_status random_point(const ro_manifold *m, double *x, ro_workspace *w)
{
    return ro_parts_run(&(ro_task){random_point_slice, RO_RANDOM, .x = &(ro_point){m, x, NULL}}, w);
}

static ro_status random_tangent_slice(const ro_slice *s, ro_workspace *w)
{
    OPS(s).random_tangent(&s->x, s->out, w);
    return RO_OK;
}

static void random_tangent(const ro_point *x, double *u, ro_workspace *w)
{
    ro_parts_run(&(ro_task){random_tangent_slice, RO_RANDOM, x, .out = {u, RO_TANGENTS}}, w);
}

static ro_status hessian_slice(const ro_slice *s, ro_workspace *w)
{
    return OPS(s).convert_hessian(&s->x, s->in[0], s->in[1], s->in[2], s->out, w);
}

static ro_status convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w)
{
    const ro_task task = {hessian_slice, RO_HEAVY, x, .out = {hess, RO_TANGENTS},
                          .in = {{egrad, RO_AMBIENTS}, {ehess, RO_AMBIENTS}, {u, RO_TANGENTS}}};
    return ro_parts_run(&task, w);
}

static size_t count_copies(const ro_point *x)
{
    return ((const ro_parts *)ro_point_data(x))->total[RO_NUMBERS];
}

/* Runs a task that gives a length for each copy. *whole = the root of the sum of their squares. */
static ro_status measure(ro_task task, double *whole, ro_workspace *w)
{
    task.out = (ro_array){ro_scratch(w, count_copies(task.x)), RO_NUMBERS};
    RO_TRY(ro_parts_run(&task, w));
    *whole = ro_vec_norm(count_copies(task.x), task.out.values);
    return RO_OK;
}

static ro_status scale_slice(const ro_slice *s, ro_workspace *w)
{
    *s->out = ro_point_scale(&s->x, w);
    return RO_OK;
}

static double scale(const ro_point *x, ro_workspace *w)
{
    double whole = 0;
    measure((ro_task){scale_slice, RO_LIGHT, .x = x}, &whole, w);
    return whole;
}

static ro_status dist_slice(const ro_slice *s, ro_workspace *w)
{
    return OPS(s).dist(&s->x, &s->y, s->out, w);
}

static ro_many_fn *dist_many(const ro_manifold *m)
{
    return m->dist_many;
}

static ro_status dist(const ro_point *x, const ro_point *y, double *d, ro_workspace *w)
{
    return measure((ro_task){dist_slice, RO_HEAVY, x, y, .many = dist_many}, d, w);
}

static ro_status inner_slice(const ro_slice *s, ro_workspace *w)
{
    *s->out = OPS(s).inner(&s->x, s->in[0], s->in[1], w);
    return RO_OK;
}

static double inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    double *terms = ro_scratch(w, count_copies(x)), sum = 0;
    const ro_task task = {inner_slice, RO_LIGHT, x, .out = {terms, RO_NUMBERS},
                          .in = {{u, RO_TANGENTS}, {v, RO_TANGENTS}}};
    ro_parts_run(&task, w);
    for (size_t i = 0, count = count_copies(x); i < count; i++)
        sum += terms[i];
    return sum;
}

const ro_manifold_ops ro_product_ops = {.size = sizeof ro_product_ops,
                                        .contains = product_contains,
                                        .random_point = random_point,
                                        .inner = inner,
                                        .project = product_project,
                                        .convert_gradient = product_convert_gradient,
                                        .retract = product_retract,
                                        .factor = factor,
                                        .probe = product_probe,
                                        .scale = scale,
                                        .random_tangent = random_tangent,
                                        .transport = product_transport,
                                        .difference = product_difference,
                                        .destroy = ro_parts_destroy,
                                        .exp = product_exp,
                                        .log = product_log,
                                        .dist = dist,
                                        .parallel_transport = product_parallel_transport,
                                        .inverse_retract = product_inverse_retract,
                                        .convert_hessian = convert_hessian};
