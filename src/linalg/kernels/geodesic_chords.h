/* Distances, and sums of logarithms, from the chords between images in a vector space. */
#ifndef RO_KERNELS_GEODESIC_CHORDS_H
#define RO_KERNELS_GEODESIC_CHORDS_H

#include "linalg/kernels/geodesic_math.h"

/* |a - b|^2 = |a|^2 + |b|^2 - 2 a.b is trusted while it loses under three digits. On a sphere the
 * same holds for |a + b|^2 = 4 - |a - b|^2. */
INLINE lane chord_distance(ro_chord chord, const ro_chord_row *row, lane product, lane squares,
                           lane weights)
{
    const double kept = 1e-3;
    const lane sum = row->square + squares, square = sum - 2 * product;
    mask trusted = (square > kept * sum + row->least_square) & (sum < 1 / TINY_SQUARE);
    lane d;
    if (chord == RO_CHORD_ITSELF) {
        d = lane_sqrt(square);
    } else if (chord == RO_CHORD_OF_BALL) {
        const lane sinh2 = lane_abs(square) * row->weight * weights; /* of half the distance */
        d = log_of_one_plus(2 * (sinh2 + lane_sqrt(sinh2 * (1 + sinh2))));
        trusted &= sinh2 < 1e150;
    } else {
        const lane opposite = 4 - square;
        lane tangent2 = square / opposite; /* of half the angle */
        if (chord == RO_CHORD_OF_PROJECTIVE)
            tangent2 = lane_min(square, opposite) / lane_max(square, opposite);
        d = 2 * lane_atan(lane_sqrt(lane_abs(tangent2)));
        trusted &= opposite > 2 * kept;
    }
    return choose(trusted, row->unit * d, splat(-1));
}

INLINE bool chords_of(ro_chord chord, const ro_chord_row *row, size_t count, double *d)
{
    const double *squares = row->squares, *weights = row->weights;
    lane least = splat(0);
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        const lane found =
            chord_distance(chord, row, load(d + i), load(squares + i), load(weights + i));
        store(d + i, found);
        least = lane_min(found, least);
    }
    const size_t rest = count - i;
    store_part(d + i,
               chord_distance(chord, row, load_part(d + i, rest), load_part(squares + i, rest),
                              load_part(weights + i, rest)),
               rest);
    return all(lane_min(load_part(d + i, rest), least) >= 0);
}

static bool chords(const ro_chord_row *row, size_t count, double *d)
{
    switch (row->chord) {
    case RO_CHORD_ITSELF:
        return chords_of(RO_CHORD_ITSELF, row, count, d);
    case RO_CHORD_OF_SPHERE:
        return chords_of(RO_CHORD_OF_SPHERE, row, count, d);
    case RO_CHORD_OF_PROJECTIVE:
        return chords_of(RO_CHORD_OF_PROJECTIVE, row, count, d);
    default:
        return chords_of(RO_CHORD_OF_BALL, row, count, d);
    }
}

/* ---- Sums. The vectors lie along the lanes, and the numbers of LANES terms across them. */

/* LANES terms, of which those past the last repeat it with no weight. */
typedef struct {
    const double *vectors[LANES];
    lane ratios, gaps, weights;
    lane square, opposite; /* |c|^2; and on a sphere the square of the sum of the images */
} term_pack;

INLINE lane entries(const double *x, size_t e, size_t n)
{
    return e + LANES <= n ? load(x + e) : load_part(x + e, n - e);
}

INLINE void add_squares(bool ball, const ro_chord_sum *s, const term_pack *t, size_t e, size_t n,
                        lane *squares, lane *opposites)
{
    const lane image = entries(s->image, e, n);
    EACH (l, LANES) {
        const lane vector = entries(t->vectors[l], e, n);
        const lane chord = t->ratios[l] * vector - image, sum = t->ratios[l] * vector + image;
        squares[l] += chord * chord;
        if (!ball)
            opposites[l] += sum * sum;
    }
}

INLINE void measure_pack(bool ball, const ro_chord_sum *s, const ro_chord_terms *all_terms,
                         size_t first, term_pack *t)
{
    const size_t last = all_terms->count - 1, n = s->n;
    lane squares[LANES], opposites[LANES];
    EACH (l, LANES) {
        const size_t i = ro_min(first + l, last);
        t->vectors[l] = all_terms->vectors.values + i * all_terms->vectors.stride;
        t->ratios[l] = all_terms->ratios[i];
        t->gaps[l] = ball ? all_terms->gaps[i] : 1;
        squares[l] = opposites[l] = splat(0);
    }
    t->weights = entries(all_terms->weights, first, all_terms->count);
    size_t e = 0;
    for (; e + LANES <= n; e += LANES)
        add_squares(ball, s, t, e, e + LANES, squares, opposites);
    if (e < n)
        add_squares(ball, s, t, e, n, squares, opposites);
    t->square = lane_sums(squares);
    t->opposite = lane_sums(opposites);
}

/* Adds the numbers, and leaves each chord's coefficient in place of its weight. */
INLINE bool weigh_pack(bool ball, const ro_chord_sum *s, term_pack *t, lane *sums)
{
    lane square = t->square, d, f;
    mask fit;
    if (ball) {
        const lane gaps = s->gap * t->gaps, product = lane_sqrt(square * (gaps + square));
        d = log_of_one_plus(2 * (square + product) / gaps);
        f = choose(square > TINY_SQUARE, d / product, 2 / gaps);
        fit = gaps > 1e-150;
    } else {
        lane opposite = t->opposite;
        fit = opposite > DBL_EPSILON;
        if (s->chord == RO_CHORD_OF_PROJECTIVE) {
            fit = lane_abs(opposite - square) > 32 * DBL_EPSILON;
            t->ratios = with_sign(t->ratios, opposite - square);
            square = lane_min(t->square, t->opposite);
            opposite = lane_max(t->square, t->opposite);
        }
        const lane sine = 0.5 * lane_sqrt(square * opposite);
        d = angle_of(sine, 0.25 * (opposite - square));
        f = choose(square > TINY_SQUARE, d / sine, splat(1));
    }
    if (isnan(s->radius)) {
        sums[RO_CHORD_COST] += 0.5 * t->weights * d * d;
    } else {
        sums[RO_CHORD_COST] += t->weights * d;
        sums[RO_CHORD_HELD] += choose(d <= s->radius, t->weights, splat(0));
        f = choose(d <= s->radius, splat(0), f / d);
    }
    t->weights *= f;
    sums[RO_CHORD_INWARD] += t->weights * square;
    return all(fit);
}

INLINE lane pull_of(const ro_chord_sum *s, const term_pack *packs, size_t count, size_t e, size_t n)
{
    const lane image = entries(s->image, e, n);
    lane pulls[LANES], pull = splat(0);
    EACH (l, LANES)
        pulls[l] = splat(0);
    for (const term_pack *t = packs; t < packs + count; t++)
        EACH (l, LANES)
            pulls[l] += t->weights[l] * (t->ratios[l] * entries(t->vectors[l], e, n) - image);
    EACH (l, LANES)
        pull += pulls[l];
    return pull;
}

/* A few packs at a time, which the first cache keeps from their squares to their sum. */
INLINE bool pull_all(bool ball, const ro_chord_sum *s, const ro_chord_terms *terms, double *sums)
{
    enum { PACKS = 32 / LANES, LINE = 8 };
    const size_t n = s->n, stride = terms->vectors.stride;
    lane numbers[RO_CHORD_PULL] = {0};
    double *pull = sums + RO_CHORD_PULL;
    bool fit = true;
    for (size_t first = 0; first < terms->count; first += (size_t)PACKS * LANES) {
        term_pack packs[PACKS];
        const size_t count = ro_min((terms->count - first - 1) / LANES + 1, PACKS);
        for (size_t k = 0; k < count; k++)
            measure_pack(ball, s, terms, first + k * LANES, &packs[k]);
        for (size_t k = 0; k < count; k++) {
            const size_t ahead = first + (PACKS + k) * LANES;
            for (size_t e = 0; ahead < terms->count && e < ro_min(LANES * stride, 512); e += LINE)
                __builtin_prefetch(terms->vectors.values + ahead * stride + e);
            fit &= weigh_pack(ball, s, &packs[k], numbers);
        }
        size_t e = 0;
        for (; e + LANES <= n; e += LANES)
            store(pull + e, load(pull + e) + pull_of(s, packs, count, e, e + LANES));
        if (e < n)
            store_part(pull + e, entries(pull, e, n) + pull_of(s, packs, count, e, n), n - e);
    }
    EACH (i, RO_CHORD_PULL)
        sums[i] += lane_sum(numbers[i]);
    return fit;
}

static bool pull(const ro_chord_sum *s, const ro_chord_terms *terms, double *sums)
{
    return s->chord == RO_CHORD_OF_BALL ? pull_all(true, s, terms, sums)
                                        : pull_all(false, s, terms, sums);
}

#endif
