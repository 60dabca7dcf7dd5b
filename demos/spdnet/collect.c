/* riemopt-spdnet index */
#include "io/output.h"
#include "retrieval/index.h"
#include "spdnet/commands.h"

#define LAYERS "rbf,logm,triangle,power:0,l2"

enum { UNSET = 1 << 30 };

/* riemopt-siamese learns on the means of the maps, at 224 pixels. */
static ro_status settle(inputs *in, index_recipe *r)
{
    if (r->metric && (r->layers || r->channels != UNSET || r->dimensions != UNSET))
        return FAIL(RO_BAD_OPTION,
                    "--metric takes the place of --channels, --layers and --dimensions");
    if (!in->size_text)
        in->size = r->metric ? SQUARE(224) : SQUARE(448);
    if (r->channels == UNSET)
        r->channels = r->metric ? 0 : 64;
    if (r->dimensions == UNSET)
        r->dimensions = 256;
    return RO_OK;
}

/* Such images are there to be found by mistake. */
static void note_unlabelled(const dataset *d)
{
    const size_t none = find_class(&d->classes, NO_CLASS);
    size_t count = 0, first = 0;
    for (size_t i = 0; none < d->classes.count && i < d->count; i++)
        if (d->samples[i].label == none && count++ == 0)
            first = i;
    if (count)
        note("kept as distractors %zu of %zu images that have no class, such as %s", count,
             d->count, sample_name(d, first));
}

static ro_status collect(image_index *x, dataset *d, inputs *in, index_recipe *recipe,
                         const char *out)
{
    TRY(settle(in, recipe));
    TRY(inputs_check_output(in, out));
    TRY(output_check_distinct(out, recipe->proposals));
    TRY(output_check_distinct(out, recipe->metric));
    TRY(inputs_open(in, false, out, d, &x->source));
    note_unlabelled(d);
    if (!recipe->layers)
        recipe->layers = recipe->metric                          ? "average"
                         : d->shape.height * d->shape.width == 1 ? "average,l2"
                                                                 : LAYERS;
    TRY(index_build(x, d, recipe));
    TRY(index_write(x, out));
    extractor_done(&x->source);
    note("%s has %zu images as %zu descriptors of %zu numbers", out, x->names.count,
         index_regions(x), x->global.to);
    note_broken(d);
    return RO_OK;
}

ro_status index_command(int argc, char **argv)
{
    inputs in = {0};
    index_recipe recipe = {.channels = UNSET, .dimensions = UNSET};
    const char *out = NULL;
    const flag flags[] = {
        FLAG_IMAGES(in, "the collection; subfolders, if any, are the classes that evaluate uses"),
        FLAG_BACKBONE(in),
        FLAG_FEATURES(in),
        FLAG_LABELS(in),
        {"out", "INDEX", "where the index goes", .text = &out, .required = true},
        FLAG_SIZE(in, "448; 224 with --metric"),
        FLAG_STAGE(in, "the last"),
        {"channels", "C", "reduce local features to C by PCA (default 64; 0 for no PCA)",
         .count = &recipe.channels},
        {"layers", "LIST", "layers without weights (default " LAYERS ")", .text = &recipe.layers},
        {"dimensions", "D", "reduce descriptors to D by PCA (default 256; 0 for no PCA)",
         .count = &recipe.dimensions},
        {"regions", "L", "also describe L grids of boxes: 2 x 2, 3 x 3, ... (default 0)",
         .count = &recipe.levels, .max = 12},
        {"proposals", "FILE", "also describe these boxes, one a line: image,x,y,width,height",
         .text = &recipe.proposals},
        {"cut-maps", NULL,
         "only cut regions from the whole image's maps, and do not run the backbone on each",
         .on = &recipe.cut_maps},
        {"metric", "FILE", "describe by the maps' means and this layer of riemopt-siamese --out",
         .text = &recipe.metric},
        FLAG_CACHE(in),
        FLAG_THREADS(in),
        {0}};
    const command about = {"index --images DIR --backbone WEIGHTS --out INDEX [OPTION]...",
                           "Describes a collection of images, for searching.", flags,
                           print_layer_help};
    TRY(parse_inputs(&about, argc, argv, false, &in));
    image_index x = {0};
    dataset d = {0};
    const ro_status status = collect(&x, &d, &in, &recipe, out);
    index_free(&x);
    dataset_free(&d);
    return status;
}
