/* Feature maps on disk, in a folder with one file an image. The system keeps in memory as many as
 * fit. A file that is cut off or damaged counts as absent. */
#ifndef DEMOS_NN_DATA_CACHE_H
#define DEMOS_NN_DATA_CACHE_H

#include "cli/report.h"

typedef struct {
    uint64_t width, height;
} image_size;

/* Creates the folder, unless it is there. */
ro_status cache_open(const char *folder);

/* A key from the bytes of a file, and from `seed`, which stands for all else that the maps depend
 * on. So renaming an image keeps its maps, and editing it does not. */
ro_status cache_key(const char *path, uint64_t seed, uint64_t *key);

bool cache_get(const char *folder, uint64_t key, size_t count, float *maps, image_size *size);
ro_status cache_put(const char *folder, uint64_t key, size_t count, const float *maps,
                    image_size size);

/* Removes the maps, and the folder if nothing else is in it. */
void cache_remove(const char *folder);

#endif
