/* Affine-invariant logarithms and distances of many pairs of small real matrices, a pair in each
 * vector lane. Powers of the manifold and the functions on batches run on these. */
#include "geometry/many.h"
#include "manifolds/spd/metrics.h"
#include "manifolds/spd/packs.h"

#include <math.h>

enum { LARGEST_ORDER = 48 };

/* The pairs of one pack. Lanes past `count` repeat the last. */
typedef struct {
    size_t count;
    ro_point x[RO_MOST_LANES], y[RO_MOST_LANES];
} pairs;

/* squares = each lane's squared distance, and `whitened`, unless NULL, the lower triangle of its
 * logarithm in the Cholesky frame. Returns the lanes that are not to be trusted. */
static unsigned relate(const ro_stack *s, const pairs *p, double *squares, double *whitened,
                       ro_workspace *w)
{
    const size_t size = s->n * s->n, lanes = s->lanes;
    const double *xs[RO_MOST_LANES], *ys[RO_MOST_LANES];
    double ones[RO_MOST_LANES];
    double *x = ro_scratch(w, size * lanes), *y = ro_scratch(w, size * lanes);
    double *whitener = ro_scratch(w, size * lanes), *logs = ro_scratch(w, s->n * lanes);
    double *vectors = whitened ? ro_scratch(w, size * lanes) : NULL;
    for (size_t l = 0; l < lanes; l++) {
        const double *inverse = ro_cone_inverse_factor_of(&p->x[l]).v;
        for (size_t e = 0; e < size; e++)
            whitener[e * lanes + l] = inverse[e];
        xs[l] = p->x[l].values;
        ys[l] = p->y[l].values;
        ones[l] = 1;
    }
    s->kernels->pack(s->n, xs, x);
    s->kernels->pack(s->n, ys, y);
    const unsigned doubtful = s->kernels->relate(s->n, y, x, whitener, logs, vectors, &w->arena);
    s->kernels->add_logs(s->n, ones, logs, vectors, squares, whitened, &w->arena);
    return doubtful;
}

static ro_status distances(const ro_stack *s, const pairs *p, ro_strided d, ro_workspace *w)
{
    double *squares = ro_pack_zeros(s, 1, w);
    const unsigned doubtful = relate(s, p, squares, NULL, w);
    for (size_t l = 0; l < p->count; l++) {
        *ro_item(d, l) = sqrt(squares[l]);
        if (doubtful >> l & 1)
            RO_TRY(ro_point_dist(&p->x[l], &p->y[l], ro_item(d, l), w));
    }
    return RO_OK;
}

static ro_status logarithms(const ro_stack *s, const pairs *p, ro_strided out, ro_workspace *w)
{
    const size_t size = s->n * s->n;
    double *whitened = ro_pack_zeros(s, size, w);
    const unsigned doubtful = relate(s, p, ro_pack_zeros(s, 1, w), whitened, w);
    for (size_t l = 0; l < p->count; l++) {
        double *u = ro_item(out, l);
        if (doubtful >> l & 1) {
            RO_TRY(ro_point_log(&p->x[l], &p->y[l], u, w));
            continue;
        }
        for (size_t e = 0; e < size; e++)
            u[e] = whitened[e * s->lanes + l];
        ro_mat_mirror(ro_cone_matrix(&p->x[l], u));
        ro_affine_colour(&p->x[l], ro_cone_matrix(&p->x[l], u), u, w);
    }
    return RO_OK;
}

static ro_status run(ro_status (*work)(const ro_stack *, const pairs *, ro_strided, ro_workspace *),
                     const ro_many *all, ro_workspace *w)
{
    const ro_stack s = ro_stack_of(all->manifold, RO_MOST_LANES, NULL, NULL);
    for (size_t at = 0; at < all->count; at += s.lanes) {
        RO_ARENA_FRAME(&w->arena);
        pairs p = {.count = all->count - at < s.lanes ? all->count - at : s.lanes};
        for (size_t l = 0; l < s.lanes; l++) {
            const size_t i = at + (l < p.count ? l : p.count - 1);
            p.x[l] = ro_item_point(all->manifold, all->x, i);
            p.y[l] = ro_item_point(all->manifold, all->y, i);
        }
        RO_TRY(work(&s, &p, (ro_strided){ro_item(all->out, at), all->out.stride}, w));
    }
    return RO_OK;
}

static ro_status many(ro_operation op, const ro_many *all, ro_workspace *w)
{
    return run(op == RO_OP_DIST ? distances : logarithms, all, w);
}

void ro_affine_add_pairs(ro_manifold *m)
{
    const ro_cone *cone = m->data;
    const size_t n = cone->n;
    if (cone->field != RO_REAL || n > LARGEST_ORDER)
        return;
    m->ops.many[RO_OP_LOG] = m->ops.many[RO_OP_DIFFERENCE] = m->ops.many[RO_OP_INVERSE_RETRACT] =
        many;
    m->ops.many[RO_OP_DIST] = many;
    m->sizes.scratch_size += ro_pack_scratch(n) + RO_MOST_LANES * (5 * n * n + n + 1);
}
