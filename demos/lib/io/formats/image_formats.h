/* What image_read does for the kinds of image that GraphicsMagick would misread. */
#ifndef DEMOS_IO_FORMATS_IMAGE_FORMATS_H
#define DEMOS_IO_FORMATS_IMAGE_FORMATS_H

#include "io/image.h"

#include <stdio.h>

/* Sets a pixel from a colour that counts the image's levels, and the share of it that is clear. */
static inline void store_pixel(float colour[3], float clear, const image *out, size_t index)
{
    const float levels = (float)out->levels;
    if (out->channels == IMAGE_GREY)
        colour[0] = 0.299F * colour[0] + 0.587F * colour[1] + 0.114F * colour[2];
    for (size_t c = 0; c < (out->channels == IMAGE_GREY ? 1 : 3); c++)
        out->pixels[index * out->channels + c] =
            (float)(int)((1 - clear) * colour[c] + clear * levels + 0.5F) / levels;
}

/* PGM and PPM, with any number of levels. Free the image after a failure too. */
ro_status read_netpbm(FILE *file, size_t channels, image *out);

/* Refuses a TIFF file that is not one picture from black to white. */
ro_status check_tiff(const char *path);

#endif
