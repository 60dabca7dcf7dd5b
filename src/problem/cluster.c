#include "problem/cluster.h"

#include "linalg/vector.h"

#include <math.h>
#include <stdio.h>

enum { RANKS_AT_ONCE = 64, MOST_RANKS = 1 << 16 };

ro_status ro_cluster_sum(const ro_cluster *c, size_t count, double *values)
{
    const int returned = c ? c->sum(count, values, c->data) : 0;
    if (returned == 0)
        return RO_OK;
    for (size_t i = 0; i < count; i++)
        values[i] = NAN;
    return ro_fail(RO_IO_ERROR, "the sum over the ranks returned %d", returned);
}

ro_status ro_cluster_spread(const ro_cluster *c, bool source, size_t count, double *values)
{
    if (!source)
        ro_vec_zero(count, values);
    return ro_cluster_sum(c, count, values);
}

bool ro_cluster_any(const ro_cluster *c, bool so)
{
    double count = so;
    ro_cluster_sum(c, 1, &count);
    return count != 0;
}

/* The sum of `value` over the ranks before this one. */
static ro_status sum_before(const ro_cluster *c, double value, double *sum)
{
    *sum = 0;
    for (size_t first = 0; first < c->ranks; first += RANKS_AT_ONCE) {
        double values[RANKS_AT_ONCE] = {0};
        if (c->rank >= first && c->rank < first + RANKS_AT_ONCE)
            values[c->rank - first] = value;
        RO_TRY(ro_cluster_sum(c, RANKS_AT_ONCE, values));
        for (size_t i = 0; i < RANKS_AT_ONCE && first + i < c->rank; i++)
            *sum += values[i];
    }
    return RO_OK;
}

/* After a failure somewhere: the first rank that failed tells the others. A rejected point, which
 * a solver would recover from, yields to any other failure. */
static ro_status share_failure(const ro_cluster *c, ro_status status)
{
    const bool grave = status != RO_OK && status != RO_UNDEFINED;
    const bool candidate = ro_cluster_any(c, grave) ? grave : status != RO_OK;
    double earlier, letters[RO_MESSAGE_SIZE + 2] = {status, (double)c->rank};
    for (size_t i = 0; ro_last_error()[i]; i++)
        letters[2 + i] = ro_last_error()[i];
    RO_TRY(sum_before(c, candidate, &earlier));
    RO_TRY(ro_cluster_spread(c, candidate && earlier == 0, RO_MESSAGE_SIZE + 2, letters));
    char message[RO_MESSAGE_SIZE];
    for (size_t i = 0; i < RO_MESSAGE_SIZE; i++)
        message[i] = (char)letters[2 + i];
    return ro_fail((ro_status)letters[0], "rank %.0f: %s", letters[1], message);
}

ro_status ro_cluster_total(const ro_cluster *c, size_t count, double *values, ro_status status)
{
    if (!c || c->ranks == 1)
        return status;
    values[count] = status != RO_OK;
    RO_TRY(ro_cluster_sum(c, count + 1, values));
    return values[count] == 0 ? RO_OK : share_failure(c, status);
}

ro_status ro_cluster_agree(const ro_cluster *c, ro_status status)
{
    if (c && (!c->sum || c->rank >= c->ranks || c->ranks > MOST_RANKS))
        return ro_fail(RO_BAD_ARGUMENT, "a cluster needs a sum, and rank < ranks <= %d",
                       MOST_RANKS);
    double room;
    return ro_cluster_total(c, 0, &room, status);
}

/* Ranks hold the same digit of a hash when its variance over them is 0. The digits are small
 * enough for the sums to be exact. */
ro_status ro_cluster_compare(const ro_cluster *c, const char *name, size_t count,
                             const double *values, ro_status status)
{
    enum { DIGITS = 3, BITS = 10 };
    if (!c || c->ranks == 1)
        return status;
    uint64_t hash = 0, bits;
    for (size_t i = 0; status == RO_OK && i < count; i++) {
        memcpy(&bits, values + i, sizeof bits);
        hash = (hash ^ (hash >> 32) ^ bits) * 0x9e3779b97f4a7c15U;
    }
    double sums[DIGITS + DIGITS + 1];
    for (size_t k = 0; k < DIGITS; k++, hash <<= BITS) {
        sums[k] = (double)(hash >> (64 - BITS));
        sums[DIGITS + k] = sums[k] * sums[k];
    }
    RO_TRY(ro_cluster_total(c, DIGITS + DIGITS, sums, status));
    for (size_t k = 0; k < DIGITS; k++)
        if (sums[k] * sums[k] != (double)c->ranks * sums[DIGITS + k])
            return ro_fail(RO_BAD_ARGUMENT, "%s is not the same on every rank", name);
    return RO_OK;
}

ro_status ro_shard_find(ro_shard *shard, const ro_cluster *c, size_t count, size_t shape,
                        ro_status status)
{
    *shard = (ro_shard){c, 0, count, count};
    RO_TRY(ro_cluster_agree(c, status));
    if (!c)
        return RO_OK;
    double first, total = (double)count;
    RO_TRY(ro_cluster_compare(c, "the shape of the problem", 1, &(double){(double)shape}, RO_OK));
    RO_TRY(sum_before(c, total, &first));
    RO_TRY(ro_cluster_sum(c, 1, &total));
    shard->first = (size_t)first;
    shard->total = (size_t)total;
    return RO_OK;
}

ro_status ro_shard_agree(const ro_shard *shard, ro_status status)
{
    if (status != RO_OK && shard->first > 0)
        ro_fail(status, "counting from sample %zu: %s", shard->first, ro_last_error());
    return ro_cluster_agree(shard->cluster, status);
}

ro_batch ro_shard_batch(const ro_shard *shard, const ro_batch *b)
{
    ro_batch own = *b;
    if (shard->count == shard->total)
        return own;
    if (!b->indices) {
        own.count = shard->count;
        return own;
    }
    size_t *indices = (size_t *)ro_scratch(b->workspace, b->count);
    own.indices = indices;
    own.count = 0;
    for (size_t k = 0; k < b->count; k++)
        if (b->indices[k] >= shard->first && b->indices[k] < shard->first + shard->count)
            indices[own.count++] = b->indices[k] - shard->first;
    return own;
}
