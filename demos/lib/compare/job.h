/* What riemopt-mean and riemopt-pca share: flags for a data file and for solvers, and the steps
 * before and after a solve. */
#ifndef DEMOS_COMPARE_JOB_H
#define DEMOS_COMPARE_JOB_H

#include "compare/ranks.h"
#include "compare/runs.h"
#include "io/array.h"
#include "io/paths.h"

/* A further file that a program's own flag names. */
typedef struct {
    const char *const *path; /* the flag's field */
    enum { FILE_READ, FILE_ARRAY, FILE_PICTURE } use;
} job_file;

enum { MOST_FILES = 24 };

typedef struct {
    bool many_inputs; /* set it beforehand to allow more than one */
    operands inputs;
    const char *input; /* the first; NULL for the built-in example */
    const char *solvers, *out, *plot;
    flag_list settings;
    read_request request;
    plan plan;
    size_t file_count;
    job_file files[MOST_FILES];
} job;

/* Parses the command's flags and the shared ones, and joins any other ranks. Before any work it
 * then checks the settings, and that each output can be written and replaces no other file. `files`
 * ends with {0}. */
ro_status job_parse(job *j, const command *c, const ro_option *problem_table, const job_file *files,
                    int argc, char **argv);

/* The input in words, for messages; and without its folder, for titles. */
const char *job_input_name(const job *j);
const char *job_short_name(const job *j);

/* For inputs that no flag names, such as those in a folder: fails if an output would replace one.
 */
ro_status job_check_inputs(const job *j, const text_list *paths);

/* Joins the ranks' shards, so that each has the whole array. It meets first. */
ro_status join_shards(array *a);

/* array_save for the joined shards, by the first rank. It does nothing without a path. */
ro_status save_shards(const char *path, const char *name, array *a, const write_request *request);

/* Draws the plot, if one is asked for, and returns the verdict on the runs. `what`
 * starts the plot's title. */
ro_status job_finish(const job *j, const run_set *set, const char *what);

#endif
