/* Pose-graph optimization: reads a g2o file, minimizes the chordal cost, and writes the poses. */
#include "cli/flags.h"
#include "examples/pose_graph_robust.h"
#include "io/plot.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
    const char *in, *out, *picture, *options;
    bool from_vertices, robust;
    double huber, cauchy;

    pose_graph graph;
    double *before;
    robust_fit fit;
} program;

static ro_status parse(program *p, int argc, char **argv)
{
    const flag flags[] = {
        {"plot", "PICTURE", "draw the path before and after, as .png, .svg or .pdf",
         .text = &p->picture},
        {"from-vertices", NULL, "start from the file's vertices, not from the chordal start",
         .on = &p->from_vertices},
        {"robust", NULL,
         "let go of false loop closures, by a loss whose scale comes from the residuals; starts "
         "from the file's vertices",
         .on = &p->robust},
        {"huber", "SCALE", "use Huber's loss beyond residuals of this norm", .real = &p->huber},
        {"cauchy", "SCALE", "use Cauchy's loss with this scale", .real = &p->cauchy},
        {"set", "OPTIONS", "for the solver, as in \"threads=1 trace=run.txt\"",
         .text = &p->options},
        {0}};
    const command c = {"IN.g2o OUT.g2o [OPTION]...",
                       "Optimize a pose graph in 2D or 3D.\n\n"
                       "The poses of FIX lines stay where they are; without any, the first does.",
                       flags, NULL};
    operands files;
    TRY(parse_flags(&c, argc, argv, &files));
    if (files.count != 2)
        return FAIL(RO_BAD_OPTION, "give two files, IN.g2o and OUT.g2o");
    if (p->robust + (p->huber > 0) + (p->cauchy > 0) > 1)
        return FAIL(RO_BAD_OPTION, "give one of --robust, --huber and --cauchy");
    p->from_vertices = p->from_vertices || p->robust;
    p->in = files.items[0];
    p->out = files.items[1];
    TRY(output_check(p->out));
    return p->picture ? plot_check(p->picture) : RO_OK;
}

/* The path "before" is the file's, if it has every vertex, and else the chordal start. */
static ro_status start(program *p)
{
    pose_graph *g = &p->graph;
    const bool *missing = memchr(g->given, false, g->pose_count);
    if (missing && p->from_vertices)
        return FAIL(RO_BAD_ARGUMENT, "%s: pose %lld has no vertex to start from", p->in,
                    g->ids[missing - g->given]);
    if (missing)
        TRY(chordal_start(g));
    if (p->picture) {
        const size_t bytes = g->pose_count * g->pose_size * sizeof(double);
        if (!(p->before = malloc(bytes)))
            return FAIL_MEMORY();
        memcpy(p->before, g->poses, bytes);
    }
    return missing || p->from_vertices ? RO_OK : chordal_start(g);
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static ro_status solve(program *p, ro_result *result)
{
    if (p->robust)
        return robust_solve(&p->graph, p->options, result, &p->fit);
    ro_block_kind edges = chordal_blocks(&p->graph);
    edges.loss = p->huber > 0 ? ro_huber_loss : p->cauchy > 0 ? ro_cauchy_loss : NULL;
    edges.loss_scale = p->huber + p->cauchy;
    return chordal_solve(&p->graph, &edges, p->options, result);
}

static ro_status draw(const program *p)
{
    const pose_graph *g = &p->graph;
    plot picture;
    TRY(plot_open(&picture, p->picture, 1200, 600));
    for (size_t i = 0; i < g->pose_count; i++) {
        const size_t t = i * g->pose_size;
        for (size_t k = t; k < t + g->d; k++)
            fprintf(picture.data.file, "%.12g %.12g ", p->before[k], g->poses[k]);
        fputc('\n', picture.data.file);
    }
    const char *plane = "set size ratio -1\n"
                        "set title 'before'\nplot data using 1:3 with lines lt 2\n"
                        "set title 'after'\nplot data using 2:4 with lines lt 1\n";
    const char *space = "set view equal xyz\nset view 60, 30, 1.2\nset xyplane 0\nunset ztics\n"
                        "set title 'before'\nsplot data using 1:3:5 with lines lt 2\n"
                        "set title 'after'\nsplot data using 2:4:6 with lines lt 1\n";
    fprintf(picture.script.file, "unset key\nset multiplot layout 1, 2\n%sunset multiplot\n",
            g->d == 2 ? plane : space);
    return plot_close(&picture);
}

/* A solve that stops short still saves its best point. */
static ro_status run(program *p, int argc, char **argv)
{
    TRY(parse(p, argc, argv));
    TRY(g2o_read(&p->graph, p->in));
    TRY(start(p));
    ro_result result = {0};
    const double began = seconds();
    const ro_status status = solve(p, &result);
    if (status != RO_OK && status != RO_NOT_CONVERGED)
        return status;
    printf("cost %.17g\nseconds %.6f\n", result.cost, seconds() - began);
    if (p->robust)
        printf("scale %.6g\noutliers %zu\n", p->fit.scale, p->fit.outliers);
    if (status != RO_OK)
        note("%s", ro_last_error());
    TRY(g2o_write(&p->graph, p->out));
    if (p->picture)
        TRY(draw(p));
    return status == RO_OK ? RO_OK : FAIL(status, "%s holds the best poses found", p->out);
}

int main(int argc, char **argv)
{
    program p = {0};
    const int code = exit_status(run(&p, argc, argv));
    pose_graph_free(&p.graph);
    free(p.before);
    return code;
}
