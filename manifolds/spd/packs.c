#include "manifolds/spd/packs.h"

#include "linalg/vector.h"

ro_stack ro_stack_of(const ro_manifold *m, size_t count, const double *matrices,
                     const double *weights)
{
    const size_t n = ((const ro_cone *)m->data)->n;
    const ro_pack_kernels *kernels = ro_pack_kernels_for(n, count);
    return (ro_stack){m, kernels, n, kernels->lanes, count, matrices, weights};
}

ro_status ro_stack_pool(const ro_stack *s, size_t threads, ro_thread_pool **pool)
{
    const size_t n = s->n, packs = 6 * s->lanes * (n * n + n + RO_ARENA_ALIGNMENT);
    return ro_thread_pool_create(
        pool, threads, ro_pack_scratch(n) + packs + ro_workspace_size(s->manifold), 2 * n * n);
}

size_t ro_stack_grain(const ro_stack *s, size_t cubes)
{
    const size_t n = s->n + 3; /* small orders cost more than their cubes */
    const size_t packs = (ro_grain(cubes * n * n * n) + s->lanes - 1) / s->lanes;
    const size_t plenty =
        s->count / s->lanes / 32; /* leaves enough chunks to balance the threads */
    return (packs > plenty ? packs : plenty < 8 * packs ? plenty : 8 * packs) * s->lanes;
}

ro_pack ro_stack_pack(const ro_stack *s, const size_t *indices, size_t at, size_t end)
{
    ro_pack pack;
    pack.count = end - at < s->lanes ? end - at : s->lanes;
    for (size_t l = 0; l < s->lanes; l++) {
        const size_t k = l < pack.count ? at + l : end - 1, i = indices ? indices[k] : k;
        pack.indices[l] = i;
        pack.matrices[l] = s->matrices + i * s->n * s->n;
        pack.weights[l] = l >= pack.count ? 0 : s->weights ? s->weights[i] : 1;
    }
    return pack;
}

double *ro_pack_zeros(const ro_stack *s, size_t entries, ro_workspace *w)
{
    double *pack = ro_scratch(w, entries * s->lanes);
    ro_vec_zero(entries * s->lanes, pack);
    return pack;
}

static void put_lane(const ro_stack *s, size_t entries, const double *from, size_t l, double *pack)
{
    for (size_t e = 0; e < entries; e++)
        pack[e * s->lanes + l] = from[e];
}

double *ro_pack_spread(const ro_stack *s, const double *matrix, ro_arena *a)
{
    double *pack = ro_arena_take(a, s->n * s->n * s->lanes);
    s->kernels->spread(s->n * s->n, matrix, pack);
    return pack;
}

typedef struct {
    const ro_stack *stack;
    const char *name;
} survey;

static ro_status survey_chunk(void *context, size_t begin, size_t end, double *sums,
                              ro_workspace *w)
{
    const survey *job = context;
    const ro_stack *s = job->stack;
    const size_t size = s->n * s->n;
    double *sum = ro_pack_zeros(s, size, w), *inverse_sum = ro_pack_zeros(s, size, w);
    for (size_t at = begin; at < end; at += s->lanes) {
        const ro_pack pack = ro_stack_pack(s, NULL, at, end);
        const unsigned suspects =
            s->kernels->survey(s->n, pack.matrices, pack.weights, RO_CONE_ASYMMETRY,
                               ro_cone_singular_condition(s->n), sum, inverse_sum, &w->arena);
        for (size_t l = 0; suspects && l < pack.count; l++) {
            RO_ARENA_FRAME(&w->arena);
            ro_point suspect;
            if (suspects >> l & 1)
                RO_TRY(ro_blame_at(job->name, at + l,
                                   ro_point_wrap(&suspect, s->manifold, pack.matrices[l], w)));
        }
    }
    s->kernels->fold(size, sum, sums);
    s->kernels->fold(size, inverse_sum, sums + size);
    return RO_OK;
}

ro_status ro_stack_survey(const ro_stack *s, const char *name, ro_thread_pool *pool, size_t threads,
                          double *sums)
{
    survey context = {s, name};
    const ro_job job = {survey_chunk,         &context,        s->count,
                        ro_stack_grain(s, 1), 2 * s->n * s->n, sums};
    return ro_thread_pool_run(pool, threads, &job);
}

ro_pack_base ro_pack_base_of(const ro_stack *s, const ro_point *x, ro_arena *a)
{
    const ro_mat X = ro_mat_take(a, RO_REAL, s->n, s->n);
    ro_mat_sym_of(ro_cone_matrix(x, x->values), X);
    return (ro_pack_base){x, ro_pack_spread(s, X.v, a),
                          ro_pack_spread(s, ro_cone_inverse_factor_of(x).v, a)};
}

static ro_status relate_lane(const ro_stack *s, const ro_point *x, const double *matrix, size_t l,
                             double *logs, double *vectors, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_mat V = vectors ? ro_mat_take(&w->arena, RO_REAL, s->n, s->n) : (ro_mat){0};
    double *own_logs = ro_scratch(w, s->n);
    ro_point y;
    RO_TRY(ro_point_wrap(&y, s->manifold, matrix, w));
    RO_TRY(ro_affine_relate_carefully(x, &y, V, own_logs, w));
    put_lane(s, s->n, own_logs, l, logs);
    if (vectors)
        put_lane(s, s->n * s->n, V.v, l, vectors);
    return RO_OK;
}

ro_status ro_pack_relate(const ro_stack *s, const ro_pack_base *base, const ro_pack *pack,
                         const double *packed, double *logs, double *vectors, ro_workspace *w)
{
    const unsigned doubtful =
        s->kernels->relate(s->n, packed, base->values, base->whitener, logs, vectors, &w->arena);
    for (size_t l = 0; doubtful && l < s->lanes; l++)
        if (doubtful >> l & 1)
            RO_TRY(ro_blame_at("sample", pack->indices[l],
                               relate_lane(s, base->x, pack->matrices[l], l, logs, vectors, w)));
    return RO_OK;
}
