/* Means by class or by group, and what follows from them. */
#ifndef MEAN_CLASSES_H
#define MEAN_CLASSES_H

#include "io/labels.h"

/* How matrices are averaged. */
typedef struct {
    const ro_manifold *manifold;
    const char *options;
    const array *matrices;
    const double *weights; /* of all the ranks' matrices, or NULL */
} averaging;

/* Allocates a stack with the mean of each class. Free it after a failure too. It meets the other
 * ranks. */
ro_status find_class_means(const averaging *how, const label_set *labels, array *means);

/* Replaces each A by M^-1/2 A M^-1/2, for the mean M of its group. */
ro_status recentre_by_group(array *matrices, const label_set *groups, const array *means);

/* Allocates, for each of all the ranks' matrices, the number of the nearest mean. It meets them. */
ro_status find_nearest_means(const ro_manifold *m, const array *matrices, const array *means,
                             size_t **nearest);

/* Prints the accuracy and the confusion matrix, or without true labels the count of each answer. */
void print_scores(const text_list *classes, size_t count, const size_t *answers,
                  const size_t *truth);

/* Makes labels->of count among `classes`, which must have each label. */
ro_status adopt_classes(label_set *labels, const text_list *classes);

#endif
