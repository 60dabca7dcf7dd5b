/* riemopt-spdnet features */
#include "cli/memory.h"
#include "io/labels.h"
#include "io/output.h"
#include "spdnet/commands.h"

#include <stdlib.h>

typedef struct {
    dataset data;
    extractor source;
    double *values;
} job;

static ro_status keep_maps(void *context, size_t first, size_t count, const float *values)
{
    const job *j = context;
    const size_t floats = sample_floats(&j->data);
    for (size_t i = 0; i < count * floats; i++)
        j->values[first * floats + i] = values[i];
    return RO_OK;
}

static ro_status write_classes(const dataset *d, const char *path)
{
    size_t *labels = NULL;
    TRY(resize_block((void **)&labels, d->count, sizeof *labels));
    for (size_t i = 0; i < d->count; i++)
        labels[i] = d->samples[i].label;
    const ro_status status = labels_write(path, &d->classes, d->count, labels);
    free(labels);
    return status;
}

static ro_status export(job *j, const inputs *in, const char *out, const char *labels)
{
    const dataset *d = &j->data;
    TRY(array_check_output(out));
    TRY(inputs_check_output(in, out));
    if (labels)
        TRY(array_check_output(labels));
    TRY(output_check_distinct(labels, out));
    TRY(inputs_open(in, labels != NULL, out, &j->data, &j->source));
    TRY(resize_numbers(&j->values, size_product(d->count, sample_floats(d))));
    TRY(dataset_scan(&j->data, "features", keep_maps, j));
    const size_t shape[] = {d->count, d->shape.channels, d->shape.height, d->shape.width};
    TRY(array_write(out, "features", 4, shape, j->values));
    extractor_done(&j->source);
    for (size_t i = 0; i < d->count; i++)
        puts(sample_name(d, i));
    if (labels)
        TRY(write_classes(d, labels));
    return check_none_broken(d);
}

ro_status features_command(int argc, char **argv)
{
    inputs in = {.size = SQUARE(224)};
    const char *out = NULL, *labels = NULL;
    const flag flags[] = {
        FLAG_IMAGES(in, "the images under DIR"),
        FLAG_BACKBONE(in),
        {"out", "FILE", "where the maps go: count x C x H x W, as .npy", .text = &out,
         .required = true},
        {"out-labels", "FILE", "where each image's class goes, by its name", .text = &labels},
        FLAG_SIZE(in, "224"),
        FLAG_STAGE(in, "the last"),
        FLAG_CACHE(in),
        FLAG_THREADS(in),
        {0}};
    const command about = {"features --images DIR --backbone WEIGHTS --out FILE [OPTION]...",
                           "Saves a backbone's feature maps, and prints the images in their order.",
                           flags, NULL};
    TRY(parse_inputs(&about, argc, argv, false, &in));
    job j = {0};
    const ro_status status = export(&j, &in, out, labels);
    free(j.values);
    dataset_free(&j.data);
    extractor_free(&j.source);
    return status;
}
