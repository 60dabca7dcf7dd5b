#include "retrieval/index.h"

#include "cli/parallel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void index_free(image_index *x)
{
    extractor_free(&x->source);
    chain_free(&x->layers);
    parameters_free(x->parameters);
    path_list_free(&x->names);
    path_list_free(&x->classes);
    free(x->labels);
    free(x->starts);
    free(x->boxes);
    free(x->descriptors);
    free(x->scratch);
}

size_t index_regions(const image_index *x)
{
    return x->starts[x->names.count];
}

gallery index_gallery(const image_index *x)
{
    return (gallery){x->names.count, x->global.to, x->descriptors, x->starts, x->labels};
}

ro_status add_projection(image_index *x, projection *p, const char *name, size_t from, size_t to)
{
    *p = (projection){.from = from, .to = to ? to : from};
    if (to == 0)
        return RO_OK;
    TRY(parameter_add(&x->parameters, &p->basis, PARAMETER_FIXED, DIMENSIONS(from, to), "%s.basis",
                      name));
    return parameter_add(&x->parameters, &p->centre, PARAMETER_FIXED, DIMENSIONS(from), "%s.centre",
                         name);
}

/* A thread's scratch: the projected maps, and then the centred or the cropped ones. */
static size_t scratch_floats(const image_index *x)
{
    return (x->local.to + x->local.from) * x->shape.height * x->shape.width;
}

ro_status index_prepare(image_index *x, const char *layers, map_shape shape)
{
    x->shape = shape;
    TRY(chain_create(&x->layers, layers,
                     (extent){FORM_MAPS, x->local.to, shape.height * shape.width}));
    if (x->layers.parameters || x->layers.out.form != FORM_VECTOR)
        return FAIL(RO_BAD_OPTION, "an index's layers must have no weights, and end in a vector");
    TRY(chain_reserve(&x->layers, threads_count(), threads_count(), false));
    return allocate_floats(&x->scratch, threads_count(), scratch_floats(x));
}

/* Projects the columns of `in`. `centred` may be `in`. */
static void project(const projection *p, size_t columns, const float *in, float *centred,
                    float *out)
{
    if (!p->basis) {
        memcpy(out, in, p->from * columns * sizeof(float));
        return;
    }
    for (size_t i = 0; i < p->from; i++)
        for (size_t j = i * columns; j < (i + 1) * columns; j++)
            centred[j] = in[j] - p->centre->values[i];
    multiply(p->to, columns, p->from, transposed(p->basis->values, p->to), as_is(centred, columns),
             0, out, columns);
}

ro_status index_describe(const image_index *x, const float *maps, image_size size, size_t count,
                         const box *boxes, bool fully, float *descriptors)
{
    const size_t thread = thread_number(), cells = x->shape.height * x->shape.width;
    const size_t raw = x->layers.out.columns, length = fully ? x->global.to : raw;
    const map_shape reduced = {x->local.to, x->shape.height, x->shape.width};
    float *projected = x->scratch + thread * scratch_floats(x);
    float *spare = projected + x->local.to * cells,
          *vector = chain_outputs(&x->layers) + thread * raw;
    project(&x->local, cells, maps, spare, projected);
    for (size_t i = 0; i < count; i++, descriptors += length) {
        const size_t locations = crop_maps(reduced, projected, size, boxes[i], spare);
        TRY(chain_forward(&x->layers, (visit){thread, thread, locations, spare, 0}));
        project(fully ? &x->global : &(projection){.from = raw}, 1, vector, vector, descriptors);
        if (fully)
            normalize(length, descriptors);
        for (size_t j = 0; j < length; j++)
            if (!isfinite(descriptors[j]))
                return FAIL(RO_UNDEFINED, "a descriptor overflows float32");
    }
    return RO_OK;
}
