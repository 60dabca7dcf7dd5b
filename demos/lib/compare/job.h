/* What riemopt-mean and riemopt-pca share: flags for a data file and for solvers, and the steps
 * before and after a solve. */
#ifndef DEMOS_COMPARE_JOB_H
#define DEMOS_COMPARE_JOB_H

#include "compare/ranks.h"
#include "compare/runs.h"
#include "io/array.h"
#include "io/paths.h"

typedef struct {
    const char *input; /* NULL for the built-in example */
    const char *solvers, *out, *plot;
    flag_list settings;
    read_request request;
    plan plan;
} job;

/* A further file that a program's own flag names. */
typedef struct {
    const char *const *path; /* the flag's field */
    enum { FILE_READ, FILE_ARRAY, FILE_PICTURE } use;
} job_file;

/* Parses the command's flags and the shared ones, and joins any other ranks. Before any work it
 * then checks the settings, and that each output can be written and replaces no other file. `files`
 * ends with {0}. */
ro_status job_parse(job *j, const command *c, const ro_option *problem_table, const job_file *files,
                    int argc, char **argv);

/* The input in words, for messages; and without its folder, for titles. */
const char *job_input_name(const job *j);
const char *job_short_name(const job *j);

/* Lists an image or a folder of them as samples, and sets the range of the request's shard in
 * `a`. A folder without images is an error. */
ro_status list_image_samples(const char *path, const read_request *request, text_list *images,
                             array *a);

/* Draws the plot, if one is asked for, and returns the verdict on the runs. `what`
 * starts the plot's title. */
ro_status job_finish(const job *j, const run_set *set, const char *what);

#endif
