/* The conformance suite catches a mistake planted in each operation of the sphere. */
#include "support/catalogue.h"

#include "manifolds/sphere.h"

enum { N = 5 };

static ro_status random_off(const ro_manifold *m, double *x, ro_workspace *w)
{
    ro_random_normal(w, ro_point_size(m), x);
    return RO_OK;
}

static double lopsided_inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    return ro_flat_inner(x, u, v, w) + u[0] * v[1] - u[1] * v[0];
}

static void half_projection(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    ro_vec_add(N, 1, z, -ro_flat_inner(x, x->values, z, w) / 2, x->values, u);
}

static void unwritten_entry(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    double all[N];
    ro_sphere_ops.project(x, z, all, w);
    ro_vec_copy(N - 1, all, u);
}

static void greedy_projection(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    ro_scratch(w, 1000);
    ro_sphere_ops.project(x, z, u, w);
}

static ro_status double_step(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    double twice[N];
    ro_vec_scale(N, 2, u, twice);
    return ro_sphere_ops.retract(x, twice, y, w);
}

static ro_status chord(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    ro_sphere_ops.project(x, y->values, u, w);
    return RO_OK;
}

static ro_status chord_length(const ro_point *x, const ro_point *y, double *d, ro_workspace *w)
{
    *d = sqrt(fmax(0, 2 - 2 * ro_flat_inner(x, x->values, y->values, w)));
    return RO_OK;
}

static ro_status project_at_end(const ro_point *x, const ro_point *y, const double *u, double *v,
                                ro_workspace *w)
{
    (void)x;
    ro_sphere_ops.project(y, u, v, w);
    return RO_OK;
}

/* A curve with the right velocity that veers sideways. */
static ro_status veering(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    double bent[N];
    ro_vec_copy(N, u, bent);
    bent[0] += ro_flat_inner(x, u, u, w);
    return ro_sphere_ops.retract(x, bent, y, w);
}

static ro_status no_curvature(const ro_point *x, const double *egrad, const double *ehess,
                              const double *u, double *hess, ro_workspace *w)
{
    (void)egrad, (void)u;
    ro_sphere_ops.project(x, ehess, hess, w);
    return RO_OK;
}

static void axes_as_basis(const ro_point *x, double *basis, ro_workspace *w)
{
    (void)x, (void)w;
    ro_mat_identity(ro_mat_real(basis, N - 1, N));
}

static ro_status unmended(const ro_manifold *m, const double *z, double *x, ro_workspace *w)
{
    (void)w;
    ro_vec_copy(ro_point_size(m), z, x);
    return RO_OK;
}

static size_t square_layout(const ro_manifold *m, ro_layout *layouts)
{
    (void)m;
    *layouts = (ro_layout){.axes = 2, .shape = {N, N}};
    return 1;
}

static double coarse(const ro_point *x, ro_workspace *w)
{
    return ro_point_scale(x, w);
}

static ro_status all_but_the_last(ro_operation op, const ro_many *b, ro_workspace *w)
{
    for (size_t i = 0; i + 1 < b->count; i++)
        RO_TRY(ro_many_item(op, b, i, w));
    return RO_OK;
}

static ro_manifold_ops sphere(void)
{
    ro_manifold_ops ops = ro_sphere_ops;
    ops.name = "planted";
    return ops;
}

static ro_status check(const ro_manifold_ops *ops, size_t dimension, ro_conformance *report)
{
    ro_manifold *m;
    const ro_manifold_sizes sizes = {dimension, N, .scratch_size = 32};
    assert_ok(ro_manifold_create(&m, ops, &sizes, &(ro_shape){RO_REAL, 1, N}, sizeof(ro_shape)));
    const ro_status status = ro_check_manifold(m, NULL, report);
    ro_manifold_destroy(m);
    return status;
}

#define PLANT(field, mistake, words)                                                               \
    do {                                                                                           \
        ro_manifold_ops planted = ops;                                                             \
        planted.field = mistake;                                                                   \
        assert_refused(check(&planted, N - 1, NULL), RO_BAD_ARGUMENT, words);                      \
    } while (0)

Test(planted, each_mistake_is_caught_and_named)
{
    ro_manifold_ops ops = sphere();
    PLANT(random_point, random_off, "`random_point`");
    PLANT(inner, lopsided_inner, "`inner`");
    PLANT(project, half_projection, "`project`");
    PLANT(convert_gradient, ro_flat_project, "`convert_gradient`");
    PLANT(convert_gradient, unwritten_entry, "entry 4 is NaN");
    PLANT(retract, ro_flat_step, "`retract` stays on the manifold");
    PLANT(transport, ro_flat_transport, "`transport`");
    PLANT(inverse_retract, chord, "`inverse_retract`");
    PLANT(log, chord, "`log`");
    PLANT(exp, ro_sphere_ops.retract, "undoes `exp`");
    PLANT(dist, chord_length, "`dist`");
    PLANT(parallel_transport, project_at_end, "`parallel_transport`");
    PLANT(convert_hessian, no_curvature, "`convert_hessian`");
    PLANT(project, greedy_projection, "`scratch_size`");
    PLANT(basis, axes_as_basis, "`basis`");
    PLANT(project_point, unmended, "`project_point`");
    PLANT(layouts, square_layout, "`layouts`");
    PLANT(traits, RO_FLAT, "`traits`");
    PLANT(resolution, coarse, "`resolution`");
    PLANT(many[RO_OP_LOG], all_but_the_last, "`many`");
    ops.prepare_hessian = ro_flat_project;
    PLANT(apply_hessian, no_curvature, "`apply_hessian`");
    ops.prepare_hessian = NULL;
    assert_refused(check(&ops, N, NULL), RO_BAD_ARGUMENT, "`dimension`");

    /* With no other operation to disagree, the metric alone must show these. */
    ops.log = ops.inverse_retract = NULL;
    ops.dist = NULL;
    PLANT(retract, double_step, "`retract` starts with the velocity");
    PLANT(exp, veering, "does not accelerate");
    ops.exp = NULL;
    PLANT(convert_hessian, no_curvature, "second derivative");
}

Test(planted, the_report_has_the_laws_of_the_operations_that_exist)
{
    ro_manifold_ops ops = sphere();
    ro_conformance all, fewer;
    assert_ok(check(&ops, N - 1, &all));
    ops.convert_hessian = NULL;
    assert_ok(check(&ops, N - 1, &fewer));
    cr_expect_eq(fewer.count, all.count - 3);
    for (size_t i = 0; i < fewer.count; i++) {
        cr_expect_str_neq(fewer.laws[i].operation, "convert_hessian");
        cr_expect_leq(fewer.laws[i].error, fewer.laws[i].tolerance);
    }
}
