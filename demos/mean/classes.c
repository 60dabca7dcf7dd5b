#include "mean/classes.h"

#include "cli/memory.h"
#include "compare/job.h"

#include <stdlib.h>
#include <string.h>

/* Copies this rank's matrices of a class to `members`, or `back` from there. Returns their count.
 */
static size_t copy_members(const array *a, const label_set *labels, size_t class, double *members,
                           bool back)
{
    const size_t size = array_sample_size(a);
    size_t count = 0;
    for (size_t i = 0; i < a->shape[0]; i++)
        if (labels->of[a->first + i] == class) {
            double *own = a->values + i * size, *member = members + count++ * size;
            memcpy(back ? own : member, back ? member : own, size * sizeof *own);
        }
    return count;
}

static ro_status find_class_mean(const averaging *how, const label_set *labels, size_t class,
                                 double *spare, double *mean)
{
    const array *a = how->matrices;
    const size_t count = copy_members(a, labels, class, spare, false);
    double *weights = how->weights ? spare + array_size(a) : NULL;
    if (weights) {
        const array all = {1, {a->shape[0]}, (double *)how->weights + a->first, .first = a->first};
        copy_members(&all, labels, class, weights, false);
    }
    TRY(ranks_meet());
    const ro_status status = ro_sharded_frechet_mean(ranks_cluster(), how->manifold, count, spare,
                                                     weights, how->options, mean, NULL);
    /* Status 3 would promise outputs that hold the best point so far. */
    return status == RO_OK
               ? RO_OK
               : FAIL(status == RO_NOT_CONVERGED ? RO_UNDEFINED : status, "the mean of '%.60s': %s",
                      labels->classes.items[class], ro_last_error());
}

ro_status find_class_means(const averaging *how, const label_set *labels, array *means)
{
    const array *a = how->matrices;
    const size_t classes = labels->classes.count;
    *means = (array){
        3, {classes, a->shape[1], a->shape[2]}, .total = classes, .is_complex = a->is_complex};
    double *spare = NULL;
    TRY(array_allocate(means));
    ro_status status = resize_numbers(&spare, array_size(a) + a->shape[0]);
    for (size_t k = 0; status == RO_OK && k < classes; k++)
        status = find_class_mean(how, labels, k, spare, means->values + k * array_sample_size(a));
    free(spare);
    return status;
}

ro_status recentre_by_group(array *matrices, const label_set *groups, const array *means)
{
    double *members = NULL;
    ro_status status = resize_numbers(&members, array_size(matrices));
    for (size_t k = 0; status == RO_OK && k < means->shape[0]; k++) {
        const size_t count = copy_members(matrices, groups, k, members, false);
        status = ro_covariance_recenter(matrices->shape[1], matrices->is_complex, count, members,
                                        means->values + k * array_sample_size(means), members);
        copy_members(matrices, groups, k, members, true);
    }
    free(members);
    return status;
}

static ro_status pick_nearest(const ro_manifold *m, const array *a, const array *means,
                              array *distances, size_t *nearest)
{
    const size_t classes = means->shape[0];
    TRY(array_allocate(distances));
    if (a->shape[0])
        TRY(ro_pairwise_dist(m, a->shape[0], a->values, classes, means->values, distances->values));
    TRY(join_shards(distances));
    for (size_t i = 0; i < a->total; i++) {
        const double *row = distances->values + i * classes;
        nearest[i] = 0;
        for (size_t k = 1; k < classes; k++)
            nearest[i] = row[k] < row[nearest[i]] ? k : nearest[i];
    }
    return RO_OK;
}

ro_status find_nearest_means(const ro_manifold *m, const array *matrices, const array *means,
                             size_t **nearest)
{
    TRY(resize_block((void **)nearest, matrices->total, sizeof **nearest));
    array distances = {
        2, {matrices->shape[0], means->shape[0]}, NULL, matrices->first, .total = matrices->total};
    const ro_status status = pick_nearest(m, matrices, means, &distances, *nearest);
    array_free(&distances);
    return status;
}

static void print_row(const char *name, size_t classes, size_t count, const size_t *answers,
                      const size_t *truth, size_t class)
{
    print_text_cell(stdout, name, '\t');
    for (size_t k = 0; k < classes; k++) {
        size_t cell = 0;
        for (size_t i = 0; i < count; i++)
            cell += answers[i] == k && (!truth || truth[i] == class);
        printf("\t%zu", cell);
    }
    putchar('\n');
}

void print_scores(const text_list *classes, size_t count, const size_t *answers,
                  const size_t *truth)
{
    size_t right = 0;
    for (size_t i = 0; truth && i < count; i++)
        right += answers[i] == truth[i];
    if (truth)
        printf("accuracy\t%.6f\t%zu of %zu\n", (double)right / (double)count, right, count);
    fputs(truth ? "true \\ nearest" : "nearest", stdout);
    for (size_t k = 0; k < classes->count; k++) {
        putchar('\t');
        print_text_cell(stdout, classes->items[k], '\t');
    }
    putchar('\n');
    for (size_t k = 0; k < (truth ? classes->count : 1); k++)
        print_row(truth ? classes->items[k] : "count", classes->count, count, answers, truth, k);
}

ro_status adopt_classes(label_set *labels, const text_list *classes)
{
    for (size_t i = 0; i < labels->count; i++) {
        const char *name = labels->classes.items[labels->of[i]];
        size_t k = 0;
        while (k < classes->count && strcmp(classes->items[k], name) != 0)
            k++;
        if (k == classes->count)
            return FAIL(RO_BAD_ARGUMENT,
                        "a test sample has the label '%.60s', which no fitted one has", name);
        labels->of[i] = k;
    }
    return RO_OK;
}
