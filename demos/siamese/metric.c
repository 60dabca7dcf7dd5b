#include "siamese/metric.h"

#include "cli/memory.h"
#include "nn/data/whitening.h"
#include "nn/products.h"

#include <stdlib.h>
#include <string.h>

const char *const layer_names[LAYER_KINDS] = {"stiefel", "qconv", "free"};

const char *design_name(design d)
{
    return d.schedule.steps ? layer_names[d.kind] : d.dimensions ? "pca" : "input";
}

void metric_free(metric *m)
{
    embedding_free(&m->embedding);
    free(m->centre);
    m->centre = NULL;
}

static ro_status start_at_axes(embedding *e, const labelled *t)
{
    double *rows = NULL;
    TRY(resize_numbers(&rows, t->count * t->length));
    for (size_t i = 0; i < t->count * t->length; i++)
        rows[i] = t->vectors[i];
    const ro_status status =
        principal_axes(t->count, t->length, rows, e->to, e->basis->values, NULL);
    free(rows);
    return status;
}

ro_status metric_fit(metric *m, const split *p, design d, double *loss)
{
    const labelled *t = &p->training;
    metric_free(m);
    TRY(allocate_floats(&m->centre, 1, t->length));
    memcpy(m->centre, p->centre, t->length * sizeof(float));
    m->embedding.from = m->embedding.to = t->length;
    if (d.dimensions == 0)
        return RO_OK;
    const size_t dimensions = size_min(d.dimensions, size_min(t->length, t->count - 1));
    TRY(embedding_create(&m->embedding, d.kind, t->length, dimensions));
    TRY(start_at_axes(&m->embedding, t));
    if (d.schedule.steps == 0)
        return RO_OK;
    return blame(design_name(d), embedding_train(&m->embedding, t, d.schedule, loss));
}

ro_status metric_apply(const metric *m, const split *p, labelled *embedded)
{
    const labelled *set = measured(p);
    const size_t length = m->embedding.to;
    *embedded = (labelled){set->count, length, set->classes, NULL, set->labels};
    TRY(allocate_floats(&embedded->vectors, set->count, length));
    if (m->embedding.basis) {
        embed(&m->embedding, set->count, set->vectors, embedded->vectors, NULL);
        return RO_OK;
    }
    memcpy(embedded->vectors, set->vectors, set->count * length * sizeof(float));
    for (size_t i = 0; i < set->count; i++)
        normalize(length, embedded->vectors + i * length);
    return RO_OK;
}

ro_status metric_write(const metric *m, const char *path)
{
    const embedding *e = &m->embedding;
    double *a = NULL;
    TRY(resize_numbers(&a, size_product(e->from + 1, e->to)));
    double *offset = memset(a + e->from * e->to, 0, e->to * sizeof(double));
    for (size_t i = 0; i < e->from; i++)
        for (size_t k = 0; k < e->to; k++) {
            a[i * e->to + k] = e->basis ? embedding_entry(e, i, k) : i == k;
            offset[k] -= m->centre[i] * a[i * e->to + k];
        }
    const ro_status status = array_write(path, "layer", 2, (size_t[]){e->from + 1, e->to}, a);
    free(a);
    return status;
}
