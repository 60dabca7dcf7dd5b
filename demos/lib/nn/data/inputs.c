#include "nn/data/inputs.h"

#include "cli/parallel.h"
#include "io/output.h"
#include "io/reading_flags.h"
#include "nn/products.h"

#include <stdlib.h>

static ro_status parse_size(const char *text, image_size *size)
{
    char *end;
    size->width = size->height = strtoul(text, &end, 10);
    if (*end == 'x' || *end == 'X')
        size->height = strtoul(end + 1, &end, 10);
    if (*end || size->width < MIN_IMAGE_SIZE || size->height < MIN_IMAGE_SIZE ||
        size->width > MAX_IMAGE_SIZE || size->height > MAX_IMAGE_SIZE)
        return FAIL(RO_BAD_OPTION, "--size is N or WIDTHxHEIGHT, each from %d to %d, not '%s'",
                    MIN_IMAGE_SIZE, MAX_IMAGE_SIZE, text);
    return RO_OK;
}

ro_status parse_inputs(const command *c, int argc, char **argv, bool takes_paths, inputs *in)
{
    const flag *f = c->flags;
    while (f->name && f->text != &in->features)
        f++;
    TRY(f->name ? parse_with_reading_flags(*c, argc, argv, &in->request, &in->paths)
                : parse_flags(c, argc, argv, &in->paths));
    if (in->paths.count && !takes_paths)
        return FAIL(RO_BAD_OPTION, "'%s' follows no option that takes a value", in->paths.items[0]);
    if (in->size_text)
        TRY(parse_size(in->size_text, &in->size));
    threads_start(in->threads);
    return claim_blas_buffers();
}

static int sources(const inputs *in)
{
    return !!in->images + !!in->features + !!in->matrices + !!in->paths.count;
}

bool inputs_given(const inputs *in)
{
    return sources(in) > 0;
}

ro_status inputs_read(const inputs *in, bool need_labels, dataset *d)
{
    if (sources(in) != 1)
        return FAIL(RO_BAD_OPTION, sources(in) ? "give either images or one array"
                                               : "no images and no array were given");
    if ((in->label_column && !in->labels) || (in->group_column && !in->groups))
        return FAIL(RO_BAD_OPTION, "--label-column needs --labels, and --group-column --groups");
    if (in->groups && !in->matrices)
        return FAIL(RO_BAD_OPTION, "--groups is for --matrices");
    if (need_labels && !in->images && !in->labels)
        return FAIL(RO_BAD_OPTION, "an array needs --labels");
    if (in->images)
        TRY(dataset_from_folder(d, in->images));
    else if (in->features)
        TRY(dataset_from_array(d, in->features, &in->request,
                               in->vectors ? ARRAY_VECTORS : ARRAY_MAPS));
    else if (in->matrices)
        TRY(dataset_from_array(d, in->matrices, &in->request, ARRAY_MATRICES));
    else
        TRY(dataset_from_paths(d, in->paths.count, in->paths.items));
    if (in->groups)
        TRY(dataset_read_groups(d, in->groups, in->group_column));
    if (in->labels)
        TRY(dataset_read_labels(d, in->labels, in->label_column));
    if (need_labels && d->classes.count == 0)
        return FAIL(RO_BAD_ARGUMENT, "%s: it needs a folder of images for each class, or --labels",
                    in->images);
    return need_labels ? dataset_drop_unlabelled(d) : RO_OK;
}

ro_status inputs_open(const inputs *in, bool need_labels, const char *output, dataset *d,
                      extractor *e)
{
    const bool images = in->images || in->paths.count;
    if (images && !in->backbone)
        return FAIL(RO_BAD_OPTION, "images need --backbone, a file of pretrained weights");
    if (!images && in->backbone && inputs_given(in))
        return FAIL(RO_BAD_OPTION, "--backbone is for images, and not for arrays");
    if (!images && in->stage != LAST_STAGE && in->stage != DENSE_STAGE)
        return FAIL(RO_BAD_OPTION, "--stage is for images, and not for arrays");
    TRY(inputs_read(in, need_labels, d));
    if (!images)
        return RO_OK;
    TRY(extractor_open(e, in->backbone, in->size, in->stage));
    dataset_attach(d, e);
    return extractor_use_cache(e, in->cache, output);
}

ro_status inputs_open_for(const inputs *in, bool need_labels, const tensors *file, const char *path,
                          dataset *d, extractor *e)
{
    TRY(inputs_read(in, need_labels, d));
    if (d->values)
        return RO_OK;
    TRY(blame(path, extractor_load(e, file)));
    dataset_attach(d, e);
    return extractor_use_cache(e, in->cache, NULL);
}

ro_status inputs_check_output(const inputs *in, const char *path)
{
    const char *const files[] = {in->features, in->matrices, in->labels, in->groups, in->backbone};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        TRY(output_check_distinct(path, files[i]));
    return path ? output_check(path) : RO_OK;
}

ro_status check_none_broken(const dataset *d)
{
    return d->broken ? FAIL(RO_BAD_ARGUMENT, "%zu of the %zu images could not be read", d->broken,
                            d->broken + d->count)
                     : RO_OK;
}

void note_broken(const dataset *d)
{
    if (check_none_broken(d) != RO_OK)
        note("%s; the others were used", ro_last_error());
}
