#include "geometry/chords.h"

#include "linalg/matrix.h"
#include "linalg/vector.h"

#include <math.h>
#include <stdlib.h>

enum {
    LEAST_COUNT = 8, /* with fewer points on one side, the images cost more than they save */
    TILE_ROWS = 96,
    TILE_COLS = 480
};

/* Points, and their images less a common centre, so that near points have short ones. */
typedef struct {
    ro_checked_points set;
    double *images, *squares, *weights;
} side;

typedef struct {
    const ro_embedding *embedding;
    side a, b;
    bool square; /* b is a: only the pairs below the diagonal are measured */
    double *centre;
    double *d;
} table;

double ro_image_of(const ro_point *x, double *room, const double **vector)
{
    const ro_embedding *e = x->manifold->embedding;
    *vector = e->convert ? room : x->values + x->manifold->sizes.point_size - e->n;
    if (e->convert)
        e->convert(x, room);
    if (e->chord == RO_CHORD_OF_SPHERE || e->chord == RO_CHORD_OF_PROJECTIVE)
        return e->convert ? 1 : 1 / sqrt(ro_vec_dot(e->n, *vector, *vector));
    return e->ratio ? e->ratio(x) : 1;
}

/* `reference` picks the nearer of a projective point's two images. Returns the point's weight. */
static double find_image(const ro_embedding *e, const ro_point *x, const double *reference,
                         double *image)
{
    const double *vector;
    const double ratio = ro_image_of(x, image, &vector);
    const bool flip = e->chord == RO_CHORD_OF_PROJECTIVE && ro_vec_dot(e->n, reference, vector) < 0;
    ro_vec_scale(e->n, flip ? -ratio : ratio, vector, image);
    return e->chord == RO_CHORD_OF_BALL ? 1 / *x->factors : 1;
}

/* The mean of a few of a's images. */
static void find_centre(table *t, ro_workspace *w)
{
    enum { MOST_POINTS = 64 };
    const size_t n = t->embedding->n, count = ro_min(t->a.set.count, MOST_POINTS);
    double *image = ro_scratch(w, n);
    ro_vec_zero(n, t->centre);
    for (size_t k = 0; k < count; k++) {
        const ro_point x = ro_point_set_at(&t->a.set, k * t->a.set.count / count);
        find_image(t->embedding, &x, t->centre, image);
        ro_vec_add(n, 1, t->centre, 1 / (double)count, image, t->centre);
    }
}

typedef struct {
    const table *table;
    side *side;
} embedding_job;

static ro_status embed_block(void *context, size_t first, size_t count, ro_workspace *w)
{
    (void)w;
    const table *t = ((const embedding_job *)context)->table;
    side *s = ((const embedding_job *)context)->side;
    const size_t n = t->embedding->n;
    for (size_t i = first; i < first + count; i++) {
        const ro_point x = ro_point_set_at(&s->set, i);
        double *image = s->images + i * n;
        s->weights[i] = find_image(t->embedding, &x, t->centre, image);
        ro_vec_add(n, 1, image, -1, t->centre, image);
        s->squares[i] = ro_vec_dot(n, image, image);
    }
    return RO_OK;
}

static ro_status embed(const table *t, side *s, ro_workspace *w)
{
    const size_t count = s->set.count;
    s->images = ro_doubles(count * (t->embedding->n + 2));
    if (!s->images)
        return ro_no_memory();
    s->squares = s->images + count * t->embedding->n;
    s->weights = s->squares + count;
    return ro_run_blocks(s->set.manifold, count, embed_block, &(embedding_job){t, s}, w);
}

/* Row i, from column `first` to `end`, where it holds inner products. */
static ro_status finish_row(const table *t, size_t i, size_t first, size_t end, ro_workspace *w)
{
    const ro_embedding *e = t->embedding;
    const side *b = t->square ? &t->a : &t->b;
    /* An error of eps in an image leaves 13 digits in a chord of 1e-3. */
    const ro_chord_row row = {e->chord,          e->unit,         e->exact ? 1e-200 : 1e-6,
                              t->a.squares[i],   t->a.weights[i], b->squares + first,
                              b->weights + first};
    double *d = t->d + i * b->set.count;
    if (end <= first || ro_kernels.geodesic_wide->chords(&row, end - first, d + first))
        return RO_OK;
    for (size_t j = first; j < end; j++) {
        size_t count = 0;
        while (j + count < end && d[j + count] < 0)
            count++;
        if (count)
            RO_TRY(ro_distances_from(&t->a.set, i, &b->set, j, count, d + j, w));
        j += count;
    }
    return RO_OK;
}

/* The bands are taken from both ends in turn, so that a triangle's work is spread evenly. */
static ro_status fill_bands(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    (void)sum;
    const table *t = context;
    const side *b = t->square ? &t->a : &t->b;
    const size_t n = t->embedding->n, count_a = t->a.set.count, count_b = b->set.count;
    const ro_mat D = ro_mat_real(t->d, count_a, count_b);
    for (size_t k = begin; k < end; k++) {
        const size_t i = TILE_ROWS * (k % 2 ? k / 2 : (count_a - 1) / TILE_ROWS - k / 2);
        const size_t rows = ro_min(count_a - i, TILE_ROWS), width = t->square ? i + rows : count_b;
        for (size_t j = 0; j < width; j += TILE_COLS) {
            const size_t cols = ro_min(width - j, TILE_COLS);
            ro_mat_mul(1, ro_mat_real(t->a.images + i * n, rows, n),
                       ro_adj(ro_mat_real(b->images + j * n, cols, n)), 0,
                       ro_mat_block(D, i, j, rows, cols));
            for (size_t r = i; r < i + rows; r++)
                RO_TRY(finish_row(t, r, j, t->square ? ro_min(j + cols, r) : j + cols, w));
        }
    }
    return RO_OK;
}

static ro_status fill(table *t, const ro_manifold *m, size_t count_a, const double *a,
                      size_t count_b, const double *b, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    RO_TRY(ro_point_set_wrap(&t->a.set, m, count_a, a, "a, sample", w));
    if (b)
        RO_TRY(ro_point_set_wrap(&t->b.set, m, count_b, b, "b, sample", w));
    t->centre = ro_scratch(w, t->embedding->n);
    find_centre(t, w);
    RO_TRY(embed(t, &t->a, w));
    if (b)
        RO_TRY(embed(t, &t->b, w));
    const size_t band_flops = TILE_ROWS * count_b * (t->embedding->n + 50);
    return ro_run_once(
        m, &(ro_job){fill_bands, t, (count_a - 1) / TILE_ROWS + 1, .grain = ro_grain(band_flops)},
        w);
}

/* Pairs whose chord would lose digits go to `dist`. */
static ro_status pairwise_dist(const ro_manifold *m, size_t count_a, const double *a,
                               size_t count_b, const double *b, double *d, ro_workspace *w)
{
    if (ro_min(count_a, count_b) < LEAST_COUNT)
        return ro_pairwise_by_dist(m, count_a, a, count_b, b, d, w);
    table t = {m->embedding, .square = !b, .d = d};
    const ro_status status = fill(&t, m, count_a, a, count_b, b, w);
    ro_point_set_free(&t.a.set);
    ro_point_set_free(&t.b.set);
    free(t.a.images);
    free(t.b.images);
    return status;
}

ro_status ro_adopt_embedding(ro_manifold **m, const ro_embedding *e)
{
    (*m)->embedding = malloc(sizeof *e);
    if (!(*m)->embedding) {
        ro_manifold_destroy(*m);
        *m = NULL;
        return ro_no_memory();
    }
    *(*m)->embedding = *e;
    (*m)->ops.pairwise_dist = pairwise_dist;
    if (e->lift)
        (*m)->ops.cloud = &ro_cloud_by_chords;
    return RO_OK;
}
