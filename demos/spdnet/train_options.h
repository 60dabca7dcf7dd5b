/* The options of riemopt-spdnet train: from the command line, a checkpoint, or the defaults. */
#ifndef SPDNET_TRAIN_OPTIONS_H
#define SPDNET_TRAIN_OPTIONS_H

#include "spdnet/trainer.h"

/* Start from {0}, and end with train_options_free whatever happens. */
typedef struct {
    inputs in;
    recipe recipe;
    const char *out, *layers, *picture;
    bool no_batch_norm, resume;

    char checkpoint[PATH_MAX]; /* its path, if there is `out` */
    tensors resumed;           /* its contents, if the run goes on from it */
    text_list arguments; /* that run's, then this one's, then the defaults that were settled */
} train_options;

/* On --resume, an option that is not given comes from the checkpoint. */
ro_status train_options_parse(train_options *o, int argc, char **argv);

/* Chooses the defaults that depend on the samples, and makes the model's head. */
ro_status train_options_settle(train_options *o, const dataset *d, model *m);

void train_options_free(train_options *o);

#endif
