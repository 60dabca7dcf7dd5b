/* riemopt-mean: the Fréchet mean of positive definite matrices, and the usual work with it. */
#include "cli/memory.h"
#include "mean/outputs.h"
#include "mean/samples.h"

#include <string.h>

typedef struct {
    job job;
    form form;
    study study;
    const char *metric, *list, *weights_file, *groups_file, *group_column;
    bool median;

    char manifold_options[128];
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
    print_help_row(
        "riemopt-mean trials.npy --series --labels y.csv --test new.npy --test-labels new.csv",
        "classify time series by the nearest mean of their covariances");
    print_help_row("riemopt-mean textures/ --solver sgd,nag,svrg --plot gap.png",
                   "compare three solvers on the descriptors of a folder of images");
}

/* "a|b|c (default a)", from the library's table. */
static const char *choices_of(const ro_option *option, const char *key, char text[RO_TEXT_SIZE])
{
    while (strcmp(option->name, key) != 0)
        option++;
    snprintf(text, RO_TEXT_SIZE, "%s (default %s)", option->choices, option->initial);
    return text;
}

/* Has the library judge the names before any file is read. */
static ro_status check_names(program *p)
{
    const char *estimator = p->form.estimator;
    if ((p->metric && strpbrk(p->metric, " \t\"=")) || (estimator && strpbrk(estimator, " \t\"=")))
        return FAIL(RO_BAD_OPTION, "--metric and --estimator take one word");
    if (p->metric)
        snprintf(p->manifold_options, sizeof p->manifold_options, "metric=%s", p->metric);
    if (estimator)
        snprintf(p->form.series_options, sizeof p->form.series_options, "estimator=%s", estimator);
    ro_manifold *trial;
    TRY(blame("--metric", ro_spd_create(&trial, 1, p->manifold_options)));
    ro_manifold_destroy(trial);
    return blame("--estimator",
                 ro_covariance_estimate(1, false, 0, 2, NULL, p->form.series_options, NULL, NULL));
}

static ro_status check_usage(const program *p)
{
    const output_files *out = &p->study.files;
    const form *f = &p->form;
    if (f->images + f->upper + f->series > 1)
        return FAIL(RO_BAD_OPTION, "the input is one of --images, --upper and --series");
    if (!f->series && (f->estimator || f->channels))
        return FAIL(RO_BAD_OPTION, "--estimator and --channels need --series");
    if (!p->study.sets.test.path && (out->test_tangent || out->predictions))
        return FAIL(RO_BAD_OPTION, "--test-tangent and --predictions need --test");
    if (!out->recentred && (p->groups_file || p->group_column))
        return FAIL(RO_BAD_OPTION, "the groups are for --recentred");
    if (p->list && p->job.input)
        return FAIL(RO_BAD_OPTION, "--list stands in place of FILE");
    return RO_OK;
}

static ro_status parse(program *p, int argc, char **argv)
{
    char metrics[RO_TEXT_SIZE], estimators[RO_TEXT_SIZE];
    output_files *out = &p->study.files;
    const flag flags[] = {
        {"out", "FILE", "write the mean as .npy, .mat, .csv, .tsv or .txt, and do not print it",
         .text = &p->job.out},
        {"class-means", "FILE", "write a mean for each label, in the labels' order",
         .text = &out->class_means},
        {"tangent", "FILE", "write each matrix's coordinates in the tangent space at the mean",
         .text = &out->tangent},
        {"test-tangent", "FILE", "write those of the test matrices, at the same mean",
         .text = &out->test_tangent},
        {"distances", "FILE", "write the count x count distances", .text = &out->distances},
        {"recentred", "FILE", "write M^-1/2 A M^-1/2 for each A, where M is the mean of its group",
         .text = &out->recentred},
        {"predictions", "FILE", "write the label of the nearest class mean for each test matrix",
         .text = &out->predictions},
        {"matrices", "FILE", "write the matrices that are averaged, such as the descriptors",
         .text = &out->matrices},
        {"metric", "NAME", choices_of(ro_spd_options(), "metric", metrics), .text = &p->metric},
        {"median", NULL, "find the geometric median, which outliers hardly move", .on = &p->median},
        {"weights", "FILE", "a weight for each matrix, none negative", .text = &p->weights_file},
        {"reduce", NULL,
         "work outside the null space that all matrices share, as after an average reference",
         .on = &p->study.conditioning.reduce},
        {"shrinkage", "AMOUNT",
         "replace each A by (1 - AMOUNT) A + AMOUNT (tr A / n) I, for covariances of too few "
         "observations (default 0)",
         .real = &p->study.conditioning.shrinkage, .max = 1},
        {"list", "FILE", "read the files that this one lists, a line each", .text = &p->list},
        {"upper", NULL, "the input holds upper triangles: by rows, or in squares over zeros",
         .on = &p->form.upper},
        {"series", NULL, "the input holds time series, trials x channels x times",
         .on = &p->form.series},
        {"estimator", "NAME", choices_of(ro_covariance_options(), "estimator", estimators),
         .text = &p->form.estimator},
        {"channels", "COUNT", "tells which axis of a trial has the channels",
         .count = &p->form.channels, .min = 1},
        {"images", NULL, "the input holds grey images, whatever it looks like",
         .on = &p->form.images},
        {"groups", "FILE",
         "a group for each matrix, such as its subject or session (default: one group)",
         .text = &p->groups_file},
        {"group-column", "NAME",
         "the column or variable of the groups, in that file, or else in that of the labels",
         .text = &p->group_column},
        {0}};
    const command c = {
        "[FILE]... [OPTION]...",
        "Find the Frechet mean of positive definite matrices, real or complex.\n\n"
        "FILE is .npy, .npz, .mat, MatrixMarket or a text table, or - for standard input.\n"
        "It holds count x n x n numbers (n x n x count or a cell array in MATLAB), a\n"
        "matrix in each row, or matrices one under another. Several files, or a folder,\n"
        "hold a matrix each. Images give their 5 x 5 covariance descriptors. With no FILE\n"
        "a built-in example runs. With --labels and --test, each test matrix is given\n"
        "the class of the nearest mean.",
        flags, more_help};
    const job_file files[] = {{&p->weights_file, FILE_READ},
                              {&p->groups_file, FILE_READ},
                              {&p->list, FILE_READ},
                              {&out->matrices, FILE_ARRAY},
                              {&out->class_means, FILE_ARRAY},
                              {&out->tangent, FILE_ARRAY},
                              {&out->test_tangent, FILE_ARRAY},
                              {&out->distances, FILE_ARRAY},
                              {&out->recentred, FILE_ARRAY},
                              {&out->predictions, FILE_ARRAY},
                              {0}};
    p->job.many_inputs = true;
    TRY(parse_with_samples(&p->job, c, ro_mean_options(), files, argc, argv, &p->study.sets));
    TRY(check_usage(p));
    p->form.by_position = p->study.sets.by_position;
    if (p->list)
        p->job.input = p->study.sets.fitted.path = p->list;
    if (p->median)
        TRY(add_problem_option(&p->job.plan, "kind=median"));
    return check_names(p);
}

static ro_status load_fitted(program *p, sample_set *s)
{
    for (size_t i = 0; p->job.inputs.count > 1 && i < p->job.inputs.count; i++)
        TRY(text_list_add(&s->files, p->job.inputs.items[i]));
    TRY(p->list ? add_listed_files(p->list, &s->files) : RO_OK);
    TRY(load_samples(&p->job, p->form, s));
    const ro_status status = make_definite(&p->study.conditioning, s);
    TRY(s->files.count ? status : blame(job_input_name(&p->job), status));
    TRY(read_labels(s, true));
    if (p->groups_file || p->group_column) {
        const label_request request = {.column = p->group_column,
                                       .flag = "--group-column",
                                       .headings = "group|groups|subject|session|domain"};
        TRY(read_labels_of(s, p->groups_file ? p->groups_file : s->labels_file, request,
                           &p->study.groups));
    }
    return p->weights_file ? load_weights(p->weights_file, s, &p->weights) : RO_OK;
}

static ro_status load_test(program *p, sample_set *s)
{
    const sample_set *fitted = &p->study.sets.fitted;
    const size_t n = p->study.conditioning.n;
    TRY(load_samples(&p->job, p->form, s));
    if (s->data.shape[1] != n || s->data.is_complex != fitted->data.is_complex)
        return FAIL(RO_BAD_ARGUMENT,
                    "%s: its matrices are not %s of %zu x %zu, as the fitted ones are",
                    input_name(s->path), fitted->data.is_complex ? "complex" : "real", n, n);
    TRY(blame(input_name(s->path), make_definite(&p->study.conditioning, s)));
    if (!fitted->labels.count)
        return RO_OK;
    TRY(read_labels(s, false));
    return adopt_classes(&s->labels, &fitted->labels.classes);
}

static void note_classes(const label_set *labels)
{
    enum { MOST_NAMED = 12 };
    char list[RO_TEXT_SIZE] = "";
    for (size_t k = 0; k < size_min(labels->classes.count, MOST_NAMED); k++)
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%.30s", k ? ", " : "",
                 labels->classes.items[k]);
    note("%zu classes: %s%s", labels->classes.count, list,
         labels->classes.count > MOST_NAMED ? "..." : "");
}

static ro_status load(program *p)
{
    sample_sets *sets = &p->study.sets;
    const output_files *out = &p->study.files;
    TRY(load_fitted(p, &sets->fitted));
    const bool classifies =
        out->class_means || out->predictions || (sets->test.path && !out->test_tangent);
    if (classifies && !sets->fitted.labels.count)
        return FAIL(RO_BAD_OPTION, "--class-means and --test need --labels or --label-column");
    if (classifies)
        note_classes(&sets->fitted.labels);
    return sets->test.path ? load_test(p, &sets->test) : RO_OK;
}

static ro_status solve(program *p)
{
    const array *a = &p->study.sets.fitted.data;
    const double *weights = p->weights.values ? p->weights.values + a->first : NULL;
    TRY((a->is_complex ? ro_hpd_create : ro_spd_create)(&p->manifold, a->shape[1],
                                                        p->manifold_options));
    TRY(check_room_for_blas());
    TRY(ranks_meet());
    const double began = clock_seconds();
    TRY(ro_sharded_mean_problem_create(&p->problem, ranks_cluster(), p->manifold, a->shape[0],
                                       a->values, weights, p->job.plan.problem_options));
    TRY(run_plan(&p->job.plan, p->problem, began, p->job.plot, &p->runs));
    p->study.averaging =
        (averaging){p->manifold, p->job.plan.problem_options, a, p->weights.values};
    p->study.mean = p->runs.best;
    return RO_OK;
}

/* The mean is printed only if nothing else was asked for. */
static ro_status report(const program *p)
{
    const study *s = &p->study;
    const sample_set *test = &s->sets.test;
    const bool other = s->files.class_means || s->files.tangent || s->files.distances ||
                       s->files.recentred || test->path;
    TRY(p->job.out ? write_mean(s, p->job.out) : RO_OK);
    print_runs(&p->runs);
    TRY(p->job.out || other ? RO_OK : write_mean(s, NULL));
    if (s->nearest)
        print_scores(&s->sets.fitted.labels.classes, test->data.total, s->nearest, test->labels.of);
    char what[128];
    snprintf(what, sizeof what, "%s of %zu matrices of %zu x %zu",
             strstr(p->job.plan.problem_options, "median") ? "Median" : "Mean",
             s->sets.fitted.data.total, s->conditioning.n, s->conditioning.n);
    return job_finish(&p->job, &p->runs, what);
}

static ro_status run_program(program *p, int argc, char **argv)
{
    TRY(parse(p, argc, argv));
    TRY(load(p));
    TRY(ranks_meet());
    TRY(blame(job_input_name(&p->job), solve(p)));
    TRY(write_outputs(&p->study));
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
    study_free(&p.study);
    return code;
}
