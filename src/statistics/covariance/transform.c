/* One congruence on many matrices. */
#include "statistics/covariance/set.h"

#include "linalg/vector.h"
#include "manifolds/spd/cone.h"

typedef struct {
    ro_matrix_set in, out;
    ro_mat B;
} congruence;

static ro_status transform_one(const void *context, size_t index, ro_arena *a)
{
    const congruence *c = context;
    const ro_mat given = ro_matrix_set_at(&c->in, index), A = ro_mat_like(a, given);
    const ro_mat out = ro_matrix_set_at(&c->out, index);
    ro_mat_sym_of(given, A);
    ro_mat_congruence(c->B, A, out, a);
    if (!ro_vec_finite(out.field * out.rows * out.cols, out.v))
        return ro_fail(RO_UNDEFINED, "the result overflows");
    return RO_OK;
}

ro_status ro_covariance_transform(size_t n, bool is_complex, size_t count, const double *matrices,
                                  size_t rows, const double *b, double *out)
{
    congruence c;
    RO_NEED(b);
    RO_TRY(ro_matrix_set_of(&c.in, is_complex, count, n, n, matrices, "matrices"));
    RO_TRY(ro_matrix_set_of(&c.out, is_complex, count, rows, rows, out, "out"));
    c.B = ro_mat_view(c.in.first.field, b, rows, n);
    RO_TRY(ro_blame("b", ro_check_finite(c.B.field * rows * n, b)));
    RO_TRY(ro_matrix_set_check_finite(&c.in));
    const size_t size = c.B.field * n * (n + rows);
    return ro_matrix_set_each(&c.in, "sample", 2 * rows * size, size + 2UL * RO_ARENA_ALIGNMENT,
                              transform_one, &c);
}

static ro_status find_inverse_root(ro_mat C, ro_mat *inverse_root, ro_arena *a)
{
    const ro_mat L = ro_mat_like(a, C), inverse = ro_mat_like(a, C);
    RO_TRY(ro_check_finite(C.field * C.rows * C.cols, C.v));
    RO_TRY(ro_cone_check_symmetry(C));
    RO_TRY(ro_cone_factorize(C, L, inverse));
    return ro_cone_roots(L, inverse, &(ro_mat){0}, inverse_root, a);
}

ro_status ro_covariance_recenter(size_t n, bool is_complex, size_t count, const double *matrices,
                                 const double *reference, double *out)
{
    ro_matrix_set set;
    RO_TRY(ro_matrix_set_of(&set, is_complex, 1, n, n, reference, "reference"));
    ro_arena a;
    if (!ro_arena_init(&a, ro_cone_sizes((ro_cone){.n = n, set.first.field}, 12).scratch_size))
        return ro_no_memory();
    ro_mat inverse_root = {0};
    ro_status status = ro_blame("reference", find_inverse_root(set.first, &inverse_root, &a));
    if (status == RO_OK)
        status = ro_covariance_transform(n, is_complex, count, matrices, n, inverse_root.v, out);
    ro_arena_free(&a);
    return status;
}
