#include "spdnet/model.h"

#include "nn/data/whitening.h"

#include <string.h>

static const char format[] = "riemopt-spdnet model";
enum { VERSION = 2 };

void model_free(model *m)
{
    extractor_free(&m->source);
    head_free(&m->head);
    text_list_free(&m->classes);
}

extent input_extent(const inputs *in, const dataset *d)
{
    return (extent){in->matrices ? FORM_MATRIX : FORM_MAPS, d->shape.channels,
                    d->shape.height * d->shape.width};
}

static const char *form_name(extent in)
{
    return in.form == FORM_MATRIX ? "matrices" : "maps";
}

ro_status model_read_file(tensors *file, const char *path)
{
    return blame(path, tensors_read_own(file, path, format, VERSION));
}

ro_status model_load_head(model *m, const tensors *file)
{
    TRY(parameters_load(m->head.layers.parameters, file, ""));
    return parameters_load(m->head.top.parameters, file, "");
}

static ro_status load(model *m, const tensors *file, extent in)
{
    const char *input = tensors_text(file, "input"), *layers = tensors_text(file, "layers");
    if (!input || !layers)
        return FAIL(RO_BAD_ARGUMENT, "damaged: its layers are not described");
    size_t channels;
    TRY(tensors_get_count(file, "input.channels", &channels));
    if (strcmp(input, form_name(in)) != 0 || channels != in.rows)
        return FAIL(RO_BAD_ARGUMENT, "it takes %s of %zu channels, but these are %s of %zu%s",
                    input, channels, form_name(in), in.rows,
                    holds_extractor(file) ? "; `features --backbone MODEL` saves maps that fit"
                                          : "");
    m->recentred = tensors_text(file, "groups") != NULL;
    TRY(tensors_get_strings(file, "classes", &m->classes));
    dimensions weight;
    TRY(tensors_shape(file, "classifier.weight", 2, &weight));
    if (weight.sizes[0] != m->classes.count)
        return FAIL(RO_BAD_ARGUMENT, "damaged: its classes do not fit its classifier");
    const bool batch_norm = tensors_find(file, "classifier.scale") != NULL;
    const ro_status status = head_create(&m->head, layers, in, m->classes.count, batch_norm);
    TRY(status == RO_BAD_OPTION ? RO_BAD_ARGUMENT : status);
    return model_load_head(m, file);
}

static ro_status recentre_as_in_training(const model *m, const char *path, const inputs *in,
                                         dataset *d)
{
    if (in->groups && !m->recentred)
        return FAIL(RO_BAD_OPTION, "%s was trained without --groups", path);
    if (!m->recentred || in->groups)
        return RO_OK;
    note("%s was trained with --groups, so these matrices are recentred as one group", path);
    return recentre_groups(d, NULL, NULL);
}

ro_status model_open(model *m, const char *path, const inputs *in, bool need_labels, dataset *d)
{
    tensors file = {0};
    ro_status status = model_read_file(&file, path);
    if (status == RO_OK)
        status = inputs_open_for(in, need_labels, &file, path, d, &m->source);
    if (status == RO_OK)
        status = blame(path, load(m, &file, input_extent(in, d)));
    if (status == RO_OK)
        status = recentre_as_in_training(m, path, in, d);
    tensors_free(&file);
    return status;
}

ro_status model_write(const model *m, tensors *file, const char *path)
{
    const chain *layers = &m->head.layers;
    TRY(tensors_set_text(file, "input", form_name(layers->in)));
    if (m->recentred)
        TRY(tensors_set_text(file, "groups", "recentred"));
    TRY(tensors_set_text(file, "layers", layers->text));
    TRY(tensors_set_count(file, "input.channels", layers->in.rows));
    TRY(tensors_copy_strings(file, "classes", &m->classes));
    TRY(extractor_view(&m->source, file));
    TRY(parameters_view(layers->parameters, file, ""));
    TRY(parameters_view(m->head.top.parameters, file, ""));
    return tensors_write_own(file, path, format, VERSION);
}
