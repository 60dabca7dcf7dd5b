/* A whole metric: its design, its fit to a split, the choice among designs, and its file. */
#ifndef SIAMESE_METRIC_H
#define SIAMESE_METRIC_H

#include "siamese/measures.h"
#include "siamese/samples.h"

extern const char *const layer_names[LAYER_KINDS];

/* With no steps it is the principal axes, and with no dimensions either, the input itself. */
typedef struct {
    layer_kind kind;
    size_t dimensions;
    schedule schedule;
} design;

const char *design_name(design d);

/* Start from {0}, and end with metric_free whatever happens. */
typedef struct {
    embedding embedding; /* of x - centre; its basis is NULL for the input itself */
    float *centre;
} metric;

void metric_free(metric *m);

/* Replaces `m` by a fit to the training classes, from their principal axes. There are no more
 * dimensions than those span. After Ctrl-C it returns RO_CANCELLED, with `m` as far as it got. */
ro_status metric_fit(metric *m, const split *p, design d, double *loss);

/* The measured classes as unit vectors. Free embedded->vectors whatever happens. */
ro_status metric_apply(const metric *m, const split *p, labelled *embedded);

/* L, and under it the row -centre^T L. */
ro_status metric_write(const metric *m, const char *path);

/* The designs to choose from. What the user left open is 0 in `given`. */
typedef struct {
    size_t kind_count;
    layer_kind kinds[LAYER_KINDS];
    bool any_kind; /* the principal axes and the input may be chosen too */
    design given;
} design_space;

/* The design with this kind, and the defaults for what is open. */
design usual_design(const design_space *space, layer_kind kind);

/* Fits designs to two thirds of the first `classes` classes, and tries them on the other third.
 * `m` holds each in turn. */
ro_status choose_design(const labelled *all, size_t classes, const design_space *space, metric *m,
                        design *chosen);

#endif
