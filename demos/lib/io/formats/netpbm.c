/* GraphicsMagick 1.3.40 scrambles a PGM whose white is not 255 or 65535, as of a 12-bit camera. */
#include "cli/memory.h"
#include "io/formats/image_formats.h"

#include <ctype.h>

/* Takes a number in digits, the comments before it, and the blank after it. SIZE_MAX if there is
 * none. */
static size_t read_field(FILE *file)
{
    int c = getc_unlocked(file);
    for (bool comment = false; c != EOF && (comment || c == '#' || isspace(c));
         c = getc_unlocked(file))
        comment = c == '#' || (comment && c != '\n' && c != '\r');
    size_t value = isdigit(c) ? 0 : SIZE_MAX;
    for (; isdigit(c) && value <= IMAGE_MAX_PIXELS; c = getc_unlocked(file))
        value = 10 * value + (size_t)(c - '0');
    return isspace(c) || c == EOF ? value : SIZE_MAX;
}

static size_t read_binary(FILE *file, unsigned white)
{
    const int high = white > UINT8_MAX ? getc_unlocked(file) : 0, low = getc_unlocked(file);
    return low == EOF ? SIZE_MAX : (size_t)(high * 256 + low);
}

static ro_status read_pixels(FILE *file, bool binary, size_t bands, image *out)
{
    for (size_t i = 0; i < out->width * out->height; i++) {
        float colour[3];
        for (size_t c = 0, value = 0; c < 3; c++) {
            if (c < bands)
                value = binary ? read_binary(file, out->levels) : read_field(file);
            if (value > out->levels)
                return FAIL(RO_IO_ERROR, "the image is damaged or cut off at pixel %zu", i);
            colour[c] = (float)value;
        }
        store_pixel(colour, 0, out, i);
    }
    char next;
    return fscanf(file, " %c", &next) == 1 && next == 'P'
               ? FAIL(RO_IO_ERROR, "it has several pages: save each as a file")
               : RO_OK;
}

ro_status read_netpbm(FILE *file, size_t channels, image *out)
{
    getc(file);
    const int kind = getc(file);
    const size_t width = read_field(file), height = read_field(file), white = read_field(file);
    if (!width || !height || !white || white > UINT16_MAX ||
        size_product(width, height) > IMAGE_MAX_PIXELS)
        return FAIL(RO_IO_ERROR, "the header is damaged, or claims over %d pixels",
                    IMAGE_MAX_PIXELS);
    TRY(image_create(out, width, height, channels, (unsigned)white));
    return read_pixels(file, kind >= '5', kind == '3' || kind == '6' ? 3 : 1, out);
}
