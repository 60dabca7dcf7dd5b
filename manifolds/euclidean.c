/* Vector spaces with the Frobenius metric: R^n, C^n, and the symmetric and skew matrices. */
#include "geometry/chords.h"
#include "geometry/group_law.h"
#include "geometry/many.h"
#include "manifolds/shape.h"

typedef struct {
    ro_shape shape;
    int sign; /* A^T = sign A; 0 for no constraint */
} space;

/* `out` may be v. */
static void restrict_to_space(const ro_manifold *m, const double *v, double *out)
{
    const space *s = m->data;
    if (s->sign)
        (s->sign > 0 ? ro_mat_sym_of : ro_mat_skew_of)(ro_shaped(m, v), ro_shaped(m, out));
    else if (out != v)
        ro_vec_copy(m->sizes.point_size, v, out);
}

static ro_status contains(const ro_point *x, ro_workspace *w)
{
    const space *s = ro_point_data(x);
    if (!s->sign)
        return RO_OK;
    const ro_mat X = ro_matrix(x), rest = ro_mat_like(&w->arena, X);
    const double slack = RO_SLACK / 2 * ro_mat_norm(X);
    (s->sign > 0 ? ro_mat_skew_of : ro_mat_sym_of)(X, rest);
    return ro_vec_within(X.rows * X.cols, rest.v, -slack, slack) ? RO_OK
                                                                 : ro_check_reflection(X, s->sign);
}

static ro_status random_point(const ro_manifold *m, double *x, ro_workspace *w)
{
    ro_random_normal(w, m->sizes.point_size, x);
    restrict_to_space(m, x, x);
    return RO_OK;
}

static void project(const ro_point *x, const double *z, double *u, ro_workspace *w)
{
    (void)w;
    restrict_to_space(x->manifold, z, u);
}

static ro_status convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                 const double *u, double *hess, ro_workspace *w)
{
    (void)egrad, (void)u;
    project(x, ehess, hess, w);
    return RO_OK;
}

static ro_status step(const ro_point *x, const double *u, double *y, ro_workspace *w)
{
    ro_flat_step(x, u, y, w);
    restrict_to_space(x->manifold, y, y);
    return RO_OK;
}

static ro_status difference(const ro_point *x, const ro_point *y, double *u, ro_workspace *w)
{
    (void)w;
    ro_vec_add(x->manifold->sizes.point_size, 1, y->values, -1, x->values, u);
    return RO_OK;
}

static ro_status project_point(const ro_manifold *m, const double *z, double *x, ro_workspace *w)
{
    (void)w;
    restrict_to_space(m, z, x);
    return RO_OK;
}

/* The unit vectors; or the entries of the upper triangle, by rows, each with its mirror image. */
static void basis(const ro_point *x, double *e, ro_workspace *w)
{
    (void)w;
    const space *s = ro_point_data(x);
    const size_t size = x->manifold->sizes.point_size, n = s->shape.rows;
    ro_vec_zero(x->manifold->sizes.dimension * size, e);
    if (!s->sign) {
        ro_mat_shift(ro_mat_real(e, size, size), 1);
        return;
    }
    for (size_t i = 0; i < n; i++)
        for (size_t j = s->sign > 0 ? i : i + 1; j < n; j++, e += size) {
            e[j * n + i] = s->sign * M_SQRT1_2;
            e[i * n + j] = i == j ? 1 : M_SQRT1_2;
        }
}

enum { BLOCK_SIZE = 1024 }; /* doubles of the differences that are measured together */

/* |x| for the scale, and |y - x| for the distance. */
static ro_status many_lengths(ro_operation op, const ro_many *all, ro_workspace *w)
{
    const size_t size = all->manifold->sizes.point_size, block = BLOCK_SIZE / size;
    const ro_strided chords = {ro_scratch(w, BLOCK_SIZE), size};
    for (size_t first = 0; first < all->count; first += block) {
        const ro_many b = ro_many_slice(all, first, ro_min(block, all->count - first));
        const ro_strided v = op == RO_OP_DIST ? chords : b.x.values;
        if (op == RO_OP_DIST)
            ro_many_add(b.count, size, b.y.values, -1, b.x.values, chords);
        ro_kernels.geodesic_wide->dots(b.count, size, v, v, b.out);
        for (size_t i = 0; i < b.count; i++) {
            double *out = ro_item(b.out, i);
            *out = *out > 1e-280 && *out < 1e280 ? sqrt(*out) : ro_vec_norm(size, ro_item(v, i));
        }
    }
    return RO_OK;
}

static void zero(const ro_manifold *m, double *x)
{
    ro_vec_zero(m->sizes.point_size, x);
}

static ro_status add(const ro_manifold *m, const double *x, const double *y, double *z,
                     ro_workspace *w)
{
    return step(&(ro_point){m, (double *)x, NULL}, y, z, w);
}

static void negate(const ro_manifold *m, const double *x, double *y)
{
    ro_vec_scale(m->sizes.point_size, -1, x, y);
}

static const ro_group_law addition = {zero, add, negate, ro_group_exp_by_geodesic,
                                      ro_group_log_by_geodesic};

static ro_status create(ro_manifold **m, const char *name, space s, const char *options)
{
    RO_TRY(ro_shape_begin(m, &s.shape, NULL, options, NULL));
    ro_manifold_ops ops = {.size = sizeof ops,
                           .name = name,
                           .contains = contains,
                           .random_point = random_point,
                           .inner = ro_flat_inner,
                           .project = project,
                           .convert_gradient = project,
                           .retract = step,
                           .norm = ro_flat_norm,
                           .scale = ro_flat_scale,
                           .transport = ro_flat_transport,
                           .difference = difference,

                           .exp = step,
                           .log = difference,
                           .dist = ro_dist_by_log,
                           .parallel_transport = ro_flat_transport,
                           .inverse_retract = difference,
                           .convert_hessian = convert_hessian,
                           .project_point = project_point,
                           .traits = RO_DOT_METRIC | (s.sign ? 0U : RO_FLAT),
                           .layouts = s.sign ? ro_matrix_layouts : ro_vector_layouts,
                           .basis = basis};
    const size_t size = ro_shape_size(s.shape), n = s.shape.rows;
    const size_t dimension = s.sign ? n * (n - 1) / 2 + (s.sign > 0 ? n : 0) : size;
    const ro_manifold_sizes sizes = {dimension, size,
                                     .scratch_size = size + BLOCK_SIZE + RO_ARENA_ALIGNMENT};
    static const ro_operation maps[] = {
        RO_OP_CONTAINS, RO_OP_PROJECT,   RO_OP_CONVERT_GRADIENT,  RO_OP_CONVERT_HESSIAN,
        RO_OP_RETRACT,  RO_OP_EXP,       RO_OP_DIFFERENCE,        RO_OP_INVERSE_RETRACT,
        RO_OP_LOG,      RO_OP_TRANSPORT, RO_OP_PARALLEL_TRANSPORT};
    for (size_t i = 0; !s.sign && i < sizeof maps / sizeof *maps; i++)
        ops.many[maps[i]] = ro_flat_many;
    ops.many[RO_OP_SCALE] = ops.many[RO_OP_DIST] = size <= BLOCK_SIZE ? many_lengths : NULL;
    RO_TRY(ro_manifold_create(m, &ops, &sizes, &s, sizeof s));
    (*m)->law = &addition;
    return ro_adopt_embedding(m, &(ro_embedding){RO_CHORD_ITSELF, size, 1, .exact = true});
}

ro_status ro_euclidean_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, "euclidean", (space){{RO_REAL, n, 1}, 0}, options);
}

ro_status ro_complex_euclidean_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, "complex-euclidean", (space){{RO_COMPLEX, n, 1}, 0}, options);
}

ro_status ro_symmetric_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, "symmetric", (space){{RO_REAL, n, n}, 1}, options);
}

ro_status ro_skew_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, "skew", (space){{RO_REAL, n, n}, -1}, options);
}
