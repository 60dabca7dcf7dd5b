/* The flags that name a command's samples, and what they lead to. */
#ifndef DEMOS_NN_DATA_INPUTS_H
#define DEMOS_NN_DATA_INPUTS_H

#include "cli/flags.h"
#include "nn/data/dataset.h"

typedef struct {
    const char *images, *features, *matrices, *labels, *groups, *backbone, *cache;
    const char *label_column, *group_column;
    read_request request; /* for --features or --matrices */
    operands paths;
    const char *size_text; /* what --size gave, if anything */
    image_size size;
    size_t stage, threads;
    bool vectors; /* --features holds vectors, and not maps */
} inputs;

#define SQUARE(side) ((image_size){side, side})

/* Rows of a table of flags. */
#define FLAG_IMAGES(in, HELP)                                                                      \
    {                                                                                              \
        "images", "DIR", HELP, .text = &(in).images                                                \
    }
#define FLAG_FEATURES(in)                                                                          \
    {                                                                                              \
        "features", "FILE",                                                                        \
            "feature maps in place of images: count x C x H x W, or vectors, one a row",           \
            .text = &(in).features                                                                 \
    }
#define FLAG_MATRICES(in)                                                                          \
    {                                                                                              \
        "matrices", "FILE", "SPD matrices in place of images: count x n x n",                      \
            .text = &(in).matrices                                                                 \
    }
#define FLAG_LABELS(in)                                                                            \
    {"labels", "FILE",                                                                             \
     "the class of each row of an array, or of each image: in the order of their paths, or as a "  \
     "table headed image,label and perhaps camera",                                                \
     .text = &(in).labels},                                                                        \
    {                                                                                              \
        "label-column", "NAME", "the column or variable of that file, if it has several",          \
            .text = &(in).label_column                                                             \
    }
#define FLAG_GROUPS(in)                                                                            \
    {"groups", "FILE",                                                                             \
     "the group of each matrix, such as its day or subject; each group is recentred at "           \
     "its own mean",                                                                               \
     .text = &(in).groups},                                                                        \
    {                                                                                              \
        "group-column", "NAME", "the column or variable of that file, if it has several",          \
            .text = &(in).group_column                                                             \
    }
#define FLAG_BACKBONE(in)                                                                          \
    {                                                                                              \
        "backbone", "WEIGHTS",                                                                     \
            "a ResNet or a VGG as a safetensors file, or a model that holds one",                  \
            .text = &(in).backbone                                                                 \
    }
#define FLAG_SIZE(in, DEFAULT)                                                                     \
    {                                                                                              \
        "size", "N",                                                                               \
            "stretch images to N x N pixels, or to a width and a height such as 128x256 "          \
            "(default " DEFAULT ")",                                                               \
            .text = &(in).size_text                                                                \
    }
#define FLAG_STAGE(in, DEFAULT)                                                                    \
    {                                                                                              \
        "stage", "N",                                                                              \
            "end the backbone with stage N, of a ResNet's 4 or a VGG's 5 (default: " DEFAULT ")",  \
            .count = &(in).stage, .min = 1, .max = MAX_NODES                                       \
    }
#define FLAG_CACHE(in)                                                                             \
    {                                                                                              \
        "cache", "DIR", "keep the images' features in DIR, for later runs", .text = &(in).cache    \
    }
#define FLAG_THREADS(in)                                                                           \
    {                                                                                              \
        "threads", "N", "use N threads (default: one a core)", .count = &(in).threads, .min = 1,   \
                                                               .max = 1024                         \
    }

/* Parses a command's flags, and those for reading an array if it takes one, and starts its threads.
 * Operands are images if `takes_paths`. */
ro_status parse_inputs(const command *c, int argc, char **argv, bool takes_paths, inputs *in);

bool inputs_given(const inputs *in);

/* Lists the images or reads the array. Images then need dataset_attach. */
ro_status inputs_read(const inputs *in, bool need_labels, dataset *d);

/* The same, with the images' extractor from --backbone. Without --cache, their features stay beside
 * `output`, if it is given, until extractor_done. */
ro_status inputs_open(const inputs *in, bool need_labels, const char *output, dataset *d,
                      extractor *e);

/* The same, with the extractor that `file`, a model or an index read from `path`, holds. */
ro_status inputs_open_for(const inputs *in, bool need_labels, const tensors *file, const char *path,
                          dataset *d, extractor *e);

/* Fails if `path`, which may be NULL, cannot be written, or is one of the inputs. */
ro_status inputs_check_output(const inputs *in, const char *path);

/* If dataset_scan left out any image, the first fails and the second says so. */
ro_status check_none_broken(const dataset *d);
void note_broken(const dataset *d);

#endif
