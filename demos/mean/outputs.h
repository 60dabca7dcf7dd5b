/* What riemopt-mean works out and writes once it has the mean. */
#ifndef MEAN_OUTPUTS_H
#define MEAN_OUTPUTS_H

#include "mean/classes.h"
#include "mean/definite.h"

/* The paths that flags name; NULL for those that are not wanted. */
typedef struct {
    const char *matrices, *class_means, *tangent, *test_tangent, *distances, *recentred,
        *predictions;
} output_files;

typedef struct {
    output_files files;
    sample_sets sets;
    label_set groups; /* with none, all the matrices are one group */
    conditioning conditioning;
    averaging averaging;
    const double *mean;

    array class_means;
    size_t *nearest; /* for each test sample, if there are labels */
} study;

/* Writes the files, and finds the nearest class means. Every rank calls it. */
ro_status write_outputs(study *s);

/* Writes the mean, or with no path prints it. */
ro_status write_mean(const study *s, const char *path);

void study_free(study *s);

#endif
