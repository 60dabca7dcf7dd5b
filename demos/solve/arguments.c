#include "solve/arguments.h"

#include "io/output.h"
#include "solve/unknown.h"

#include <string.h>

static const ro_option no_options[] = {{0}};

static void more_help(void)
{
    print_manifold_help();
    print_plan_help(no_options);
    puts("\nExamples:");
    print_help_row("riemopt-solve --maximize 'trace(X.T @ A @ X)' --var X=stiefel:30,4 --data "
                   "A=a.csv --out X=x.npy",
                   "the span of the four leading eigenvectors");
    print_help_row("riemopt-solve --least-squares 'R[j] - R[i] @ M' --var R=rotations:3^100 "
                   "--indices i=edges.csv:1 --indices j=edges.csv:2 --data M=turns.npy",
                   "rotations from their ratios");
}

const char *file_of(const char *text)
{
    const size_t length = strcspn(text, "=/");
    return text[length] == '=' ? text + length + 1 : text;
}

/* A start may be replaced by the answer, and data may not. */
static ro_status check_output(const arguments *a, const char *output)
{
    const flag_list *const inputs[] = {&a->data, &a->indices};
    char path[PATH_MAX];
    for (size_t k = 0; k < 2; k++)
        for (size_t i = 0; i < inputs[k]->count; i++) {
            data_split_source(file_of(inputs[k]->items[i]), path);
            TRY(output_check_distinct(output, path));
        }
    return RO_OK;
}

static ro_status check_outputs(const arguments *a)
{
    TRY(check_output(a, a->job.plot));
    for (size_t i = 0; i < a->outputs.count; i++) {
        const char *path = file_of(a->outputs.items[i]);
        TRY(array_check_output(path));
        TRY(check_output(a, path));
        for (size_t k = 0; k < i; k++)
            if (strcmp(path, file_of(a->outputs.items[k])) == 0)
                return FAIL(RO_BAD_OPTION, "%s is named for two outputs", path);
    }
    return RO_OK;
}

static ro_status check_usage(const arguments *a)
{
    const int formulas = !!a->minimize + !!a->maximize + !!a->least_squares;
    if (a->job.input)
        return FAIL(RO_BAD_OPTION, "'%s' follows no flag; put the formula in quotes", a->job.input);
    if (formulas > 1 || (formulas == 0 && a->unknowns.count + a->data.count + a->indices.count))
        return FAIL(RO_BAD_OPTION, "give one of --minimize, --maximize and --least-squares");
    if (formulas && !a->unknowns.count)
        return FAIL(RO_BAD_OPTION, "--var must name an unknown, as in --var X=stiefel:30,4");
    if (formulas && a->job.request.shards > 1 && !a->terms)
        return FAIL(RO_BAD_OPTION, "--terms must name the arrays that the ranks are to share");
    if (a->terms && strchr(a->terms, '"'))
        return FAIL(RO_BAD_OPTION, "--terms takes names, separated by commas");
    return is_first_rank() ? check_outputs(a) : RO_OK;
}

ro_status parse_arguments(arguments *a, int argc, char **argv)
{
    const flag flags[] = {
        {"minimize", "FORMULA", "the cost, as in NumPy", .text = &a->minimize},
        {"maximize", "FORMULA", "the same; the table shows its negative, as a cost",
         .text = &a->maximize},
        {"least-squares", "FORMULA", "residuals r, for the cost sum |r|^2 / 2",
         .text = &a->least_squares},
        {"var", "NAME=MANIFOLD", "an unknown. This flag and the next five may be repeated",
         .list = &a->unknowns},
        {"data", "NAME=SOURCE",
         "a number, or the array in a FILE. FILE:PART takes a variable of a .mat or .npz file, or "
         "columns of a table. One row or column is a vector, except in NumPy's files",
         .list = &a->data},
        {"indices", "NAME=SOURCE", "whole numbers, for X[NAME]", .list = &a->indices},
        {"constraint", "TEXT", "a comparison by ==, <= or >=, such as 'X >= 0'",
         .list = &a->constraints},
        {"start", "NAME=SOURCE", "where an unknown starts (default: at random)",
         .list = &a->starts},
        {"out", "NAME=FILE",
         "write an unknown, or a part such as X.R, as .npy, .mat, .csv, .tsv or .txt, and print "
         "none",
         .list = &a->outputs},
        {"first-index", "N", "the number from which --indices count (default 0)",
         .count = &a->first_index, .max = 1},
        {"terms", "A,B,...",
         "the arrays whose first axis counts the terms of a sum, for the stochastic solvers and "
         "MPI",
         .text = &a->terms},
        {"check", "NAME",
         "check the derivatives at the start, and write the gnuplot scripts NAME-gradient.gp and "
         "NAME-hessian.gp",
         .text = &a->check},
        {0}};
    const command c = {"(--minimize | --maximize) FORMULA --var NAME=MANIFOLD [OPTION]...",
                       "Optimize a formula on manifolds, with its exact derivatives.\n\n"
                       "A formula is an expression of NumPy, such as trace(X.T @ A @ X). Data are\n"
                       ".npy, .npz, .mat, MatrixMarket or text tables, real, complex or sparse.\n"
                       "With no formula a built-in example runs.",
                       flags, more_help};
    TRY(job_parse(&a->job, &c, no_options, (job_file[]){{0}}, argc, argv));
    return check_usage(a);
}
