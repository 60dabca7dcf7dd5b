/* A classifier and its file, whose format docs/spdnet-files.md gives. */
#ifndef SPDNET_MODEL_H
#define SPDNET_MODEL_H

#include "nn/data/inputs.h"
#include "spdnet/head.h"

/* Start from {0}, and end with model_free whatever happens. */
typedef struct {
    extractor source; /* unused if the input is an array */
    head head;
    text_list classes;
    bool recentred; /* it takes matrices that were whitened group by group */
} model;

void model_free(model *m);

/* The extent of a data set's samples. */
extent input_extent(const inputs *in, const dataset *d);

/* Reads a model, and the samples that it is to classify. */
ro_status model_open(model *m, const char *path, const inputs *in, bool need_labels, dataset *d);
ro_status model_read_file(tensors *file, const char *path);

/* Sets the head's parameters from a file. */
ro_status model_load_head(model *m, const tensors *file);

/* Writes the model, and with it whatever `file` holds already. */
ro_status model_write(const model *m, tensors *file, const char *path);

#endif
