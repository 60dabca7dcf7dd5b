#include "nn/data/cache.h"

#include "io/paths.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define ENDING ".maps"

typedef struct {
    image_size size;
    uint64_t checksum;
} trailer;

static uint64_t checksum(uint64_t key, size_t count, const float *maps, image_size size)
{
    return XXH3_64bits_withSeed(maps, count * sizeof(float),
                                XXH3_64bits_withSeed(&size, sizeof size, key));
}

ro_status cache_open(const char *folder)
{
    return path_is_folder(folder) || mkdir(folder, 0777) == 0 ? RO_OK : FAIL_SYSTEM(folder);
}

ro_status cache_key(const char *path, uint64_t seed, uint64_t *key)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL_SYSTEM(path);
    char piece[1 << 16];
    *key = seed;
    while (!feof(file) && !ferror(file))
        *key = XXH3_64bits_withSeed(piece, fread(piece, 1, sizeof piece, file), *key);
    const ro_status status = ferror(file) ? FAIL_SYSTEM(path) : RO_OK;
    fclose(file);
    return status;
}

static FILE *open_entry(const char *folder, uint64_t key, const char *mode)
{
    char path[PATH_MAX];
    return path_format(path, "%s/%016" PRIx64 ENDING, folder, key) == RO_OK ? fopen(path, mode)
                                                                            : NULL;
}

bool cache_get(const char *folder, uint64_t key, size_t count, float *maps, image_size *size)
{
    FILE *file = open_entry(folder, key, "rb");
    if (!file)
        return false;
    trailer end;
    const bool whole = fread(maps, sizeof(float), count, file) == count &&
                       fread(&end, sizeof end, 1, file) == 1 &&
                       end.checksum == checksum(key, count, maps, end.size);
    fclose(file);
    if (whole)
        *size = end.size;
    return whole;
}

ro_status cache_put(const char *folder, uint64_t key, size_t count, const float *maps,
                    image_size size)
{
    FILE *file = open_entry(folder, key, "wb");
    if (!file)
        return FAIL_SYSTEM(folder);
    const trailer end = {size, checksum(key, count, maps, size)};
    const bool whole =
        fwrite(maps, sizeof(float), count, file) == count && fwrite(&end, sizeof end, 1, file) == 1;
    return fclose(file) == 0 && whole ? RO_OK : FAIL_SYSTEM(folder);
}

void cache_remove(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (path_ends_with(entry->d_name, ENDING))
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
    rmdir(folder);
}
