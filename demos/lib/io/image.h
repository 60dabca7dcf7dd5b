/* Images, through GraphicsMagick: JPEG, PNG, PNM, BMP, TIFF, GIF and WebP, whatever the file's
 * ending. Threads may call these functions at once. */
#ifndef DEMOS_IO_IMAGE_H
#define DEMOS_IO_IMAGE_H

#include "cli/report.h"

enum { IMAGE_GREY = 1, IMAGE_RGB = 3, IMAGE_MAX_PIXELS = 1 << 28 };

typedef struct {
    size_t width, height, channels;
    unsigned levels; /* the steps from black to white: such as 255, or 0 if there are none */
    float *pixels;   /* height x width x channels, from 0 to 1 */
} image;

/* Reads the picture as a viewer shows it: turned as its EXIF data say, CMYK converted, and
 * transparent parts over white. `channels` is IMAGE_GREY (BT.601 luma) or IMAGE_RGB. A damaged or
 * cut-off file is an error, whose message names it; so is one of several pages, of signed or float
 * pixels, or with a further band. On failure there is nothing to free. */
ro_status image_read(const char *path, size_t channels, image *out);

/* A new image of another size, by a Lanczos-3 filter that widens when it shrinks. Each of the two
 * passes rounds to the image's levels, as Pillow's do. */
ro_status image_resize(const image *in, size_t width, size_t height, image *out);

/* An image whose pixels are not set. */
ro_status image_create(image *out, size_t width, size_t height, size_t channels, unsigned levels);
void image_free(image *im);

#endif
