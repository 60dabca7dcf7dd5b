/* The named arrays of a network, which the optimizer moves and the files keep. */
#ifndef DEMOS_NN_PARAMETERS_H
#define DEMOS_NN_PARAMETERS_H

#include "nn/tensors.h"

typedef enum {
    PARAMETER_FIXED,       /* saved, but not trained */
    PARAMETER_FREE,        /* in a Euclidean space */
    PARAMETER_ORTHONORMAL, /* a matrix on the Stiefel manifold */
    PARAMETER_FACTOR       /* a matrix L that stands for L L^T */
} parameter_role;

typedef struct parameter {
    struct parameter *next;
    char name[TENSOR_NAME_SIZE];
    parameter_role role;
    dimensions shape;
    size_t count;
    float *values;   /* zero at first */
    float *gradient; /* shards x count; the gradient is the sum of the rows */
    size_t shards;
    float *kept; /* the values at parameters_keep, or NULL */
} parameter;

/* Appends to the list that starts at *first, which is NULL when empty. */
ro_status parameter_add(parameter **first, parameter **added, parameter_role role, dimensions shape,
                        const char *format, ...) __attribute__((format(printf, 5, 6)));

/* Gives p a zeroed gradient, with a row for each thread that adds to it. p may be NULL. */
ro_status parameter_start_gradient(parameter *p, size_t shards);

/* In a file, each name follows `prefix`. */
ro_status parameters_load(parameter *first, const tensors *file, const char *prefix);
ro_status parameters_view(const parameter *first, tensors *file, const char *prefix);
void parameters_free(parameter *first);

/* Copies the values of those that have a gradient; and puts such copies back. */
ro_status parameters_keep(parameter *first);
void parameters_restore(parameter *first);

/* The same as parameters_load and parameters_view for the copies, of which there may be none. */
ro_status parameters_load_kept(parameter *first, const tensors *file, const char *prefix);
ro_status parameters_view_kept(const parameter *first, tensors *file, const char *prefix);

void round_to_floats(size_t count, const double *from, float *to);

/* *block = rows x columns zeros, aligned for vector instructions. Release it with free. */
ro_status allocate_floats(float **block, size_t rows, size_t columns);

#endif
