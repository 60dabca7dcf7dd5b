#include "mean/outputs.h"

#include <stdlib.h>

/* Under --names: "1_1,1_2,..." for the entries of a matrix of order n, or for its upper triangle,
 * in which a complex entry off the diagonal has two columns. */
static ro_status name_entries(const study *s, size_t n, bool coordinates, text_list *names)
{
    const bool two_parts = coordinates && s->sets.fitted.data.is_complex;
    for (size_t i = 1; s->sets.names && i <= n; i++)
        for (size_t j = coordinates ? i : 1; j <= n; j++)
            for (size_t part = 0; part < (two_parts && j > i ? 2 : 1); part++) {
                char name[64];
                snprintf(name, sizeof name, "%c%zu_%zu%s", coordinates ? 't' : 'a', i, j,
                         part ? "_imag" : "");
                TRY(text_list_add(names, name));
            }
    return RO_OK;
}

/* `shared` tells that every rank has all of the stack. */
static ro_status save_stack(const study *s, const char *path, const char *name, const array *stack,
                            const text_list *rows, bool shared)
{
    if (!path || (shared && !is_first_rank()))
        return RO_OK;
    array restored = {0};
    text_list columns = {0};
    const write_request names = {.rows = rows, .columns = &columns};
    ro_status status = name_entries(s, s->conditioning.n, false, &columns);
    if (status == RO_OK)
        status = restore_order(&s->conditioning, stack, &restored);
    if (status == RO_OK)
        status = shared ? array_save(path, name, &restored, &names)
                        : save_shards(path, name, &restored, &names);
    array_free(&restored);
    text_list_free(&columns);
    return status;
}

static ro_status find_tangents(const study *s, const array *a, array *features, text_list *columns)
{
    const ro_manifold *m = s->averaging.manifold;
    *features =
        (array){2, {a->shape[0], ro_manifold_dimension(m)}, NULL, a->first, .total = a->total};
    TRY(array_allocate(features));
    TRY(name_entries(s, a->shape[1], true, columns));
    return a->shape[0] ? ro_spd_to_coordinates(m, s->mean, a->shape[0], a->values, features->values)
                       : RO_OK;
}

static ro_status save_tangents(const study *s, const char *path, sample_set *set)
{
    if (!path)
        return RO_OK;
    const text_list *rows;
    TRY(name_samples(set, &rows));
    array features = {0};
    text_list columns = {0};
    ro_status status = find_tangents(s, &set->data, &features, &columns);
    if (status == RO_OK)
        status = save_shards(path, "tangent", &features,
                             &(write_request){.rows = rows, .columns = &columns});
    array_free(&features);
    text_list_free(&columns);
    return status;
}

/* It leaves every rank with all the matrices, of which it takes its own rows. */
static ro_status find_distances(const ro_manifold *m, array *a, array *d)
{
    *d = (array){2, {a->shape[0], a->total}, NULL, a->first, .total = a->total};
    TRY(array_allocate(d));
    TRY(join_shards(a));
    const double *own = a->values + d->first * array_sample_size(a);
    if (d->shape[0])
        TRY(ro_pairwise_dist(m, d->shape[0], own, a->total,
                             d->shape[0] < a->total ? a->values : NULL, d->values));
    for (size_t i = 0; i < d->shape[0]; i++)
        d->values[i * a->total + d->first + i] = 0;
    return RO_OK;
}

static ro_status save_distances(study *s, const text_list *names)
{
    array *a = &s->sets.fitted.data, distances = {0};
    ro_status status = find_distances(s->averaging.manifold, a, &distances);
    if (status == RO_OK)
        status = save_shards(s->files.distances, "D", &distances,
                             &(write_request){.rows = names, .columns = names});
    array_free(&distances);
    TRY(status);
    array_keep_shard(a, &s->sets.fitted.request);
    return RO_OK;
}

/* It changes the matrices. */
static ro_status save_recentred(study *s, const text_list *names)
{
    array *a = &s->sets.fitted.data, means = {0};
    ro_status status = s->groups.count
                           ? find_class_means(&s->averaging, &s->groups, &means)
                           : ro_covariance_recenter(a->shape[1], a->is_complex, a->shape[0],
                                                    a->values, s->mean, a->values);
    if (status == RO_OK && s->groups.count)
        status = recentre_by_group(a, &s->groups, &means);
    array_free(&means);
    TRY(status);
    return save_stack(s, s->files.recentred, "A", a, names, false);
}

static ro_status use_class_means(study *s)
{
    const label_set *labels = &s->sets.fitted.labels;
    const sample_set *test = &s->sets.test;
    if (!labels->count || (!s->files.class_means && !test->path))
        return RO_OK;
    TRY(find_class_means(&s->averaging, labels, &s->class_means));
    TRY(save_stack(s, s->files.class_means, "M", &s->class_means,
                   s->sets.names ? &labels->classes : NULL, true));
    if (!test->path)
        return RO_OK;
    TRY(find_nearest_means(s->averaging.manifold, &test->data, &s->class_means, &s->nearest));
    if (!s->files.predictions || !is_first_rank())
        return RO_OK;
    return labels_write(s->files.predictions, &labels->classes, test->data.total, s->nearest);
}

ro_status write_outputs(study *s)
{
    const text_list *names;
    TRY(name_samples(&s->sets.fitted, &names));
    TRY(save_stack(s, s->files.matrices, "A", &s->sets.fitted.data, names, false));
    TRY(save_tangents(s, s->files.tangent, &s->sets.fitted));
    TRY(save_tangents(s, s->files.test_tangent, &s->sets.test));
    TRY(use_class_means(s));
    TRY(s->files.distances ? save_distances(s, names) : RO_OK);
    return s->files.recentred ? save_recentred(s, names) : RO_OK;
}

ro_status write_mean(const study *s, const char *path)
{
    const conditioning *c = &s->conditioning;
    const sample_set *fitted = &s->sets.fitted;
    const text_list *variables =
        s->sets.names && fitted->notes.columns.count == c->n ? &fitted->notes.columns : NULL;
    const write_request names = {.rows = variables, .columns = variables};
    array mean;
    ro_status status = restore_order(
        c,
        &(array){
            3, {1, c->rank, c->rank}, (double *)s->mean, .is_complex = fitted->data.is_complex},
        &mean);
    mean.rank = 2;
    mean.shape[0] = c->n;
    if (status == RO_OK && path)
        status = array_save(path, "M", &mean, &names);
    else if (status == RO_OK)
        print_array(stdout, ' ', &mean, &names);
    array_free(&mean);
    return status;
}

void study_free(study *s)
{
    sample_sets_free(&s->sets);
    labels_free(&s->groups);
    free(s->conditioning.basis);
    array_free(&s->class_means);
    free(s->nearest);
}
