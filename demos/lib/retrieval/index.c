#include "retrieval/index.h"

#include "cli/parallel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CROP_SIDE = 224 }; /* that of the backbones' pretraining */

/* Of a region's vector. The crop matches an object at another scale, and the cut one whose box is
 * loose or a part of it; on pasted objects this mean beats both. */
static const float crop_share = 2.0F / 3;

void index_free(image_index *x)
{
    extractor_free(&x->cropped);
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

bool index_has_parts(const image_index *x)
{
    return index_regions(x) > x->names.count;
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

/* A thread's scratch: the projected maps, those of a region, unprojected ones, and a vector. */
static size_t scratch_floats(const image_index *x)
{
    return (2 * x->local.to + x->local.from) * x->shape.height * x->shape.width +
           x->layers.out.columns;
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

ro_status index_start_cropping(image_index *x)
{
    if (!x->crops || !x->source.backbone)
        return RO_OK;
    const double width = (double)x->source.size.width, height = (double)x->source.size.height;
    const double scale = fmin(1, CROP_SIDE / sqrt(width * height));
    const image_size size = {(uint64_t)round(scale * width), (uint64_t)round(scale * height)};
    return extractor_share(&x->cropped, &x->source, size);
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
    const ro_status status = extractor_run(&x->cropped, thread_number(), &part, maps);
    image_free(&part);
    return status;
}

ro_status index_pool(const image_index *x, scene *s, box b, float **vector)
{
    const size_t thread = thread_number(), cells = x->shape.height * x->shape.width,
                 length = x->layers.out.columns;
    float *projected = x->scratch + thread * scratch_floats(x),
          *region = projected + x->local.to * cells, *spare = region + x->local.to * cells,
          *cut = spare + x->local.from * cells;
    *vector = chain_outputs(&x->layers) + thread * length;
    if (!s->projected)
        project(&x->local, cells, s->maps, spare, projected);
    s->projected = true;
    const map_shape reduced = {x->local.to, x->shape.height, x->shape.width};
    size_t locations = crop_maps(reduced, projected, s->file->size, b, region);
    TRY(chain_forward(&x->layers, (visit){thread, thread, locations, region, 0}));
    if (!x->cropped.backbone || (is_whole(b, s->file->size) && !index_has_parts(x)))
        return RO_OK;
    memcpy(cut, *vector, length * sizeof(float));
    TRY(maps_of_crop(x, s, b, spare));
    locations = x->cropped.shape.height * x->cropped.shape.width;
    project(&x->local, locations, spare, spare, region);
    TRY(chain_forward(&x->layers, (visit){thread, thread, locations, region, 0}));
    for (size_t j = 0; j < length; j++)
        (*vector)[j] = crop_share * (*vector)[j] + (1 - crop_share) * cut[j];
    return RO_OK;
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
