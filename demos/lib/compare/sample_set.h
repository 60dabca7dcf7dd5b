/* The samples of riemopt-mean or riemopt-pca, to fit or to test on, with their names and labels. */
#ifndef DEMOS_COMPARE_SAMPLE_SET_H
#define DEMOS_COMPARE_SAMPLE_SET_H

#include "compare/job.h"
#include "io/labels.h"

/* Start from {0}, and free after a failure too. */
typedef struct {
    const char *path, *labels_file, *label_column; /* from the flags */
    read_request request;
    array data;
    text_list files; /* if each holds a sample */
    annotations notes;
    label_set labels; /* none if their count is 0 */
} sample_set;

typedef struct {
    sample_set fitted, test;
    bool names, by_position;
} sample_sets;

/* job_parse, with the flags for labels, test samples, gaps and names too. It sets the paths and the
 * requests, to which a program may add. */
ro_status parse_with_samples(job *j, command c, const ro_option *problem_table,
                             const job_file *files, int argc, char **argv, sample_sets *s);
void sample_sets_free(sample_sets *s);

/* Sets the range of the request's shard of the files, which no output may replace. */
ro_status take_files_as_samples(const job *j, sample_set *s);

/* Reads labels from `file`, or with only a `column` from the samples' own file. With neither, the
 * folders of the samples' files are their labels. `request` gives the flag and the headings. */
ro_status read_labels_of(const sample_set *s, const char *file, label_request request,
                         label_set *l);

/* The labels that the flags ask for. Test samples need have none. */
ro_status read_labels(sample_set *s, bool needed);

/* Under --names: the samples' files, or their names in a table, or else their numbers in it from 0.
 * Otherwise *names is NULL. */
ro_status name_samples(sample_set *s, const text_list **names);

#endif
