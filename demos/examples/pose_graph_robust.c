/* Cauchy's loss lets a false closure pull with 1 / |r|, which bends a soft graph, and it weakens
 * the true edges too. The losses here leave those alone, and let go sooner. */
#include "examples/pose_graph_robust.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The scale over the median residual. In six of the seven public graphs no true edge is much
 * beyond. */
static const double medians = 6;

/* In standard deviations, for measurements that are exact. */
static const double least_median = 1e-6;

/* A step at a strict scale is kept if it leaves under this share of the median. */
static const double settling = 0.5;

/* Dynamic covariance scaling (Agarwal, Tipaldi, Spinello, Stachniss and Burgard, 2013). */
static double gentle_loss(double s, double scale, double *slope)
{
    const double edge = scale * scale, share = s > edge ? 2 * edge / (edge + s) : 1;
    *slope = share * share;
    return s > edge ? edge * (3 - 2 * share) : s;
}

/* Beyond the scale an edge has the weight (scale / |r|)^6. */
static double steep_loss(double s, double scale, double *slope)
{
    const double edge = scale * scale, share = s > edge ? edge / s : 1;
    *slope = share * share * share;
    return s > edge ? edge * (3 - share * share) / 2 : s;
}

static double residual_norm(const pose_graph *g, const ro_block_kind *edges, size_t e)
{
    const double *const ends[] = {g->poses + g->ends[2 * e] * g->pose_size,
                                  g->poses + g->ends[2 * e + 1] * g->pose_size};
    double r[MOST_POSE_SIZE], square = 0;
    edges->block(e, ends, r, NULL, edges->data);
    for (size_t k = 0; k < edges->residuals; k++)
        square += r[k] * r[k];
    return sqrt(square);
}

/* The edges between successive poses often fit far better than the closures, and outnumber them, so
 * each sort has its own median. */
static double find_median(const pose_graph *g, const ro_block_kind *edges, double *norms)
{
    size_t steps = 0, closures = 0;
    for (size_t e = 0; e < g->edge_count; e++) {
        const size_t i = g->ends[2 * e], j = g->ends[2 * e + 1];
        norms[i + 1 == j || j + 1 == i ? steps++ : g->edge_count - ++closures] =
            residual_norm(g, edges, e);
    }
    const double median =
        fmax(gsl_stats_median(norms, 1, steps), gsl_stats_median(norms + steps, 1, closures));
    return fmax(median, least_median);
}

/* The errors of a rough start inflate the median, and a scale in proportion would let false
 * closures fold the graph. Steps with the median itself for the scale remove those errors. */
static ro_status settle(pose_graph *g, ro_block_kind edges, double *norms, double *saved,
                        double *median)
{
    const size_t bytes = g->pose_count * g->pose_size * sizeof *saved;
    edges.loss = gentle_loss;
    double next = find_median(g, &edges, norms);
    do {
        memcpy(saved, g->poses, bytes);
        edges.loss_scale = *median = next;
        const ro_status status = chordal_solve(g, &edges, "max_iterations=1", NULL);
        TRY(status == RO_NOT_CONVERGED ? RO_OK : status);
        next = find_median(g, &edges, norms);
    } while (next < settling * *median);
    memcpy(g->poses, saved, bytes);
    return RO_OK;
}

ro_status robust_solve(pose_graph *g, const char *options, ro_result *result, robust_fit *fit)
{
    double *norms = calloc(g->edge_count + g->pose_count * g->pose_size, sizeof *norms), median;
    if (!norms)
        return FAIL_MEMORY();
    ro_block_kind edges = chordal_blocks(g);
    edges.loss = steep_loss;
    const ro_status status = settle(g, edges, norms, norms + g->edge_count, &median);
    free(norms);
    TRY(status);
    *fit = (robust_fit){edges.loss_scale = medians * median, 0};
    const ro_status solved = chordal_solve(g, &edges, options, result);
    for (size_t e = 0; e < g->edge_count; e++)
        fit->outliers += residual_norm(g, &edges, e) > fit->scale;
    return solved;
}
