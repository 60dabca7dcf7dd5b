/* The layers that turn one sample into a vector. Each has a forward and a backward pass. */
#ifndef DEMOS_NN_LAYERS_LAYER_H
#define DEMOS_NN_LAYERS_LAYER_H

#include "nn/parameters.h"
#include "nn/products.h"

#include <gsl/gsl_rng.h>

typedef enum {
    FORM_MAPS,   /* channels x locations: one feature map a row */
    FORM_MATRIX, /* symmetric: only the upper triangle counts, in it and in its gradient */
    FORM_VECTOR  /* one row */
} form;

typedef struct {
    form form;
    size_t rows, columns;
} extent;

static inline size_t extent_floats(extent e)
{
    return e.rows * e.columns;
}

typedef struct {
    const struct layer_type *type;
    double value; /* what follows the colon in "transform:128" */
    extent in, out;
    parameter *weight, *bias;
    size_t memo_floats; /* what the forward pass keeps for the backward one */
} layer;

/* One sample's way through one layer. */
typedef struct {
    size_t locations; /* the columns of maps, at most those that the layer was set up for */
    const float *in;
    float *out, *memo;
    float *dout;    /* the gradient of the loss with respect to `out`; it may be overwritten */
    float *din;     /* NULL if it is not wanted, which happens only to layers with a weight */
    float *scratch; /* as large as `in` */
    float *dweight, *dbias; /* added to */
} pass;

typedef enum { VALUE_NONE, VALUE_WHOLE, VALUE_REAL } value_kind;

typedef struct layer_type {
    const char *name, *usage, *help;
    form takes;
    bool
        from_data; /* its weight is fitted to the training samples, so it must be the first layer */
    value_kind kind;
    double least, most, initial; /* the value's range and default; 0 may mean automatic */

    /* Sets `out` and `memo_floats`, which start as `in` and 0, and settles an automatic value.
     * Adds the parameters, which are named after `prefix`. May be NULL. */
    ro_status (*setup)(layer *l, parameter **all, const char *prefix);
    ro_status (*initialize)(const layer *l, gsl_rng *random); /* may be NULL */
    ro_status (*forward)(const layer *l, const pass *p);
    ro_status (*backward)(const layer *l, const pass *p);
} layer_type;

enum { MAX_WIDTH = 8192 }; /* of maps in channels, and of matrices */

extern const layer_type conv_layer, pca_layer, average_layer;
extern const layer_type rbf_layer, laplacian_layer;
extern const layer_type polynomial_layer, covariance_layer, bilinear_layer;
extern const layer_type transform_layer, whiten_layer, relu_layer, rectify_layer, logm_layer;
extern const layer_type sqrt_layer;
extern const layer_type triangle_layer, flatten_layer, power_layer, l2_layer;

/* The setup of a layer from maps to a matrix, whose memo is as large as both. */
ro_status setup_kernel(layer *l, parameter **all, const char *prefix);

#endif
