#include "statistics/mean/sample.h"

#include "linalg/vector.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static ro_status copy_weights(ro_sample *s, const double *weights, double *largest)
{
    s->weights = ro_doubles(s->shard.count);
    if (!s->weights)
        return ro_no_memory();
    for (size_t i = 0; i < s->shard.count; i++) {
        const double weight = s->weights[i] = weights ? weights[i] : 1;
        if (!(weight >= 0 && weight < INFINITY))
            return ro_fail(RO_BAD_ARGUMENT, "weight %zu is %g: weights are finite and not negative",
                           s->shard.first + i, weight);
        *largest = weight > *largest ? weight : *largest;
    }
    return RO_OK;
}

/* Each sum is of weights over a unit near the largest, and so cannot overflow. */
static ro_status weigh(ro_sample *s, const double *weights)
{
    const ro_cluster *c = s->shard.cluster;
    const double count = (double)s->shard.count;
    double largest = 0, sum = weights ? 0 : count;
    RO_TRY(ro_cluster_agree(c, copy_weights(s, weights, &largest)));
    double unit = largest / (c ? (double)c->ranks : 1);
    RO_TRY(ro_cluster_sum(c, 1, &unit));
    if (unit == 0)
        return ro_fail(RO_BAD_ARGUMENT, "every weight is 0");
    for (size_t i = 0; weights && largest > 0 && i < s->shard.count; i++)
        sum += s->weights[i] /= largest;
    if (weights && largest > 0)
        ro_vec_scale(s->shard.count, count / sum, s->weights, s->weights);
    const double own = sum * (largest / unit);
    double all = own;
    RO_TRY(ro_cluster_sum(c, 1, &all));
    s->share = own > 0 ? own / all * ((double)s->shard.total / count) : 0;
    return RO_OK;
}

static ro_status create_cloud(ro_sample *s, size_t threads)
{
    if (s->share == 0)
        return RO_OK;
    ro_workspace *w;
    RO_TRY(ro_workspace_borrow(&w, s->manifold));
    w->threads = threads;
    const ro_status status =
        s->ops->create(&s->cloud, s->manifold, s->shard.count, s->points, s->weights, w);
    ro_workspace_return(w, s->manifold);
    return status;
}

ro_status ro_sample_create(ro_sample **s, const ro_sample *outline, const double *weights,
                           size_t threads)
{
    *s = malloc(sizeof **s);
    if (!*s)
        return ro_cluster_agree(outline->shard.cluster, ro_no_memory());
    **s = *outline;
    RO_TRY(ro_cluster_agree(outline->shard.cluster, RO_OK));
    RO_TRY(weigh(*s, weights));
    return ro_shard_agree(&outline->shard, create_cloud(*s, threads));
}

void ro_sample_destroy(void *sample)
{
    ro_sample *s = sample;
    if (!s)
        return;
    if (s->cloud)
        s->ops->destroy(s->cloud);
    free(s->weights);
    free(s);
}

static ro_status estimate_of(const ro_sample *s, size_t count, const double *points,
                             const double *weights, double *x, ro_workspace *w)
{
    void *cloud = NULL;
    ro_status status = s->ops->create(&cloud, s->manifold, count, points, weights, w);
    if (status == RO_OK)
        status = s->ops->estimate(cloud, x, w);
    if (cloud)
        s->ops->destroy(cloud);
    return status;
}

/* The estimate from the ranks' estimates. x holds this rank's, if it has one. */
static ro_status pool_estimates(const ro_sample *s, double *x, ro_workspace *w)
{
    const ro_cluster *c = s->shard.cluster;
    const size_t size = ro_point_size(s->manifold);
    double *points = ro_doubles(c->ranks * (size + 1));
    ro_status status = ro_cluster_agree(c, points ? RO_OK : ro_no_memory());
    if (status == RO_OK && points) {
        double *weights = points + c->ranks * size;
        ro_vec_zero(c->ranks * (size + 1), points);
        ro_vec_copy(s->cloud ? size : 0, x, points + c->rank * size);
        weights[c->rank] = s->share * (double)s->shard.count / (double)s->shard.total;
        status = ro_cluster_sum(c, c->ranks * (size + 1), points);
        size_t count = 0;
        for (size_t r = 0; r < c->ranks; r++) {
            ro_vec_copy(size, points + r * size, points + count * size);
            weights[count] = weights[r];
            count += weights[r] > 0;
        }
        ro_vec_scale(count, (double)count, weights, weights);
        if (status == RO_OK)
            status = ro_cluster_agree(c, estimate_of(s, count, points, weights, x, w));
    }
    free(points);
    return status;
}

ro_status ro_sample_start(void *sample, double *x, ro_workspace *w)
{
    const ro_sample *s = sample;
    const ro_shard *shard = &s->shard;
    const size_t size = ro_point_size(s->manifold);
    if (s->random_start) {
        const size_t i = gsl_rng_uniform_int(&w->rng, shard->total);
        const bool here = i >= shard->first && i < shard->first + shard->count;
        if (here)
            ro_vec_copy(size, s->points + (i - shard->first) * size, x);
        return ro_cluster_spread(shard->cluster, here, size, x);
    }
    RO_TRY(ro_cluster_agree(shard->cluster, s->cloud ? s->ops->estimate(s->cloud, x, w) : RO_OK));
    return shard->cluster && shard->cluster->ranks > 1 ? pool_estimates(s, x, w) : RO_OK;
}

double *ro_sample_sums(const ro_sample *s, const ro_batch *b, ro_cloud_fn fn, const double *u,
                       size_t count)
{
    const ro_batch own = ro_shard_batch(&s->shard, b);
    double *sums = ro_scratch(b->workspace, count + 1);
    ro_vec_zero(count, sums);
    const ro_status status = s->cloud && own.count ? fn(s, &own, u, sums) : RO_OK;
    if (s->share != 1)
        ro_vec_scale(count, s->share, sums, sums);
    return ro_cluster_total(s->shard.cluster, count, sums, status) == RO_OK ? sums : NULL;
}

double ro_resolution(const ro_point *x, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_manifold_sizes *sizes = &x->manifold->sizes;
    if (sizes->point_size != sizes->ambient_size)
        return DBL_EPSILON * ro_point_scale(x, w);
    double *change = ro_scratch(w, sizes->point_size), *u = ro_scratch(w, sizes->tangent_size);
    for (size_t i = 0; i < sizes->point_size; i++) /* signs with no period */
        change[i] = (__builtin_parityl(i) ? -DBL_EPSILON : DBL_EPSILON) * x->values[i];
    ro_point_project(x, change, u, w);
    return fmax(ro_point_norm(x, u, w), DBL_EPSILON * ro_point_scale(x, w));
}
