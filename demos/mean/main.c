/* riemopt-mean: the Fréchet mean of symmetric positive definite matrices. */
#include "cli/memory.h"
#include "compare/job.h"
#include "mean/samples.h"

#include <string.h>

typedef struct {
    job job;
    const char *metric, *weights_file, *matrices_file;
    double shrinkage;
    bool as_images, median;

    char manifold_options[128];
    samples samples;
    array weights;
    ro_manifold *manifold;
    ro_problem *problem;
    run_set runs;
} program;

static void more_help(void)
{
    print_plan_help(ro_mean_options());
    puts("\nExamples:");
    print_help_row("riemopt-mean covariances.npy --out mean.csv", "average a stack of matrices");
    print_help_row("riemopt-mean textures/ --solver sgd,nag,svrg --plot gap.png",
                   "compare three solvers on the descriptors of a folder of images");
}

/* Has the library judge the name before any file is read. */
static ro_status check_metric(program *p)
{
    if (strpbrk(p->metric, " \t\"="))
        return FAIL(RO_BAD_OPTION, "--metric takes one word, not '%s'", p->metric);
    snprintf(p->manifold_options, sizeof p->manifold_options, "metric=%s", p->metric);
    ro_manifold *trial;
    TRY(blame("--metric", ro_spd_create(&trial, 1, p->manifold_options)));
    ro_manifold_destroy(trial);
    return RO_OK;
}

static ro_status parse(program *p, int argc, char **argv)
{
    char metric_help[256];
    const ro_option *metric = ro_spd_options();
    while (strcmp(metric->name, "metric") != 0)
        metric++;
    snprintf(metric_help, sizeof metric_help, "%s (default %s)", metric->choices, metric->initial);
    p->metric = metric->initial;
    const flag flags[] = {
        {"out", "FILE", "write the mean as .npy, .mat, .csv, .tsv or .txt, and do not print it",
         .text = &p->job.out},
        {"weights", "FILE", "a weight for each matrix, none negative", .text = &p->weights_file},
        {"shrinkage", "AMOUNT",
         "replace each A by (1 - AMOUNT) A + AMOUNT (tr A / n) I, which makes singular covariances "
         "definite (default 0)",
         .real = &p->shrinkage, .max = 1},
        {"metric", "NAME", metric_help, .text = &p->metric},
        {"median", NULL, "find the geometric median, which outliers hardly move", .on = &p->median},
        {"images", NULL, "take the stack for grey images, even if it is not of 8 or 16 bits",
         .on = &p->as_images},
        {"matrices", "FILE", "write the matrices that are averaged, such as the descriptors",
         .text = &p->matrices_file},
        {0}};
    const command c = {
        "[FILE] [OPTION]...",
        "Find the Frechet mean of symmetric positive definite matrices.\n\n"
        "FILE is .npy, .mat, MatrixMarket or a text table, or - for standard input. It\n"
        "holds count x n x n numbers (n x n x count or a cell array in MATLAB), a matrix\n"
        "in each row, or matrices one under another. A folder or a stack of images\n"
        "gives their 5 x 5 covariance descriptors. With no FILE a built-in example runs.",
        flags, more_help};
    const job_file files[] = {{&p->weights_file, FILE_READ}, {&p->matrices_file, FILE_ARRAY}, {0}};
    TRY(job_parse(&p->job, &c, ro_mean_options(), files, argc, argv));
    if (p->median)
        TRY(add_problem_option(&p->job.plan, "kind=median"));
    return check_metric(p);
}

static ro_status check_weights(const array *weights, size_t count)
{
    if (array_size(weights) != count)
        return FAIL(RO_BAD_ARGUMENT, "there are %zu weights for %zu matrices", array_size(weights),
                    count);
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        if (weights->values[i] < 0)
            return FAIL(RO_BAD_ARGUMENT, "weight %zu (counting from 0) is negative", i);
        any |= weights->values[i] > 0;
    }
    return any ? RO_OK : FAIL(RO_BAD_ARGUMENT, "all the weights are 0");
}

static ro_status load(program *p)
{
    const array *a = &p->samples.matrices;
    TRY(load_samples(p->job.input, &p->job.request, p->as_images, &p->samples));
    TRY(blame(job_input_name(&p->job), prepare_samples(&p->samples, p->shrinkage)));
    if (!p->weights_file)
        return RO_OK;
    TRY(array_read(p->weights_file, NULL, &p->weights));
    return blame(input_name(p->weights_file), check_weights(&p->weights, a->total));
}

static ro_status solve(program *p)
{
    const array *a = &p->samples.matrices;
    const double *weights = p->weights.values ? p->weights.values + a->first : NULL;
    TRY(ro_spd_create(&p->manifold, a->shape[1], p->manifold_options));
    TRY(check_room_for_blas());
    TRY(ranks_meet());
    const double began = clock_seconds();
    TRY(ro_sharded_mean_problem_create(&p->problem, ranks_cluster(), p->manifold, a->shape[0],
                                       a->values, weights, p->job.plan.problem_options));
    return run_plan(&p->job.plan, p->problem, began, p->job.plot, &p->runs);
}

static ro_status report(const program *p)
{
    const array *a = &p->samples.matrices;
    const size_t n = a->shape[1];
    if (p->job.out)
        TRY(array_write(p->job.out, "M", 2, a->shape + 1, p->runs.best));
    print_runs(&p->runs);
    if (!p->job.out)
        print_array(stdout, ' ', &(array){2, {n, n}, .values = p->runs.best}, NULL);
    char what[128];
    snprintf(what, sizeof what, "%s of %zu matrices of %zu x %zu",
             strstr(p->job.plan.problem_options, "median") ? "Median" : "Mean", a->total, n, n);
    return job_finish(&p->job, &p->runs, what);
}

static ro_status run_program(program *p, int argc, char **argv)
{
    TRY(parse(p, argc, argv));
    TRY(load(p));
    TRY(ranks_meet());
    TRY(blame(job_input_name(&p->job), solve(p)));
    if (p->matrices_file)
        TRY(ranks_write(p->matrices_file, "A", &p->samples.matrices));
    return is_first_rank() ? report(p) : RO_OK;
}

int main(int argc, char **argv)
{
    static program p;
    const int code = ranks_exit(run_program(&p, argc, argv));
    runs_free(&p.runs);
    ro_problem_destroy(p.problem);
    ro_manifold_destroy(p.manifold);
    array_free(&p.weights);
    samples_free(&p.samples);
    return code;
}
