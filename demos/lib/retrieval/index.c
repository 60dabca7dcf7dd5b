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
    text_list_free(&x->names);
    text_list_free(&x->classes);
    free(x->labels);
    free(x->cameras);
    free(x->hashes);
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

ro_status add_global_offset(image_index *x)
{
    return parameter_add(&x->parameters, &x->global.offset, PARAMETER_FIXED,
                         DIMENSIONS(x->global.to), "global.offset");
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

static bool is_whole(box b, image_size size)
{
    const box all = whole_box(size);
    return b.width == all.width && b.height == all.height;
}

static ro_status maps_of_crop(const image_index *x, scene *s, box b, float *maps)
{
    if (!s->picture.pixels)
        TRY(image_read(s->file->path, IMAGE_RGB, &s->picture));
    image part;
    TRY(crop_image(&s->picture, b, &part));
    const ro_status status = extractor_run(&x->source, thread_number(), &part, maps);
    image_free(&part);
    return status;
}

ro_status index_pool(const image_index *x, scene *s, box b, float **vector)
{
    const size_t thread = thread_number(), cells = x->shape.height * x->shape.width;
    float *projected = x->scratch + thread * scratch_floats(x),
          *spare = projected + x->local.to * cells;
    *vector = chain_outputs(&x->layers) + thread * x->layers.out.columns;
    if (x->crops && x->source.backbone && !is_whole(b, s->file->size)) {
        TRY(maps_of_crop(x, s, b, spare));
        project(&x->local, cells, spare, spare, projected);
        s->projected = false;
        return chain_forward(&x->layers, (visit){thread, thread, cells, projected, 0});
    }
    if (!s->projected)
        project(&x->local, cells, s->maps, spare, projected);
    s->projected = true;
    const map_shape reduced = {x->local.to, x->shape.height, x->shape.width};
    const size_t locations = crop_maps(reduced, projected, s->file->size, b, spare);
    return chain_forward(&x->layers, (visit){thread, thread, locations, spare, 0});
}

ro_status index_reduce(const image_index *x, float *vector, float *descriptor)
{
    const projection *p = &x->global;
    project(p, 1, vector, vector, descriptor);
    for (size_t j = 0; p->offset && j < p->to; j++)
        descriptor[j] += p->offset->values[j];
    return isfinite(normalize(p->to, descriptor))
               ? RO_OK
               : FAIL(RO_UNDEFINED, "a descriptor overflows float32");
}
