/* The array functions: each describes its call, which is checked and run on prepared points. */
#include "geometry/group_law.h"
#include "linalg/vector.h"

#include <riemopt/group.h>

enum { MOST_VECTORS = 3 };

typedef enum { NUMBER, POINT, TANGENT, AMBIENT, BASIS } kind;

typedef struct {
    const char *name; /* NULL if there is no such argument */
    const double *values;
    kind kind;
} argument;

#define ARGUMENT(name, kind)                                                                       \
    {                                                                                              \
#name, name, kind                                                                          \
    }

typedef struct {
    ro_point x, y;
    const double *const *in; /* the vectors */
    ro_point *end;           /* the output, if it is a point */
    double *out;
    ro_workspace *w;
} operands;

typedef struct {
    ro_status (*run)(const operands *o);
    argument x, y, vectors[MOST_VECTORS], out;
    uint64_t seed;
} call;

static size_t size_of(const ro_manifold *m, const argument *a)
{
    const size_t sizes[] = {1, m->sizes.point_size, m->sizes.tangent_size, m->sizes.ambient_size,
                            m->sizes.dimension * m->sizes.tangent_size};
    return sizes[a->kind];
}

static ro_status check_given(const argument *a)
{
    return a->name && !a->values ? ro_fail(RO_BAD_ARGUMENT, "%s is NULL", a->name) : RO_OK;
}

static bool overlap(const ro_manifold *m, const argument *a, const argument *b)
{
    const uintptr_t from_a = (uintptr_t)a->values, from_b = (uintptr_t)b->values;
    return a->name && from_a < from_b + size_of(m, b) * sizeof(double) &&
           from_b < from_a + size_of(m, a) * sizeof(double);
}

static ro_status prepare(const ro_manifold *m, const argument *a, ro_point *x, ro_workspace *w)
{
    RO_TRY(check_given(a));
    return a->name ? ro_blame(a->name, ro_point_wrap(x, m, a->values, w)) : RO_OK;
}

static ro_status check_and_run(const ro_manifold *m, const call *c, ro_workspace *w)
{
    const double *in[MOST_VECTORS] = {0};
    operands o = {.in = in, .w = w};
    RO_TRY(check_given(&c->out));
    RO_TRY(prepare(m, &c->x, &o.x, w));
    RO_TRY(prepare(m, &c->y, &o.y, w));
    bool aliased = overlap(m, &c->x, &c->out) || overlap(m, &c->y, &c->out);
    for (size_t i = 0; i < MOST_VECTORS && c->vectors[i].name; i++) {
        const argument *v = &c->vectors[i];
        RO_TRY(check_given(v));
        RO_TRY(ro_blame(v->name, ro_check_finite(size_of(m, v), v->values)));
        aliased = aliased || overlap(m, v, &c->out);
        in[i] = v->values;
    }

    const size_t size = size_of(m, &c->out);
    double *out = (double *)c->out.values;
    o.out = aliased ? ro_scratch(w, size) : out;
    ro_point end = {m, o.out, ro_scratch(w, m->sizes.factors_size)};
    o.end = &end;
    ro_workspace_seed(w, c->seed);
    RO_TRY(c->run(&o));
    if (c->out.kind != POINT && !ro_vec_finite(size, o.out))
        return ro_fail(RO_UNDEFINED, "the result overflows");
    if (aliased)
        ro_vec_copy(size, o.out, out);
    return RO_OK;
}

static ro_status perform(const ro_manifold *m, const call *c)
{
    RO_NEED(m);
    ro_workspace *w;
    RO_TRY(ro_workspace_borrow(&w, m));
    const ro_status status = check_and_run(m, c, w);
    ro_workspace_return(w, m);
    return status;
}

static ro_status random_point(const operands *o)
{
    return ro_point_randomize(o->end, o->w);
}

ro_status ro_random_point(const ro_manifold *m, uint64_t seed, double *x)
{
    return perform(m, &(call){random_point, .out = ARGUMENT(x, POINT), .seed = seed});
}

static ro_status project_point(const operands *o)
{
    const ro_manifold *m = o->end->manifold;
    if (!m->ops.project_point)
        return ro_fail(RO_UNSUPPORTED, "the manifold %s has no projection of points", m->ops.name);
    RO_TRY(ro_blame("z", m->ops.project_point(m, o->in[0], o->out, o->w)));
    return ro_blame("z", ro_point_refresh(o->end, o->w));
}

ro_status ro_project_point(const ro_manifold *m, const double *z, double *x)
{
    return perform(m, &(call){project_point, .vectors = {ARGUMENT(z, POINT)}, ARGUMENT(x, POINT)});
}

static ro_status tangent_basis(const operands *o)
{
    ro_point_basis(&o->x, o->out, o->w);
    return RO_OK;
}

ro_status ro_tangent_basis(const ro_manifold *m, const double *x, double *basis)
{
    return perform(m, &(call){tangent_basis, ARGUMENT(x, POINT), .out = ARGUMENT(basis, BASIS)});
}

static ro_status random_tangent(const operands *o)
{
    ro_point_random_tangent(&o->x, o->out, o->w);
    return RO_OK;
}

/* The complement of the seed: the point of the same seed would have no tangent part. */
ro_status ro_random_tangent(const ro_manifold *m, uint64_t seed, const double *x, double *u)
{
    return perform(
        m, &(call){random_tangent, ARGUMENT(x, POINT), .out = ARGUMENT(u, TANGENT), .seed = ~seed});
}

static ro_status inner(const operands *o)
{
    *o->out = ro_point_inner(&o->x, o->in[0], o->in[1], o->w);
    return RO_OK;
}

ro_status ro_inner(const ro_manifold *m, const double *x, const double *u, const double *v,
                   double *product)
{
    return perform(m, &(call){inner, ARGUMENT(x, POINT),
                              .vectors = {ARGUMENT(u, TANGENT), ARGUMENT(v, TANGENT)},
                              ARGUMENT(product, NUMBER)});
}

static ro_status length(const operands *o)
{
    *o->out = ro_point_norm(&o->x, o->in[0], o->w);
    return RO_OK;
}

ro_status ro_norm(const ro_manifold *m, const double *x, const double *u, double *norm)
{
    return perform(m, &(call){length, ARGUMENT(x, POINT), .vectors = {ARGUMENT(u, TANGENT)},
                              ARGUMENT(norm, NUMBER)});
}

static ro_status project(const operands *o)
{
    ro_point_project(&o->x, o->in[0], o->out, o->w);
    return RO_OK;
}

ro_status ro_project(const ro_manifold *m, const double *x, const double *z, double *u)
{
    return perform(m, &(call){project, ARGUMENT(x, POINT), .vectors = {ARGUMENT(z, AMBIENT)},
                              ARGUMENT(u, TANGENT)});
}

static ro_status convert_gradient(const operands *o)
{
    ro_point_convert_gradient(&o->x, o->in[0], o->out, o->w);
    return RO_OK;
}

ro_status ro_convert_gradient(const ro_manifold *m, const double *x, const double *egrad,
                              double *grad)
{
    return perform(m, &(call){convert_gradient, ARGUMENT(x, POINT),
                              .vectors = {ARGUMENT(egrad, AMBIENT)}, ARGUMENT(grad, TANGENT)});
}

static ro_status convert_hessian(const operands *o)
{
    return ro_point_convert_hessian(&o->x, o->in[0], o->in[1], o->in[2], o->out, o->w);
}

ro_status ro_convert_hessian(const ro_manifold *m, const double *x, const double *egrad,
                             const double *ehess, const double *u, double *hess)
{
    return perform(m, &(call){convert_hessian, ARGUMENT(x, POINT),
                              .vectors = {ARGUMENT(egrad, AMBIENT), ARGUMENT(ehess, AMBIENT),
                                          ARGUMENT(u, TANGENT)},
                              ARGUMENT(hess, TANGENT)});
}

/* The three shapes of call that come in pairs: (x, u) -> y, (x, y) -> u, (x, y, u) -> v. */

static ro_status step(const ro_manifold *m, ro_status (*run)(const operands *), const double *x,
                      const double *u, double *y)
{
    return perform(
        m, &(call){run, ARGUMENT(x, POINT), .vectors = {ARGUMENT(u, TANGENT)}, ARGUMENT(y, POINT)});
}

static ro_status aim(const ro_manifold *m, ro_status (*run)(const operands *), const double *x,
                     const double *y, double *u)
{
    return perform(
        m, &(call){run, ARGUMENT(x, POINT), ARGUMENT(y, POINT), .out = ARGUMENT(u, TANGENT)});
}

static ro_status carry(const ro_manifold *m, ro_status (*run)(const operands *), const double *x,
                       const double *y, const double *u, double *v)
{
    return perform(m, &(call){run, ARGUMENT(x, POINT), ARGUMENT(y, POINT),
                              .vectors = {ARGUMENT(u, TANGENT)}, ARGUMENT(v, TANGENT)});
}

static ro_status retract(const operands *o)
{
    return ro_point_retract(&o->x, o->in[0], o->end, o->w);
}

ro_status ro_retract(const ro_manifold *m, const double *x, const double *u, double *y)
{
    return step(m, retract, x, u, y);
}

static ro_status exponential(const operands *o)
{
    return ro_point_exp(&o->x, o->in[0], o->end, o->w);
}

ro_status ro_exp(const ro_manifold *m, const double *x, const double *u, double *y)
{
    return step(m, exponential, x, u, y);
}

static ro_status inverse_retract(const operands *o)
{
    return ro_point_inverse_retract(&o->x, &o->y, o->out, o->w);
}

ro_status ro_inverse_retract(const ro_manifold *m, const double *x, const double *y, double *u)
{
    return aim(m, inverse_retract, x, y, u);
}

static ro_status logarithm(const operands *o)
{
    return ro_point_log(&o->x, &o->y, o->out, o->w);
}

ro_status ro_log(const ro_manifold *m, const double *x, const double *y, double *u)
{
    return aim(m, logarithm, x, y, u);
}

static ro_status transport(const operands *o)
{
    return ro_point_transport(&o->x, &o->y, o->in[0], o->out, o->w);
}

ro_status ro_transport(const ro_manifold *m, const double *x, const double *y, const double *u,
                       double *v)
{
    return carry(m, transport, x, y, u, v);
}

static ro_status parallel_transport(const operands *o)
{
    return ro_point_parallel_transport(&o->x, &o->y, o->in[0], o->out, o->w);
}

ro_status ro_parallel_transport(const ro_manifold *m, const double *x, const double *y,
                                const double *u, double *v)
{
    return carry(m, parallel_transport, x, y, u, v);
}

static ro_status distance(const operands *o)
{
    return ro_point_dist(&o->x, &o->y, o->out, o->w);
}

ro_status ro_dist(const ro_manifold *m, const double *x, const double *y, double *d)
{
    return perform(
        m, &(call){distance, ARGUMENT(x, POINT), ARGUMENT(y, POINT), .out = ARGUMENT(d, NUMBER)});
}

/* ---- Groups. A point that comes out is called ambient, so that its overflow is caught. */

static ro_status perform_in_group(const ro_manifold *m, const call *c)
{
    RO_NEED(m);
    return m->law ? perform(m, c)
                  : ro_fail(RO_UNSUPPORTED, "the manifold %s is not a group", m->ops.name);
}

static ro_status identity(const operands *o)
{
    o->end->manifold->law->identity(o->end->manifold, o->out);
    return RO_OK;
}

ro_status ro_group_identity(const ro_manifold *m, double *x)
{
    return perform_in_group(m, &(call){identity, .out = ARGUMENT(x, POINT)});
}

static ro_status compose(const operands *o)
{
    return o->x.manifold->law->compose(o->x.manifold, o->x.values, o->y.values, o->out, o->w);
}

ro_status ro_group_compose(const ro_manifold *m, const double *x, const double *y, double *z)
{
    return perform_in_group(
        m, &(call){compose, ARGUMENT(x, POINT), ARGUMENT(y, POINT), .out = ARGUMENT(z, AMBIENT)});
}

static ro_status invert(const operands *o)
{
    o->x.manifold->law->invert(o->x.manifold, o->x.values, o->out);
    return RO_OK;
}

ro_status ro_group_inverse(const ro_manifold *m, const double *x, double *y)
{
    return perform_in_group(m, &(call){invert, ARGUMENT(x, POINT), .out = ARGUMENT(y, AMBIENT)});
}

static ro_status group_exp(const operands *o)
{
    return o->end->manifold->law->exp(o->end->manifold, o->in[0], o->out, o->w);
}

ro_status ro_group_exp(const ro_manifold *m, const double *u, double *x)
{
    return perform_in_group(
        m, &(call){group_exp, .vectors = {ARGUMENT(u, TANGENT)}, ARGUMENT(x, AMBIENT)});
}

static ro_status group_log(const operands *o)
{
    return o->x.manifold->law->log(o->x.manifold, o->x.values, o->out, o->w);
}

ro_status ro_group_log(const ro_manifold *m, const double *x, double *u)
{
    return perform_in_group(m, &(call){group_log, ARGUMENT(x, POINT), .out = ARGUMENT(u, TANGENT)});
}
