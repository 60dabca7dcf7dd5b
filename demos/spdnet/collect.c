/* riemopt-spdnet index */
#include "io/output.h"
#include "retrieval/index.h"
#include "spdnet/commands.h"

#define LAYERS "rbf,logm,triangle,power:0,l2"

static ro_status collect(image_index *x, dataset *d, const inputs *in, const index_recipe *recipe,
                         const char *out)
{
    TRY(inputs_check_output(in, out));
    TRY(output_check_distinct(out, recipe->proposals));
    TRY(inputs_open(in, false, out, d, &x->source));
    TRY(index_build(x, d, recipe));
    TRY(index_write(x, out));
    extractor_done(&x->source);
    note("%s has %zu images as %zu descriptors of %zu numbers", out, x->names.count,
         index_regions(x), x->global.to);
    if (d->broken)
        note("%zu images could not be read, and were left out", d->broken);
    return RO_OK;
}

ro_status index_command(int argc, char **argv)
{
    inputs in = {.size = SQUARE(448)};
    index_recipe recipe = {.layers = LAYERS, .channels = 64, .dimensions = 256};
    const char *out = NULL;
    const flag flags[] = {
        FLAG_IMAGES(in, "the collection; subfolders, if any, are the classes that evaluate uses"),
        FLAG_BACKBONE(in),
        FLAG_FEATURES(in),
        FLAG_LABELS(in),
        {"out", "INDEX", "where the index goes", .text = &out, .required = true},
        FLAG_SIZE(in, "448"),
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
