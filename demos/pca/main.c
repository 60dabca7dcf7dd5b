/* riemopt-pca: principal component analysis on the Grassmannian. */
#include "cli/memory.h"
#include "pca/draw.h"
#include "pca/samples.h"
#include "pca/scale.h"

#include <math.h>
#include <stdlib.h>

enum { USUAL_RANK = 10 };

typedef struct {
    job job;
    sample_sets sets;
    size_t rank, image_width;
    bool scale, transpose;
    const char *picture, *scores_picture, *centre_file, *scales_file, *variances_file, *scores_file,
        *test_scores_file;

    size_t n;
    text_list axes; /* "PC1"... under --names */
    ro_problem *problem;
    run_set runs;
    double *basis, *centre, *scales, *variances, *percentages;
    array scores, test_scores;
    double error, test_error;
} program;

static void more_help(void)
{
    print_plan_help(ro_pca_options());
    puts("\nExamples:");
    print_help_row("riemopt-pca table.csv --scale --rank 2 --scores map.csv --names",
                   "reduce each row of a table to two numbers");
    print_help_row("riemopt-pca table.csv --label-column species --draw-scores map.png",
                   "draw them, coloured by a column");
    print_help_row("riemopt-pca faces.npy --solver sgd,nag,svrg --plot gap.png --draw axes.png",
                   "compare three solvers on a stack of images, and draw the eigenfaces");
}

static ro_status parse(program *p, int argc, char **argv)
{
    const flag flags[] = {
        {"rank", "P", "the number of axes (default 10, or fewer for small data)", .count = &p->rank,
         .min = 1},
        {"scale", NULL, "divide each variable by its standard deviation", .on = &p->scale},
        {"transpose", NULL, "the samples are the columns; short for --sample-axis last",
         .on = &p->transpose},
        {"out", "FILE", "write the n x P basis as .npy, .mat, .csv, .tsv or .txt",
         .text = &p->job.out},
        {"centre", "FILE", "write the mean sample", .text = &p->centre_file},
        {"scales", "FILE", "write the divisors of --scale", .text = &p->scales_file},
        {"variances", "FILE", "write the variance along each axis", .text = &p->variances_file},
        {"scores", "FILE", "write the count x P coordinates of the samples",
         .text = &p->scores_file},
        {"test-scores", "FILE", "write those of the test samples", .text = &p->test_scores_file},
        {"draw-scores", "PICTURE",
         "draw the first two scores, coloured by label, beside the variances, in a .png, .svg or "
         ".pdf",
         .text = &p->scores_picture},
        {"draw", "PICTURE", "draw the first 64 axes as images", .text = &p->picture},
        {"width", "PIXELS",
         "for --draw, the width of the images in a table's rows (default: square)",
         .count = &p->image_width, .min = 1},
        {0}};
    const command c = {
        "[FILE] [OPTION]...",
        "Find principal axes by optimization on the Grassmannian.\n\n"
        "FILE is .npy, .npz, .mat, IDX, MatrixMarket or a text table, which may be\n"
        "gzipped; - for standard input; or a folder of images. It holds a sample in each\n"
        "row, or a stack of count x height x width. With no FILE a built-in example runs.\n"
        "The error is the mean squared distance of the samples from their\n"
        "reconstructions; with --test it is given for those samples too.",
        flags, more_help};
    const job_file files[] = {{&p->scores_picture, FILE_PICTURE}, {&p->picture, FILE_PICTURE},
                              {&p->centre_file, FILE_ARRAY},      {&p->scores_file, FILE_ARRAY},
                              {&p->variances_file, FILE_ARRAY},   {&p->scales_file, FILE_ARRAY},
                              {&p->test_scores_file, FILE_ARRAY}, {0}};
    TRY(parse_with_samples(&p->job, c, ro_pca_options(), files, argc, argv, &p->sets));
    if (p->test_scores_file && !p->sets.test.path)
        return FAIL(RO_BAD_OPTION, "--test-scores needs --test");
    if (p->scales_file && !p->scale)
        return FAIL(RO_BAD_OPTION, "--scales needs --scale");
    if (p->transpose)
        p->sets.fitted.request.samples_last = p->sets.test.request.samples_last = YES;
    return RO_OK;
}

static ro_status settle_rank(program *p)
{
    const size_t count = p->sets.fitted.data.total, fewer = size_min(count, p->n);
    if (count < 2)
        return FAIL(RO_BAD_ARGUMENT, "there is one sample, and PCA needs two or more, a row each");
    if (p->rank > p->n)
        return FAIL(RO_BAD_ARGUMENT, "--rank %zu is too large: a sample has only %zu number%s",
                    p->rank, p->n, p->n == 1 ? "" : "s");
    if (!p->rank)
        p->rank = fewer > USUAL_RANK ? USUAL_RANK : fewer - (fewer > 1);
    for (size_t k = 1; p->sets.names && k <= p->rank; k++) {
        char name[32];
        snprintf(name, sizeof name, "PC%zu", k);
        TRY(text_list_add(&p->axes, name));
    }
    return RO_OK;
}

static ro_status settle_image_width(program *p)
{
    const array *a = &p->sets.fitted.data;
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
    sample_set *fitted = &p->sets.fitted, *test = &p->sets.test;
    TRY(load_samples(&p->job, fitted));
    TRY(read_labels(fitted, true));
    p->n = array_sample_size(&fitted->data);
    TRY(blame(name, settle_rank(p)));
    if (p->picture)
        TRY(blame(name, settle_image_width(p)));
    TRY(test->path ? load_samples(&p->job, test) : RO_OK);
    if (test->path && array_sample_size(&test->data) != p->n)
        return FAIL(RO_BAD_ARGUMENT, "%s has samples of %zu numbers, but %s has them of %zu",
                    input_name(test->path), array_sample_size(&test->data), name, p->n);
    if (!p->scale)
        return RO_OK;
    TRY(find_scales(&fitted->data, &p->scales));
    divide_by_scales(&fitted->data, p->scales);
    divide_by_scales(&test->data, p->scales);
    return RO_OK;
}

static ro_sparse sparse_view(const array *a)
{
    return (ro_sparse){a->shape[0], a->shape[1], a->row_starts, a->columns, .values = a->values};
}

static ro_status solve(program *p)
{
    TRY(resize_numbers(&p->basis, size_product(p->n, p->rank)));
    TRY(resize_numbers(&p->centre, p->n));
    TRY(resize_numbers(&p->variances, p->rank));
    TRY(resize_numbers(&p->percentages, p->rank));
    const array *a = &p->sets.fitted.data;
    const ro_sparse sparse = sparse_view(a);
    const char *options = p->job.plan.problem_options;
    TRY(check_room_for_blas());
    TRY(ranks_meet());
    const double began = clock_seconds();
    TRY(a->row_starts
            ? ro_sparse_pca_problem_create(&p->problem, ranks_cluster(), &sparse, p->rank, options)
            : ro_sharded_pca_problem_create(&p->problem, ranks_cluster(), a->shape[0], p->n,
                                            a->values, p->rank, options));
    TRY(run_plan(&p->job.plan, p->problem, began, p->job.plot, &p->runs));
    return ro_pca_axes(p->problem, p->runs.best, p->basis, p->centre, p->variances);
}

/* The error over all the ranks' samples, and if they are wanted this rank's scores. */
static ro_status project(const program *p, const array *a, bool wanted, array *scores,
                         double *error)
{
    const size_t count = a->shape[0];
    const ro_sparse sparse = sparse_view(a);
    *scores = (array){2, {count, p->rank}, .first = a->first, .total = a->total};
    TRY(wanted || a->row_starts ? array_allocate(scores) : RO_OK);
    if (count && a->row_starts)
        TRY(ro_sparse_pca_scores(&sparse, p->rank, p->basis, p->centre, scores->values, error));
    else if (count)
        TRY(ro_pca_error(count, p->n, a->values, p->rank, p->basis, p->centre, error));
    if (count && wanted && !a->row_starts)
        TRY(ro_pca_scores(count, p->n, a->values, p->rank, p->basis, p->centre, scores->values));
    *error *= (double)count / (double)a->total;
    return ranks_sum(1, error);
}

static ro_status save_scores(const program *p, const char *path, sample_set *set, array *scores)
{
    const text_list *rows;
    TRY(name_samples(set, &rows));
    return save_shards(path, "scores", scores, &(write_request){.rows = rows, .columns = &p->axes});
}

/* The results that need every rank's samples. */
static ro_status apply_basis(program *p)
{
    sample_set *test = &p->sets.test;
    TRY(project(p, &p->sets.fitted.data, p->scores_file || p->scores_picture, &p->scores,
                &p->error));
    TRY(save_scores(p, p->scores_file, &p->sets.fitted, &p->scores));
    TRY(p->scores_picture && !p->scores_file ? join_shards(&p->scores) : RO_OK);
    if (!test->path)
        return RO_OK;
    TRY(blame(input_name(test->path),
              project(p, &test->data, p->test_scores_file, &p->test_scores, &p->test_error)));
    return save_scores(p, p->test_scores_file, test, &p->test_scores);
}

/* Under --names its heading is that of its variable. */
static ro_status save_vector(const program *p, const char *path, char *name, size_t size,
                             double *values, const text_list *rows)
{
    const text_list heading = {.count = p->sets.names, .items = &name};
    return path ? array_save(path, name, &(array){1, {size}, .values = values},
                             &(write_request){.rows = rows, .columns = &heading})
                : RO_OK;
}

/* It puts the centre into the units of the input. */
static ro_status save(program *p)
{
    const text_list *variables = p->sets.names ? &p->sets.fitted.notes.columns : NULL;
    if (p->job.out)
        TRY(array_save(p->job.out, "basis", &(array){2, {p->n, p->rank}, .values = p->basis},
                       &(write_request){.rows = variables, .columns = &p->axes}));
    for (size_t j = 0; p->scale && j < p->n; j++)
        p->centre[j] *= p->scales[j];
    TRY(save_vector(p, p->centre_file, "centre", p->n, p->centre, variables));
    TRY(save_vector(p, p->scales_file, "scales", p->n, p->scales, variables));
    return save_vector(p, p->variances_file, "variances", p->rank, p->variances, &p->axes);
}

static void print_errors(program *p)
{
    const double count = (double)p->sets.fitted.data.total, per_sample = (count - 1) / count;
    double explained = 0;
    for (size_t k = 0; k < p->rank; k++)
        explained += p->variances[k] * per_sample;
    for (size_t k = 0; k < p->rank; k++)
        p->percentages[k] =
            explained > 0 ? 100 * p->variances[k] * per_sample / (explained + p->error) : 0;
    printf("rank                  %zu\n", p->rank);
    printf("variance explained    %.6g%%\n", p->error > 0 ? 100 / (1 + p->error / explained) : 100);
    printf("reconstruction error  %.12g\n", p->error);
    if (p->sets.test.path)
        printf("test error            %.12g\n", p->test_error);
}

static ro_status report(program *p)
{
    const char *source = job_short_name(&p->job);
    TRY(save(p));
    print_runs(&p->runs);
    print_errors(p);
    if (p->picture)
        TRY(draw_basis(p->picture, source, p->n / p->image_width, p->image_width, p->rank,
                       p->basis));
    if (p->scores_picture)
        TRY(draw_scores(p->scores_picture, source, &p->scores, &p->sets.fitted.labels,
                        p->percentages));
    char what[128];
    snprintf(what, sizeof what, "PCA of rank %zu on %zu samples of %zu numbers", p->rank,
             p->sets.fitted.data.total, p->n);
    return job_finish(&p->job, &p->runs, what);
}

static ro_status run_program(program *p, int argc, char **argv)
{
    TRY(parse(p, argc, argv));
    TRY(load(p));
    TRY(ranks_meet());
    TRY(blame(job_input_name(&p->job), solve(p)));
    TRY(apply_basis(p));
    return is_first_rank() ? report(p) : RO_OK;
}

int main(int argc, char **argv)
{
    static program p;
    const int code = ranks_exit(run_program(&p, argc, argv));
    free(p.basis);
    free(p.centre);
    free(p.scales);
    free(p.variances);
    free(p.percentages);
    array_free(&p.scores);
    array_free(&p.test_scores);
    text_list_free(&p.axes);
    runs_free(&p.runs);
    ro_problem_destroy(p.problem);
    sample_sets_free(&p.sets);
    return code;
}
