/* Moves a network's float32 parameters with the library's steppers, which work in double. */
#ifndef DEMOS_NN_OPTIMIZER_H
#define DEMOS_NN_OPTIMIZER_H

#include "nn/parameters.h"

typedef struct {
    const char *solver; /* "sgd" or "nag" */
    double momentum;    /* of nag */
    double decay;       /* adds decay x to the gradient of a free matrix x */
} optimizer_settings;

/* Start from the settings and zeros, and end with optimizer_free whatever happens. */
typedef struct {
    optimizer_settings settings;
    size_t count;
    struct block *blocks;
} optimizer;

/* Takes on the parameters of a list that have a gradient. They move at a share of the rate. */
ro_status optimizer_add(optimizer *o, parameter *first, double share);
void optimizer_free(optimizer *o);

/* Makes one step of this length a unit of gradient, and zeroes the gradients. */
ro_status optimizer_step(optimizer *o, double rate);

/* The steppers' memory, for checkpoints. */
ro_status optimizer_save(const optimizer *o, tensors *file);
ro_status optimizer_load(optimizer *o, const tensors *file);

#endif
