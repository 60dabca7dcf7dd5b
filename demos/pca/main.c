/* riemopt-pca: principal component analysis on the Grassmannian. */
#include "cli/memory.h"
#include "compare/job.h"
#include "pca/draw.h"
#include "pca/samples.h"

#include <math.h>
#include <stdlib.h>

enum { USUAL_RANK = 10 };

typedef struct {
    job job;
    size_t rank, image_width;
    const char *test_file, *picture, *centre_file, *variances_file, *scores_file;

    array samples, test, scores;
    size_t n;
    ro_problem *problem;
    run_set runs;
    double *basis, *centre, *variances;
    double error, test_error;
} program;

static void more_help(void)
{
    print_plan_help(ro_pca_options());
    puts("\nExamples:");
    print_help_row("riemopt-pca table.csv --rank 2 --scores map.csv",
                   "reduce each row of a table to two numbers");
    print_help_row("riemopt-pca faces.npy --solver sgd,nag,svrg --plot gap.png --draw axes.png",
                   "compare three solvers on a stack of images, and draw the eigenfaces");
}

static ro_status parse(program *p, int argc, char **argv)
{
    const flag flags[] = {
        {"rank", "P", "the number of axes (default 10, or fewer for small data)", .count = &p->rank,
         .min = 1},
        {"out", "FILE", "write the n x P basis as .npy, .mat, .csv, .tsv or .txt",
         .text = &p->job.out},
        {"centre", "FILE", "write the mean sample", .text = &p->centre_file},
        {"variances", "FILE", "write the variance along each axis", .text = &p->variances_file},
        {"scores", "FILE", "write the count x P coordinates of the samples",
         .text = &p->scores_file},
        {"test", "FILE", "report the error on these samples too", .text = &p->test_file},
        {"draw", "PICTURE", "draw the first 64 axes as images, in a .png, .svg or .pdf",
         .text = &p->picture},
        {"width", "PIXELS",
         "for --draw, the width of the images in a table's rows (default: square)",
         .count = &p->image_width, .min = 1},
        {0}};
    const command c = {
        "[FILE] [OPTION]...",
        "Find principal axes by optimization on the Grassmannian.\n\n"
        "FILE is .npy, .mat, IDX, MatrixMarket or a text table, which may be gzipped; -\n"
        "for standard input; or a folder of images. It holds a sample in each row, or a\n"
        "stack of count x height x width. With no FILE a built-in example runs. The\n"
        "error is the mean squared distance of the samples from their reconstructions.",
        flags, more_help};
    const job_file files[] = {{&p->test_file, FILE_READ},       {&p->picture, FILE_PICTURE},
                              {&p->centre_file, FILE_ARRAY},    {&p->scores_file, FILE_ARRAY},
                              {&p->variances_file, FILE_ARRAY}, {0}};
    return job_parse(&p->job, &c, ro_pca_options(), files, argc, argv);
}

static ro_status settle_rank(program *p)
{
    const size_t count = p->samples.total, fewer = size_min(count, p->n);
    if (count < 2)
        return FAIL(RO_BAD_ARGUMENT, "there is one sample, and PCA needs two or more, a row each");
    if (p->rank > p->n)
        return FAIL(RO_BAD_ARGUMENT, "--rank %zu is too large: a sample has only %zu number%s",
                    p->rank, p->n, p->n == 1 ? "" : "s");
    if (!p->rank)
        p->rank = fewer > USUAL_RANK ? USUAL_RANK : fewer - (fewer > 1);
    return RO_OK;
}

static ro_status settle_image_width(program *p)
{
    const array *a = &p->samples;
    if (!p->image_width)
        p->image_width = a->rank == 3 ? a->shape[2] : (size_t)lround(sqrt((double)p->n));
    if (p->image_width < 2 || p->n % p->image_width != 0 || p->n / p->image_width < 2)
        return FAIL(RO_BAD_ARGUMENT,
                    "--draw: a sample of %zu numbers is no image of width %zu; see --width", p->n,
                    p->image_width);
    return RO_OK;
}

static ro_status load(program *p)
{
    const char *name = job_input_name(&p->job);
    TRY(load_samples(p->job.input, &p->job.request, &p->samples));
    p->n = array_sample_size(&p->samples);
    TRY(blame(name, settle_rank(p)));
    if (p->picture)
        TRY(blame(name, settle_image_width(p)));
    if (!p->test_file)
        return RO_OK;
    TRY(load_samples(p->test_file, &p->job.request, &p->test));
    if (array_sample_size(&p->test) != p->n)
        return FAIL(RO_BAD_ARGUMENT, "%s has samples of %zu numbers, but %s has them of %zu",
                    input_name(p->test_file), array_sample_size(&p->test), name, p->n);
    return RO_OK;
}

static ro_status solve(program *p)
{
    TRY(resize_numbers(&p->basis, size_product(p->n, p->rank)));
    TRY(resize_numbers(&p->centre, p->n));
    TRY(resize_numbers(&p->variances, p->rank));
    const array *a = &p->samples;
    p->scores = (array){2, {a->shape[0], p->rank}, .first = a->first, .total = a->total};
    if (p->scores_file)
        TRY(array_allocate(&p->scores));
    TRY(check_room_for_blas());
    TRY(ranks_meet());
    const double began = clock_seconds();
    TRY(ro_sharded_pca_problem_create(&p->problem, ranks_cluster(), a->shape[0], p->n, a->values,
                                      p->rank, p->job.plan.problem_options));
    TRY(run_plan(&p->job.plan, p->problem, began, p->job.plot, &p->runs));
    return ro_pca_axes(p->problem, p->runs.best, p->basis, p->centre, p->variances);
}

/* scores = U^T (sample - centre) */
static void project(const program *p, const double *sample, double *restrict scores)
{
    for (size_t k = 0; k < p->rank; k++)
        scores[k] = 0;
    for (size_t j = 0; j < p->n; j++) {
        const double offset = sample[j] - p->centre[j];
#ifdef _OPENMP
#pragma omp simd
#endif
        for (size_t k = 0; k < p->rank; k++)
            scores[k] += offset * p->basis[j * p->rank + k];
    }
}

static ro_status error_on(const program *p, const array *a, double *error)
{
    *error = 0;
    if (a->shape[0] > 0)
        TRY(ro_pca_error(a->shape[0], p->n, a->values, p->rank, p->basis, p->centre, error));
    *error *= (double)a->shape[0] / (double)a->total;
    return ranks_sum(1, error);
}

/* The results that need every rank's samples. */
static ro_status apply_basis(program *p)
{
    TRY(error_on(p, &p->samples, &p->error));
    if (p->test_file)
        TRY(blame(input_name(p->test_file), error_on(p, &p->test, &p->test_error)));
    if (!p->scores_file)
        return RO_OK;
    for (size_t i = 0; i < p->samples.shape[0]; i++)
        project(p, p->samples.values + i * p->n, p->scores.values + i * p->rank);
    return ranks_write(p->scores_file, "scores", &p->scores);
}

static ro_status save(const program *p)
{
    if (p->job.out)
        TRY(array_write(p->job.out, "basis", 2, (size_t[]){p->n, p->rank}, p->basis));
    if (p->centre_file)
        TRY(array_write(p->centre_file, "centre", 1, &p->n, p->centre));
    if (p->variances_file)
        TRY(array_write(p->variances_file, "variances", 1, &p->rank, p->variances));
    return RO_OK;
}

static void print_errors(const program *p)
{
    const double count = (double)p->samples.total;
    double explained = 0;
    for (size_t k = 0; k < p->rank; k++)
        explained += p->variances[k] * (count - 1) / count;
    printf("rank                  %zu\n", p->rank);
    printf("variance explained    %.6g%%\n", p->error > 0 ? 100 / (1 + p->error / explained) : 100);
    printf("reconstruction error  %.12g\n", p->error);
    if (p->test_file)
        printf("test error            %.12g\n", p->test_error);
}

static ro_status report(const program *p)
{
    print_runs(&p->runs);
    print_errors(p);
    if (p->picture)
        TRY(draw_basis(p->picture, job_short_name(&p->job), p->n / p->image_width, p->image_width,
                       p->rank, p->basis));
    char what[128];
    snprintf(what, sizeof what, "PCA of rank %zu on %zu samples of %zu numbers", p->rank,
             p->samples.total, p->n);
    return job_finish(&p->job, &p->runs, what);
}

static ro_status run_program(program *p, int argc, char **argv)
{
    TRY(parse(p, argc, argv));
    TRY(load(p));
    TRY(ranks_meet());
    TRY(blame(job_input_name(&p->job), solve(p)));
    if (is_first_rank())
        TRY(save(p));
    TRY(apply_basis(p));
    return is_first_rank() ? report(p) : RO_OK;
}

int main(int argc, char **argv)
{
    static program p;
    const int code = ranks_exit(run_program(&p, argc, argv));
    free(p.basis);
    free(p.centre);
    free(p.variances);
    array_free(&p.scores);
    runs_free(&p.runs);
    ro_problem_destroy(p.problem);
    array_free(&p.samples);
    array_free(&p.test);
    return code;
}
