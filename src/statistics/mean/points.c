#include "statistics/mean/points.h"

#include "linalg/vector.h"

#include <math.h>
#include <stdlib.h>

static ro_status copy_weights(ro_weighted_points *s, const double *weights, double *largest)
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
static ro_status weigh(ro_weighted_points *s, const double *weights)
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

static ro_status create_fused(ro_weighted_points *s, size_t threads)
{
    if (s->share == 0)
        return RO_OK;
    ro_workspace *w;
    RO_TRY(ro_workspace_borrow(&w, s->manifold));
    w->threads = threads;
    const ro_status status =
        s->ops->create(&s->fused, s->manifold, s->shard.count, s->points, s->weights, w);
    ro_workspace_return(w, s->manifold);
    return status;
}

ro_status ro_weighted_points_create(ro_weighted_points **s, const ro_weighted_points *outline,
                                    const double *weights, size_t threads)
{
    *s = malloc(sizeof **s);
    if (!*s)
        return ro_cluster_agree(outline->shard.cluster, ro_no_memory());
    **s = *outline;
    RO_TRY(ro_cluster_agree(outline->shard.cluster, RO_OK));
    RO_TRY(weigh(*s, weights));
    return ro_shard_agree(&outline->shard, create_fused(*s, threads));
}

void ro_weighted_points_destroy(void *points)
{
    ro_weighted_points *s = points;
    if (!s)
        return;
    if (s->fused)
        s->ops->destroy(s->fused);
    free(s->weights);
    free(s);
}
