#include "manifolds/spd/packs.h"

#include "linalg/vector.h"

/* Above this order the eigensolver is bound by its arithmetic, and groups only fill the cache. */
enum { LARGEST_ABREAST = 32 };

ro_cone_set ro_cone_set_of(const ro_manifold *m, size_t count, const double *matrices,
                           const double *weights)
{
    const ro_cone *cone = m->data;
    const ro_pack_kernels *k = ro_pack_kernels_for(cone->field, cone->n, count);
    const size_t packs = k->lanes > 1 && cone->n <= LARGEST_ABREAST ? RO_PACKS_ABREAST : 1;
    return (ro_cone_set){
        m,     k,        cone->field, cone->n, m->sizes.point_size, k->lanes, packs * k->lanes,
        count, matrices, weights};
}

ro_status ro_cone_set_pool(const ro_cone_set *s, size_t threads, ro_thread_pool **pool)
{
    const size_t packs = 6 * s->width * (s->size + s->n + RO_ARENA_ALIGNMENT);
    const size_t scratch = ro_pack_scratch(s->field, s->n) + packs + ro_workspace_size(s->manifold);
    return ro_thread_pool_create(pool, threads, scratch, 2 * s->size + 2);
}

size_t ro_cone_set_grain(const ro_cone_set *s, size_t cubes)
{
    const size_t n = s->n + 3; /* small orders cost more than their cubes */
    const size_t groups = (ro_grain(cubes * s->field * n * n * n) + s->width - 1) / s->width;
    const size_t plenty = s->count / s->width / 12; /* leaves chunks to balance the threads */
    return (groups > plenty ? groups : plenty < 8 * groups ? plenty : 8 * groups) * s->width;
}

void ro_cone_set_group(const ro_cone_set *s, const size_t *indices, size_t at, size_t end,
                       ro_lane_group *g)
{
    const size_t count = g->count = ro_min(end - at, s->width);
    g->packs = (count + s->lanes - 1) / s->lanes;
    for (size_t l = 0; l < s->width; l++) {
        const size_t k = ro_min(at + l, end - 1), i = indices ? indices[k] : k;
        g->indices[l] = i;
        g->matrices[l] = s->matrices + i * s->size;
        g->weights[l] = l >= count ? 0 : s->weights ? s->weights[i] : 1;
    }
}

void ro_pack_load(const ro_cone_set *s, const ro_lane_group *g, double *packs)
{
    for (size_t l = 0; l < g->count; l += s->lanes) {
        s->kernels->gather(s->size, g->matrices + l, packs + l * s->size);
        s->kernels->symmetrize(s->n, packs + l * s->size);
    }
}

unsigned ro_pack_load_checked(const ro_cone_set *s, const ro_lane_group *g, double *packs)
{
    unsigned doubtful = 0;
    for (size_t l = 0; l < g->count; l += s->lanes) {
        double *pack = packs + l * s->size;
        s->kernels->gather(s->size, g->matrices + l, pack);
        doubtful |= s->kernels->check_and_symmetrize(s->n, pack, RO_CONE_ASYMMETRY) << l;
    }
    return doubtful;
}

double *ro_pack_zeros(const ro_cone_set *s, size_t size, ro_workspace *w)
{
    double *pack = ro_scratch(w, size * s->lanes);
    ro_vec_zero(size * s->lanes, pack);
    return pack;
}

double *ro_pack_spread(const ro_cone_set *s, const double *matrix, ro_arena *a)
{
    double *pack = ro_arena_take(a, s->size * s->lanes);
    s->kernels->spread(s->size, matrix, pack);
    return pack;
}

void ro_pack_put(const ro_cone_set *s, size_t size, const double *values, size_t l, double *packs)
{
    double *lane = packs + l / s->lanes * s->lanes * size + l % s->lanes;
    for (size_t e = 0; e < size; e++)
        lane[e * s->lanes] = values[e];
}

typedef struct {
    const ro_cone_set *set;
    const char *name;
} survey;

static ro_status survey_chunk(void *context, size_t begin, size_t end, double *sums,
                              ro_workspace *w)
{
    const survey *job = context;
    const ro_cone_set *s = job->set;
    double *packs = ro_scratch(w, s->size * s->width), *totals = ro_pack_zeros(s, 2 * s->size, w);
    for (size_t at = begin; at < end; at += s->width) {
        ro_lane_group g;
        ro_cone_set_group(s, NULL, at, end, &g);
        unsigned doubtful = ro_pack_load_checked(s, &g, packs);
        for (size_t l = 0; l < g.count; l += s->lanes)
            doubtful |= s->kernels->survey(s->n, packs + l * s->size, g.weights + l,
                                           ro_cone_singular_condition(s->n), totals,
                                           totals + s->size * s->lanes, &w->arena)
                        << l;
        for (size_t l = 0; doubtful && l < g.count; l++) {
            RO_ARENA_FRAME(&w->arena);
            ro_point suspect;
            if (doubtful >> l & 1)
                RO_TRY(ro_blame_at(job->name, at + l,
                                   ro_point_wrap(&suspect, s->manifold, g.matrices[l], w)));
        }
    }
    s->kernels->fold(2 * s->size, totals, sums);
    return RO_OK;
}

ro_status ro_cone_set_survey(const ro_cone_set *s, const char *name, ro_thread_pool *pool,
                             size_t threads, double *sums)
{
    survey context = {s, name};
    const ro_job job = {survey_chunk, &context, s->count, ro_cone_set_grain(s, 1),
                        2 * s->size,  sums};
    return ro_thread_pool_run(pool, threads, &job);
}

ro_pack_base ro_pack_base_of(const ro_cone_set *s, const ro_point *x, ro_arena *a)
{
    const ro_mat X = ro_mat_take(a, s->field, s->n, s->n);
    ro_mat_sym_of(ro_cone_matrix(x, x->values), X);
    return (ro_pack_base){x, ro_pack_spread(s, X.v, a),
                          ro_pack_spread(s, ro_cone_inverse_factor_of(x).v, a)};
}

static ro_status redo_lane(const ro_cone_set *s, const ro_point *x, const double *matrix, size_t l,
                           double *logs, double *vectors, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_mat V = vectors ? ro_mat_take(&w->arena, s->field, s->n, s->n) : (ro_mat){0};
    double *own_logs = ro_scratch(w, s->n);
    ro_point y;
    RO_TRY(ro_point_wrap(&y, s->manifold, matrix, w));
    RO_TRY(ro_affine_eigen_by_svd(x, &y, V, own_logs, w));
    ro_pack_put(s, s->n, own_logs, l, logs);
    if (vectors)
        ro_pack_put(s, s->size, V.v, l, vectors);
    return RO_OK;
}

ro_status ro_pack_generalized_eigen(const ro_cone_set *s, const ro_pack_base *base,
                                    const ro_lane_group *g, const double *packs, double *logs,
                                    double *vectors, ro_workspace *w)
{
    const ro_pencils pencils = {
        s->n, g->packs, packs, base->values, base->whitener, RO_TRUSTED_CONDITION, logs, vectors};
    const unsigned doubtful = s->kernels->generalized_eigen(&pencils, &w->arena);
    for (size_t l = 0; doubtful >> l; l++)
        if (doubtful >> l & 1)
            RO_TRY(ro_blame_at("sample", g->indices[l],
                               redo_lane(s, base->x, g->matrices[l], l, logs, vectors, w)));
    return RO_OK;
}
