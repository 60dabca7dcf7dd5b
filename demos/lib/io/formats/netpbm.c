/* GraphicsMagick 1.3.40 scrambles a PGM whose white is not 255 or 65535, as of a 12-bit camera. */
#include "cli/memory.h"
#include "io/formats/image_formats.h"

#include <ctype.h>
#include <stdlib.h>

/* Takes a number of the header, the comments before it, and the blank after it. 0 if there is none.
 */
static size_t read_field(FILE *file)
{
    int c = getc(file);
    for (bool comment = false; c != EOF && (comment || c == '#' || isspace(c)); c = getc(file))
        comment = c == '#' || (comment && c != '\n' && c != '\r');
    size_t value = 0;
    for (; isdigit(c) && value <= IMAGE_MAX_PIXELS; c = getc(file))
        value = 10 * value + (size_t)(c - '0');
    return isspace(c) ? value : 0;
}

static ro_status read_rows(FILE *file, size_t bands, size_t bytes, unsigned char *line, image *out)
{
    for (size_t y = 0; y < out->height; y++) {
        if (fread(line, bands * bytes, out->width, file) != out->width)
            return FAIL(RO_IO_ERROR, "the image is cut off");
        for (size_t x = 0; x < out->width; x++) {
            float colour[3];
            for (size_t c = 0; c < 3; c++) {
                const unsigned char *sample = line + (x * bands + (bands > 1 ? c : 0)) * bytes;
                colour[c] = (float)(bytes == 2 ? sample[0] << 8 | sample[1] : sample[0]);
                if (colour[c] > (float)out->levels)
                    return FAIL(RO_IO_ERROR, "a pixel is above the header's white, %u",
                                out->levels);
            }
            store_pixel(colour, 0, out, y * out->width + x);
        }
    }
    const int next = getc(file);
    return next == EOF || isspace(next)
               ? RO_OK
               : FAIL(RO_IO_ERROR, "more data follow the image: save each page as a file");
}

ro_status read_netpbm(FILE *file, size_t channels, image *out)
{
    getc(file);
    const size_t bands = getc(file) == '6' ? 3 : 1;
    const size_t width = read_field(file), height = read_field(file), white = read_field(file);
    if (!width || !height || !white || white > UINT16_MAX ||
        size_product(width, height) > IMAGE_MAX_PIXELS)
        return FAIL(RO_IO_ERROR, "the header is damaged, or claims over %d pixels",
                    IMAGE_MAX_PIXELS);
    TRY(image_create(out, width, height, channels, (unsigned)white));
    const size_t bytes = white > UINT8_MAX ? 2 : 1;
    void *line = NULL;
    TRY(resize_block(&line, width, bands * bytes));
    const ro_status status = read_rows(file, bands, bytes, line, out);
    free(line);
    return status;
}
