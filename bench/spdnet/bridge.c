/* The head and the backbone as plain functions, for speed.py. Their memory lasts until the next
 * start. */
#include "cli/parallel.h"
#include "nn/data/extractor.h"
#include "nn/optimizer.h"
#include "spdnet/head.h"

#include <string.h>

static head net;
static optimizer steppers;
static extractor source;

ro_status start_head(const char *layers, size_t count, size_t channels, size_t locations,
                     size_t classes, const float *maps)
{
    threads_start(0);
    optimizer_free(&steppers);
    head_free(&net);
    const extent in = {FORM_MAPS, channels, locations};
    TRY(head_create(&net, layers, in, classes, true));
    TRY(head_reserve(&net, count, threads_count(), true));
    memcpy(net.inputs, maps, count * extent_floats(in) * sizeof(float));
    return RO_OK;
}

static parameter *find(const char *name)
{
    parameter *p = name[0] == 'l' ? net.layers.parameters : net.top.parameters;
    while (strcmp(p->name, name) != 0)
        p = p->next;
    return p;
}

void set_values(const char *name, const float *values)
{
    memcpy(find(name)->values, values, find(name)->count * sizeof(float));
}

void add_gradient(const char *name, float *sum)
{
    const parameter *p = find(name);
    for (size_t i = 0; i < p->shards * p->count; i++)
        sum[i % p->count] += p->gradient[i];
}

ro_status run_head(const size_t *labels)
{
    TRY(head_forward(&net, net.layers.slots, true));
    return head_backward(&net, labels, NULL);
}

ro_status update_head(double rate)
{
    if (steppers.count == 0) {
        steppers.settings = (optimizer_settings){"nag", 0.9, 5e-4};
        TRY(optimizer_add(&steppers, net.layers.parameters, 1));
        TRY(optimizer_add(&steppers, net.top.parameters, 1));
    }
    return optimizer_step(&steppers, rate);
}

ro_status start_backbone(const char *weights, size_t size)
{
    threads_start(0);
    extractor_free(&source);
    return extractor_open(&source, weights, (image_size){size, size}, LAST_STAGE);
}

typedef struct {
    const float *pixels;
    float *maps;
} images;

static ro_status run_image(size_t i, void *context)
{
    const images *all = context;
    const map_shape s = source.shape;
    return backbone_forward(source.backbone, thread_number(),
                            all->pixels + i * IMAGE_RGB * source.size.width * source.size.height,
                            all->maps + i * s.channels * s.height * s.width);
}

ro_status run_backbone(size_t count, const float *pixels, float *maps)
{
    return parallel_for(count, run_image, &(images){pixels, maps});
}
