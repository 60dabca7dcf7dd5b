#include "check/conformance.h"

#include "linalg/vector.h"

#include <math.h>
#include <stdio.h>

bool ro_trial_note(ro_trial *t, ro_status status)
{
    if (status != RO_OK && t->status == RO_OK) {
        t->status = status;
        snprintf(t->message, sizeof t->message, "%s", ro_last_error());
    }
    return status == RO_OK;
}

size_t ro_trial_longest(const ro_manifold *m)
{
    const ro_manifold_sizes *s = &m->sizes;
    const size_t vector = s->tangent_size > s->ambient_size ? s->tangent_size : s->ambient_size;
    return s->point_size > vector ? s->point_size : vector;
}

double *ro_trial_zeros(ro_trial *t)
{
    double *zeros = ro_scratch(t->store, ro_trial_longest(t->m));
    ro_vec_zero(ro_trial_longest(t->m), zeros);
    return zeros;
}

double *ro_trial_noise(ro_trial *t)
{
    double *noise = ro_trial_zeros(t);
    ro_random_normal(t->w, ro_trial_longest(t->m), noise);
    return noise;
}

/* Room for an output, holding NaN: an operation must not read it, and must write all of it. */
static double *blank(ro_trial *t)
{
    double *out = ro_trial_zeros(t);
    for (size_t i = 0; i < t->m->sizes.tangent_size; i++)
        out[i] = NAN;
    return out;
}

/* An output, unless it is unfit to be passed on. */
static double *vetted(ro_trial *t, ro_status status, double *out)
{
    if (status == RO_OK)
        status = ro_blame("the result", ro_check_finite(t->m->sizes.tangent_size, out));
    return ro_trial_note(t, status) ? out : ro_trial_zeros(t);
}

double *ro_trial_mix(ro_trial *t, double a, const double *u, double b, const double *v)
{
    double *sum = ro_trial_zeros(t);
    ro_vec_add(t->m->sizes.tangent_size, a, u, b, v, sum);
    return sum;
}

ro_point ro_trial_move(ro_trial *t, ro_step_fn *step, const ro_point *x, double s, const double *u)
{
    ro_point y = ro_point_scratch(t->m, t->store);
    return ro_trial_note(t, step(x, ro_trial_mix(t, s, u, 0, u), &y, t->w)) ? y : *x;
}

double *ro_trial_aim(ro_trial *t, ro_aim_fn *aim, const ro_point *x, const ro_point *y)
{
    double *u = blank(t);
    return vetted(t, aim(x, y, u, t->w), u);
}

double *ro_trial_carry(ro_trial *t, ro_carry_fn *carry, const ro_point *x, const ro_point *y,
                       const double *u)
{
    double *v = blank(t);
    return vetted(t, carry(x, y, u, v, t->w), v);
}

double *ro_trial_project(ro_trial *t, const ro_point *x, const double *z)
{
    double *u = blank(t);
    ro_point_project(x, z, u, t->w);
    return vetted(t, RO_OK, u);
}

double *ro_trial_gradient(ro_trial *t, const double *egrad)
{
    double *grad = blank(t);
    ro_point_convert_gradient(&t->x, egrad, grad, t->w);
    return vetted(t, RO_OK, grad);
}

double ro_trial_gap(ro_trial *t, const ro_point *x, double a, const double *u, const double *v)
{
    return ro_point_norm(x, ro_trial_mix(t, a, u, -1, v), t->w);
}

double ro_trial_mismatch(ro_trial *t, size_t count, const double *a, const double *b, double size)
{
    double *difference = ro_trial_zeros(t);
    ro_vec_add(count, 1, a, -1, b, difference);
    const double miss = ro_vec_norm(count, difference);
    return miss == 0 ? 0 : miss / size;
}

double ro_trial_normal_part(ro_trial *t, const ro_point *x, const double *u)
{
    const ro_manifold_sizes *s = &t->m->sizes;
    if (s->tangent_size != s->ambient_size || s->dimension == 0)
        return 0;
    const double size = ro_vec_norm(s->tangent_size, u) + ro_vec_norm(s->tangent_size, t->u);
    return ro_trial_mismatch(t, s->tangent_size, ro_trial_project(t, x, u), u, size);
}

double ro_worse(double a, double b)
{
    return a > b || isnan(a) ? a : b;
}
