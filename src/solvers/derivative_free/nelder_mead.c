/* Nelder and Mead's simplex search, with Gao and Han's coefficients (2012), on f(R_base(u)) in the
 * tangent space at a base point. The simplex is built afresh at the best point when it has gone
 * far or shrunk much, which keeps the chart true and the simplex from going flat. Only a simplex
 * that shrinks near where it was built vouches for a minimizer. */
#include "solvers/nonsmooth/dilation.h"
#include "solvers/nonsmooth/directions.h"

/* A simplex is rebuilt when it has shrunk so many times, before it can go flat. The next is then at
 * least the second share of the way that it came, since the minimizer may be further on. */
static const double rebuilt_after = 100, share_of_the_way = 0.1;

typedef struct {
    double *u;
    double cost;
} vertex;

typedef struct {
    ro_dilation dilation;
    double first_length;

    size_t n;         /* the dimension */
    vertex *vertices; /* n + 1 by rising cost, and two to try */
    ro_point *base;
    ro_iterate trial;
    double *centroid;
    double length; /* of the edges when it was built */
} simplex;

static const ro_option options[] = {
    {"radius", RO_OPTION_REAL, offsetof(simplex, first_length), "auto", 1e-300, 1e300,
     .help =
         "the length of the first simplex's edges; by default half of ro_point_scale at the start"},
    {0}};

static void allocate(ro_solver *s, void *state)
{
    simplex *x = state;
    x->dilation = ro_dilation_allocate(s);
    x->n = ro_manifold_dimension(s->problem->manifold);
    x->vertices = ro_store_array(&s->store, x->n + 3, sizeof *x->vertices);
    for (size_t i = 0; x->vertices && i < x->n + 3; i++)
        x->vertices[i].u = ro_store_vector(&s->store);
    x->base = ro_store_point(&s->store);
    x->trial = ro_solver_new_iterate(s);
    x->centroid = ro_store_vector(&s->store);
}

static ro_status evaluate(ro_solver *s, simplex *x, vertex *v)
{
    ro_status status = ro_point_retract(x->base, v->u, x->trial.point, s->w);
    if (status == RO_OK)
        status = ro_solver_evaluate(s, &x->trial);
    v->cost = x->trial.cost;
    if (status == RO_OK && v->cost < s->now.cost)
        RO_SWAP(ro_iterate, s->now, x->trial);
    return ro_outside_is_infinite(status, &v->cost);
}

/* Moves vertex i up to its place among those before it. */
static void settle(simplex *x, size_t i)
{
    for (; i > 0 && x->vertices[i].cost < x->vertices[i - 1].cost; i--)
        RO_SWAP(vertex, x->vertices[i], x->vertices[i - 1]);
}

static ro_status evaluate_all(ro_solver *s, simplex *x)
{
    for (size_t i = 1; i <= x->n; i++) {
        RO_TRY(evaluate(s, x, &x->vertices[i]));
        settle(x, i);
    }
    return RO_OK;
}

/* s->now, and the ends of random orthogonal edges. */
static ro_status build(ro_solver *s, simplex *x, double length)
{
    vertex *v = x->vertices;
    ro_point_copy(s->now.point, x->base);
    ro_vec_zero(s->size, v[0].u);
    v[0].cost = s->now.cost;
    for (size_t i = 1; i <= x->n; i++) {
        ro_point_random_tangent(x->base, v[i].u, s->w);
        for (size_t j = 1; j < i; j++)
            ro_vec_add(s->size, 1, v[i].u, -ro_solver_inner(s, v[i].u, v[j].u) / length / length,
                       v[j].u, v[i].u);
        ro_vec_scale(s->size, length / ro_solver_norm(s, v[i].u), v[i].u, v[i].u);
    }
    for (size_t i = 1; i <= x->n; i++)
        ro_solver_shape(s, v[i].u);
    x->length = length;
    return evaluate_all(s, x);
}

static ro_status start(ro_solver *s, void *state)
{
    simplex *x = state;
    return build(s, x,
                 isnan(x->first_length) ? ro_search_scale(s, x->centroid) / 2 : x->first_length);
}

static ro_status restart(ro_solver *s, void *state)
{
    simplex *x = state;
    return build(s, x, fmin(x->length, ro_search_scale(s, x->centroid) / 2));
}

/* v = centroid + t (centroid - worst) */
static ro_status try_line(ro_solver *s, simplex *x, double t, vertex *v)
{
    ro_vec_add(s->size, 1 + t, x->centroid, -t, x->vertices[x->n].u, v->u);
    return evaluate(s, x, v);
}

/* Replaces the worst vertex, or else shrinks all toward the best. */
static ro_status move(ro_solver *s, simplex *x)
{
    const size_t n = x->n;
    const double dimension = fmax((double)n, 2), contraction = 0.75 - 0.5 / dimension;
    vertex *v = x->vertices, *reflected = v + n + 1, *other = v + n + 2, *chosen = reflected;
    ro_vec_zero(s->size, x->centroid);
    for (size_t i = 0; i < n; i++)
        ro_vec_add(s->size, 1, x->centroid, 1 / (double)n, v[i].u, x->centroid);
    RO_TRY(try_line(s, x, 1, reflected));
    if (reflected->cost < v[0].cost) {
        RO_TRY(try_line(s, x, 1 + 2 / dimension, other));
        chosen = other->cost < reflected->cost ? other : reflected;
    } else if (reflected->cost >= v[n - 1].cost) {
        RO_TRY(try_line(s, x, reflected->cost < v[n].cost ? contraction : -contraction, other));
        chosen = other->cost < fmin(reflected->cost, v[n].cost) ? other : NULL;
    }
    if (chosen) {
        RO_SWAP(vertex, v[n], *chosen);
        settle(x, n);
        return RO_OK;
    }
    for (size_t i = 1; i <= n; i++)
        ro_vec_add(s->size, 1 / dimension, v[0].u, 1 - 1 / dimension, v[i].u, v[i].u);
    return evaluate_all(s, x);
}

static double extent(ro_solver *s, simplex *x)
{
    double longest = 0;
    for (size_t i = 1; i <= x->n; i++) {
        ro_vec_add(s->size, 1, x->vertices[i].u, -1, x->vertices[0].u, x->centroid);
        longest = fmax(longest, ro_search_length(s, x->base, x->centroid));
    }
    return longest;
}

/* An iteration is a move for each vertex. */
static ro_status step(ro_solver *s, void *state)
{
    simplex *x = state;
    bool done;
    RO_TRY(ro_dilation_take_over(s, &x->dilation, true, &done));
    if (done)
        return RO_OK;
    for (size_t i = 0; i <= x->n; i++)
        RO_TRY(move(s, x));
    const double size = extent(s, x), least = x->length / rebuilt_after;
    ro_vec_copy(s->size, x->vertices[0].u, x->centroid);
    const double gone = ro_search_length(s, x->base, x->centroid);
    if (gone <= x->length && ro_search_is_lost(s, size, x->centroid))
        return ro_solver_halt(s, RO_STOP_STALLED);
    s->radius = gone <= x->length ? fmax(size, least) : gone + size;
    if (size < least)
        return build(s, x, fmax(least, share_of_the_way * gone));
    return gone > size && gone > ro_search_scale(s, x->centroid) / 2 ? build(s, x, size) : RO_OK;
}

const ro_method ro_nelder_mead = {.name = "nelder-mead",
                                  .summary = "simplex search, from costs alone",
                                  .options = options,
                                  .state_size = sizeof(simplex),
                                  .allocate = allocate,
                                  .start = start,
                                  .restart = restart,
                                  .step = step,
                                  .kind = RO_SOLVER_DERIVATIVE_FREE,
                                  .takes_l1 = true,
                                  .finish = ro_dilation_confirm};
