/* The last layer of a Siamese network, e = L^T x / |L^T x|, and its training with a triplet loss.
 * Distances depend only on L L^T, which two of the three kinds of layer take into account. */
#ifndef SIAMESE_EMBEDDING_H
#define SIAMESE_EMBEDDING_H

#include "nn/parameters.h"

typedef enum {
    LAYER_STIEFEL, /* L = U diag(exp t), with orthonormal U */
    LAYER_QCONV,   /* L up to a rotation: the quotient manifold of PSD matrices of fixed rank */
    LAYER_FREE,
    LAYER_KINDS
} layer_kind;

typedef struct {
    size_t count, length, classes;
    float *vectors;
    size_t *labels; /* from 0 to classes - 1, each in use */
} labelled;

/* Start from {0}, and end with embedding_free whatever happens. */
typedef struct {
    size_t from, to;
    parameter *parameters;
    parameter *basis;      /* U or L */
    parameter *log_scales; /* t, or NULL */
} embedding;

/* The caller then fills the basis, which is from x to, with orthonormal columns. */
ro_status embedding_create(embedding *e, layer_kind kind, size_t from, size_t to);
void embedding_free(embedding *e);

double embedding_entry(const embedding *e, size_t row, size_t column);

/* Rows of length 1. `norms`, which may be NULL, gets their lengths before scaling. */
void embed(const embedding *e, size_t count, const float *x, float *out, float *norms);

/* Adds the parameters' gradients, from `dout`, which is overwritten. */
void embed_backward(const embedding *e, size_t count, const float *x, const float *out,
                    const float *norms, float *dout);

/* The mean, over the pairs (a, p) of one class, of max(0, |a - p|^2 - |a - n|^2 + margin). n is the
 * nearest negative beyond p or, with none, the farthest. Sets the gradient `de`. */
double triplet_loss(const labelled *batch, double margin, float *de);

enum { MAX_BATCH = 1024 };

typedef struct {
    size_t steps, batch, seed;
    double rate, margin;
} schedule;

/* `loss` gets the mean loss of the last tenth of the steps. After Ctrl-C it returns RO_CANCELLED,
 * with the layer as far as it got. */
ro_status embedding_train(embedding *e, const labelled *training, schedule s, double *loss);

#endif
