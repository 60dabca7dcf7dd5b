#include "solvers/published/notation.h"

enum { MOST_RECORDED = 1024 };

ro_manifold *manifold;
ro_problem *problem;
vec start;

static space current;
static vec a[TERMS], b[TERMS];
static double c[TERMS];
static ro_solver *solver;

static struct {
    size_t batch_count, batches_read, point_count, points_read;
    batch batches[MOST_RECORDED];
    vec points[MOST_RECORDED];
} seen;

static vec vec_of(const double *values)
{
    vec v;
    memcpy(v.e, values, sizeof v.e);
    return v;
}

vec plus(vec u, vec v)
{
    for (size_t j = 0; j < ENTRIES; j++)
        u.e[j] += v.e[j];
    return u;
}

vec times(double t, vec u)
{
    for (size_t j = 0; j < ENTRIES; j++)
        u.e[j] *= t;
    return u;
}

vec minus(vec u, vec v)
{
    return plus(u, times(-1, v));
}

static double dot(vec u, vec v)
{
    double sum = 0;
    for (size_t j = 0; j < ENTRIES; j++)
        sum += u.e[j] * v.e[j];
    return sum;
}

/* Criterion reports each assertion to another process, which is slow in a loop. */
static void require(ro_status status)
{
    if (status != RO_OK)
        cr_assert_fail("%s", ro_last_error());
}

double inner(vec x, vec u, vec v)
{
    double product;
    require(ro_inner(manifold, x.e, u.e, v.e, &product));
    return product;
}

double norm(vec x, vec u)
{
    return sqrt(inner(x, u, u));
}

typedef ro_status map(const ro_manifold *m, const double *x, const double *in, double *out);

static vec apply(map *f, vec x, vec in)
{
    vec out;
    require(f(manifold, x.e, in.e, out.e));
    return out;
}

vec project(vec x, vec z)
{
    return apply(ro_project, x, z);
}

vec retract(vec x, vec u)
{
    return apply(ro_retract, x, u);
}

vec inverse_retract(vec x, vec y)
{
    return apply(ro_inverse_retract, x, y);
}

vec exponential(vec x, vec u)
{
    return apply(ro_exp, x, u);
}

vec logarithm(vec x, vec y)
{
    return apply(ro_log, x, y);
}

vec difference(vec x, vec y)
{
    return current == SPD ? logarithm(x, y) : project(x, minus(y, x));
}

vec transport(vec x, vec y, vec u)
{
    vec v;
    require(ro_transport(manifold, x.e, y.e, u.e, v.e));
    return v;
}

double residual(size_t i, vec x)
{
    return dot(a[i], x) + sin(dot(b[i], x)) / 4 - c[i];
}

vec residual_gradient(size_t i, vec x)
{
    return plus(a[i], times(cos(dot(b[i], x)) / 4, b[i]));
}

double cost_at(vec x)
{
    double sum = 0;
    for (size_t i = 0; i < TERMS; i++)
        sum += pow(residual(i, x), 2) / 2;
    return sum / TERMS;
}

static batch all_terms(void)
{
    batch all = {.count = TERMS};
    for (size_t i = 0; i < TERMS; i++)
        all.terms[i] = i;
    return all;
}

static vec euclidean_gradient(batch terms, vec x)
{
    vec sum = {0};
    for (const size_t *i = terms.terms; i < terms.terms + terms.count; i++)
        sum = plus(sum, times(residual(*i, x), residual_gradient(*i, x)));
    return times(1 / (double)terms.count, sum);
}

/* The mean of J_i' J_i u, and `second` times that of r_i Hess r_i u. */
static vec euclidean_hessian(vec x, vec u, double second)
{
    vec sum = {0};
    for (size_t i = 0; i < TERMS; i++) {
        const vec slope = residual_gradient(i, x);
        const double bend = -second * residual(i, x) * sin(dot(b[i], x)) / 4;
        sum = plus(sum, plus(times(dot(slope, u), slope), times(bend * dot(b[i], u), b[i])));
    }
    return times(1.0 / TERMS, sum);
}

vec grad_of(batch terms, vec x)
{
    return apply(ro_convert_gradient, x, euclidean_gradient(terms, x));
}

vec grad(vec x)
{
    return grad_of(all_terms(), x);
}

vec hess(vec x, vec u)
{
    const vec egrad = euclidean_gradient(all_terms(), x), ehess = euclidean_hessian(x, u, 1);
    vec out;
    require(ro_convert_hessian(manifold, x.e, egrad.e, ehess.e, u.e, out.e));
    return out;
}

vec gauss_newton(vec x, vec u)
{
    return apply(ro_convert_gradient, x, euclidean_hessian(x, u, 0));
}

static void add_into(double *out, vec v)
{
    for (size_t j = 0; j < ENTRIES; j++)
        out[j] += v.e[j];
}

static void record(batch terms, vec x)
{
    if (terms.count < TERMS && seen.batch_count < MOST_RECORDED)
        seen.batches[seen.batch_count++] = terms;
    if (terms.count == TERMS && seen.point_count < MOST_RECORDED)
        seen.points[seen.point_count++] = x;
}

static int cost_callback(const ro_batch *asked, double *cost, double *gradient, void *data)
{
    (void)data;
    const vec x = vec_of(asked->x);
    batch terms = {.count = asked->count};
    for (size_t k = 0; k < terms.count; k++) {
        terms.terms[k] = ro_batch_index(asked, k);
        *cost += pow(residual(terms.terms[k], x), 2) / 2;
    }
    if (gradient)
        add_into(gradient, times((double)terms.count, euclidean_gradient(terms, x)));
    record(terms, x);
    return 0;
}

static int hessian_callback(const ro_batch *asked, const double *u, double *out, void *data)
{
    (void)data;
    add_into(out, times(TERMS, euclidean_hessian(vec_of(asked->x), vec_of(u), 1)));
    return 0;
}

static int values_callback(const ro_batch *asked, double *out, void *data)
{
    (void)data;
    for (size_t i = 0; i < TERMS; i++)
        out[i] = residual(i, vec_of(asked->x));
    return 0;
}

static int adjoint_callback(const ro_batch *asked, const double *v, double *out, void *data)
{
    (void)data;
    for (size_t i = 0; i < TERMS; i++)
        add_into(out, times(v[i], residual_gradient(i, vec_of(asked->x))));
    return 0;
}

static int derivative_callback(const ro_batch *asked, const double *u, double *out, void *data)
{
    (void)data;
    for (size_t i = 0; i < TERMS; i++)
        out[i] = dot(residual_gradient(i, vec_of(asked->x)), vec_of(u));
    return 0;
}

static void drop_problem(void)
{
    ro_solver_destroy(solver);
    ro_problem_destroy(problem);
    solver = NULL;
    problem = NULL;
}

void use_residuals(void)
{
    drop_problem();
    const ro_functions residuals = {TERMS, values_callback, adjoint_callback, derivative_callback};
    assert_ok(ro_least_squares_create(&problem, manifold, &residuals, NULL, 0));
}

/* The data fit a point at a distance of 0.8 from the start, with some noise. */
static void draw_data(void)
{
    const vec truth = current == SPD ? (vec){{1.5, 0.4, -0.3, 0.4, 1, 0.2, -0.3, 0.2, 0.7}}
                                     : (vec){{0.6, 0, -0.4, 0.4, 0, 0.4, 0, -0.4, 0}};
    for (size_t i = 0; i < TERMS; i++) {
        a[i] = vec_of(gaussians(ENTRIES));
        b[i] = vec_of(gaussians(ENTRIES));
        c[i] = 0;
        c[i] = residual(i, truth) + *gaussians(1) / 10;
    }
    const vec away = project(truth, vec_of(gaussians(ENTRIES)));
    start = exponential(truth, times(0.8 / norm(truth, away), away));
}

bool enter_space(space which)
{
    drop_problem();
    ro_manifold_destroy(manifold);
    manifold = NULL;
    if (which == SPACES)
        return false;
    current = which;
    assert_ok(which == SPD ? ro_spd_create(&manifold, 3, NULL)
                           : ro_sphere_create(&manifold, ENTRIES, NULL));
    assert_ok(ro_problem_create(&problem, manifold, TERMS, cost_callback, NULL, 0));
    assert_ok(ro_problem_set_hessian(problem, hessian_callback));
    draw_data();
    return true;
}

ro_solver *begin(const char *name, const char *options)
{
    ro_solver_destroy(solver);
    assert_ok(ro_solver_create(&solver, problem, name, options));
    assert_ok(ro_solver_set(solver, start.e));
    seen.batch_count = seen.batches_read = seen.point_count = seen.points_read = 0;
    return solver;
}

vec iterate(void)
{
    require(ro_solver_iterate(solver));
    return vec_of(ro_solver_point(solver));
}

batch next_batch(void)
{
    cr_assert_lt(seen.batches_read, seen.batch_count, "the solver took fewer batches");
    return seen.batches[seen.batches_read++];
}

vec next_visit(void)
{
    cr_assert_lt(seen.points_read, seen.point_count, "the solver tried fewer points");
    return seen.points[seen.points_read++];
}

bool visited(vec x)
{
    for (size_t i = 0; i < seen.point_count; i++)
        if (relative_error(ENTRIES, seen.points[i].e, x.e) < 1e-10)
            return true;
    return false;
}
