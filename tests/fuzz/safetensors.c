/* Feeds the reader of tensor files, and through it the recognizer of backbones. */
#include "nn/backbone/graph.h"

#include <stdlib.h>

static void read_every_way(const tensors *file, const tensor *item)
{
    text_list names = {0};
    tensors_get_strings(file, item->name, &names);
    text_list_free(&names);
    float *values = NULL;
    if (allocate_floats(&values, 1, dimensions_count(item->shape)) == RO_OK)
        tensors_get(file, item->name, TENSOR_F32, item->shape, values);
    free(values);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tensors file = {0};
    if (tensors_parse(&file, data, size) == RO_OK) {
        tensors_verify(&file);
        for (size_t i = 0; i < file.count; i++)
            read_every_way(&file, &file.items[i]);
        graph net = {0};
        graph_load(&net, &file, DENSE_STAGE);
        graph_free(&net);
    }
    tensors_free(&file);
    return 0;
}
