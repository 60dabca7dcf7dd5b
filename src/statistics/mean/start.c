/* Where the mean and the median start. On a compact manifold the start decides between local
 * minima, so it comes from points that are chosen by their values, and not by their places. */
#include "statistics/mean/points.h"

#include "linalg/vector.h"

#include <math.h>
#include <stdlib.h>

enum { CHOSEN = 96 }; /* over all ranks */

/* Slots for points. One without weight is empty. */
typedef struct {
    size_t count, size;
    double *points, *weights;
} slots;

/* Every rank gets them, or none. The caller frees s->points in either case. */
static ro_status make_slots(const ro_weighted_points *all, size_t count, slots *s)
{
    const size_t size = ro_point_size(all->manifold);
    *s = (slots){count, size, calloc(count * (size + 1), sizeof(double)), NULL};
    RO_TRY(ro_cluster_agree(all->shard.cluster, s->points ? RO_OK : ro_no_memory()));
    if (!s->points)
        return RO_NO_MEMORY;
    s->weights = s->points + count * size;
    return RO_OK;
}

/* Shares the ranks' slots, drops the empty ones, and gives the weights a mean of 1. */
static ro_status share_slots(const ro_cluster *c, slots *s)
{
    RO_TRY(ro_cluster_sum(c, s->count * (s->size + 1), s->points));
    size_t kept = 0;
    double total = 0;
    for (size_t i = 0; i < s->count; i++) {
        ro_vec_copy(s->size, s->points + i * s->size, s->points + kept * s->size);
        total += s->weights[kept] = s->weights[i];
        kept += s->weights[kept] > 0;
    }
    s->count = kept;
    ro_vec_scale(kept, (double)kept / total, s->weights, s->weights);
    return RO_OK;
}

static ro_status estimate_of(const ro_weighted_points *all, const slots *s, double *x,
                             ro_workspace *w)
{
    void *fused = NULL;
    ro_status status = all->ops->create(&fused, all->manifold, s->count, s->points, s->weights, w);
    if (status == RO_OK)
        status = all->ops->estimate(fused, x, w);
    if (fused)
        all->ops->destroy(fused);
    return ro_cluster_agree(all->shard.cluster, status);
}

/* The estimate from the ranks' estimates. */
static ro_status start_at_estimate(const ro_weighted_points *all, slots *s, double *x,
                                   ro_workspace *w)
{
    const ro_cluster *c = all->shard.cluster;
    RO_TRY(ro_cluster_agree(c, all->fused ? all->ops->estimate(all->fused, x, w) : RO_OK));
    if (!c || c->ranks == 1)
        return RO_OK;
    RO_TRY(make_slots(all, c->ranks, s));
    ro_vec_copy(all->fused ? s->size : 0, x, s->points + c->rank * s->size);
    s->weights[c->rank] = all->share * (double)all->shard.count;
    RO_TRY(share_slots(c, s));
    return estimate_of(all, s, x, w);
}

/* A number in (0, 1] that looks random, and depends on the values alone. */
static double draw_from(size_t size, const double *values)
{
    static const uint64_t odd = 0x9e3779b97f4a7c15U; /* 2^64 over the golden ratio */
    uint64_t hash = 0, bits;
    for (size_t e = 0; e < size; e++) {
        memcpy(&bits, values + e, sizeof bits);
        hash = (hash << 7 | hash >> 57) + bits;
    }
    for (int round = 0; round < 2; round++)
        hash = (hash ^ hash >> 32) * odd;
    return (double)(int64_t)((hash >> 11) + 1) * 0x1p-53;
}

typedef struct {
    double key; /* the draw over the weight */
    size_t index, copies;
} ticket;

/* Puts a ticket among the `count` in rising order, of which `most` are kept. Returns their count.
 */
static size_t enter(ticket *tickets, size_t count, size_t most, ticket t)
{
    size_t at = 0;
    for (size_t end = count; at < end;) {
        const size_t middle = (at + end) / 2;
        if (tickets[middle].key < t.key)
            at = middle + 1;
        else
            end = middle;
    }
    if (at < count && tickets[at].key == t.key) {
        tickets[at].copies++;
        return count;
    }
    count = ro_min(count + 1, most);
    memmove(tickets + at + 1, tickets + at, (count - 1 - at) * sizeof t);
    tickets[at] = t;
    return count;
}

/* Priority sampling (Duffield, Lund and Thorup, 2007): the least keys are chosen, and the next one
 * says how much weight each stands for. */
static void choose(const ro_weighted_points *all, size_t most, double *points, double *weights)
{
    const size_t size = ro_point_size(all->manifold);
    ticket tickets[CHOSEN + 1];
    size_t count = 0;
    for (size_t i = 0; all->fused && i < all->shard.count; i++) {
        const double weight = all->weights[i], draw = draw_from(size, all->points + i * size);
        if (weight > 0 && (count <= most || draw / weight <= tickets[most].key))
            count = enter(tickets, count, most + 1, (ticket){draw / weight, i, 1});
    }
    const double least = count > most ? 1 / tickets[most].key : 0;
    for (size_t k = 0; k < ro_min(count, most); k++) {
        const ticket t = tickets[k];
        ro_vec_copy(size, all->points + t.index * size, points + k * size);
        weights[k] = all->share * (double)t.copies * fmax(all->weights[t.index], least);
    }
}

static ro_status start_by_search(const ro_weighted_points *all, slots *s, double *x,
                                 ro_workspace *w)
{
    const ro_cluster *c = all->shard.cluster;
    const size_t ranks = c ? c->ranks : 1,
                 each = ro_min(ro_max(CHOSEN / ranks, 1), all->shard.total);
    const size_t first = c ? c->rank * each : 0;
    RO_TRY(make_slots(all, ranks * each, s));
    choose(all, each, s->points + first * s->size, s->weights + first);
    RO_TRY(share_slots(c, s));
    return ro_mean_search(all, s->count, s->points, s->weights, x, w);
}

static ro_status start_at_random(const ro_weighted_points *all, double *x, ro_workspace *w)
{
    const ro_shard *shard = &all->shard;
    const size_t size = ro_point_size(all->manifold),
                 i = gsl_rng_uniform_int(&w->rng, shard->total);
    const bool here = i >= shard->first && i < shard->first + shard->count;
    if (here)
        ro_vec_copy(size, all->points + (i - shard->first) * size, x);
    return ro_cluster_spread(shard->cluster, here, size, x);
}

ro_status ro_mean_start(void *points, double *x, ro_workspace *w)
{
    const ro_weighted_points *all = points;
    if (all->random_start)
        return start_at_random(all, x, w);
    slots s = {0};
    const bool compact = ro_manifold_traits(all->manifold) & RO_COMPACT;
    const ro_status status = (compact ? start_by_search : start_at_estimate)(all, &s, x, w);
    free(s.points);
    return status;
}
