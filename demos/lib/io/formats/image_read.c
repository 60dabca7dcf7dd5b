#include "config.h"

#include "cli/text.h"
#include "io/formats/image_formats.h"

#if HAVE_MAGICK
#include <magick/api.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _OPENMP
#include <omp.h>
#endif

static void start_magick(void)
{
    ExceptionInfo problem;
    GetExceptionInfo(&problem);
#ifdef _OPENMP
    const int threads = omp_get_max_threads(); /* which the library sets as it starts */
#endif
    InitializeMagickEx(NULL, MAGICK_OPT_NO_SIGNAL_HANDER, &problem);
#ifdef _OPENMP
    omp_set_num_threads(threads);
#endif
    SetMagickResourceLimit(PixelsResource, IMAGE_MAX_PIXELS);
    SetMagickResourceLimit(DiskResource, 0);
    DestroyExceptionInfo(&problem);
}

/* We name the decoder, since left to itself the library would also run documents and scripts.
 * It is empty for read_netpbm. */
static const char *decoder_for(FILE *file)
{
    static const char *const signatures[][2] = {
        {"\xFF\xD8", "JPEG"}, {"\x89PNG", "PNG"}, {"BM", "BMP"}, {"II", "TIFF"}, {"MM", "TIFF"},
        {"GIF8", "GIF"},      {"RIFF", "WEBP"},   {"P1", "PNM"}, {"P2", ""},     {"P3", ""},
        {"P4", "PNM"},        {"P5", ""},         {"P6", ""}};
    char start[4] = {0};
    if (fread(start, 1, sizeof start, file) < sizeof start || fseek(file, 0, SEEK_SET) != 0)
        return NULL;
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++)
        if (memcmp(start, signatures[i][0], strlen(signatures[i][0])) == 0)
            return signatures[i][1];
    return NULL;
}

/* libjpeg only warns when the data run out, and fills the rest with grey. */
static bool is_damage(const ExceptionInfo *problem)
{
    return problem->severity >= ErrorException ||
           (problem->reason && (text_contains(problem->reason, "premature end") ||
                                text_contains(problem->reason, "bad Huffman code")));
}

static ro_status explain(const ExceptionInfo *problem)
{
    const char *reason = problem->reason ? problem->reason : "no reason given";
    if (problem->severity == ResourceLimitError || problem->severity == CacheError)
        return FAIL(RO_NO_MEMORY, "the image is over %d pixels, or too large for memory (%s)",
                    IMAGE_MAX_PIXELS, reason);
    return FAIL(RO_IO_ERROR, "the image is damaged or cut off (%s)", reason);
}

static ro_status decode(FILE *file, const char *decoder, Image **decoded, ExceptionInfo *problem)
{
    ImageInfo *info = CloneImageInfo(NULL);
    snprintf(info->filename, sizeof info->filename, "%s:image", decoder);
    info->file = file;
    info->subrange = strcmp(decoder, "TIFF") == 0 ? 1 : 2; /* a TIFF's second is a thumbnail */
    *decoded = ReadImage(info, problem);
    DestroyImageInfo(info);
    if (!*decoded || is_damage(problem))
        return explain(problem);
    if ((*decoded)->next)
        return FAIL(RO_IO_ERROR, "it has several frames: save each as a file");
    return is_damage(&(*decoded)->exception) ? explain(&(*decoded)->exception) : RO_OK;
}

static ro_status make_upright_rgb(Image **im, ExceptionInfo *problem)
{
    if (!IsRGBColorspace((*im)->colorspace) && !TransformColorspace(*im, RGBColorspace))
        return explain(&(*im)->exception);
    if ((*im)->orientation <= TopLeftOrientation)
        return RO_OK;
    Image *upright = AutoOrientImage(*im, (*im)->orientation, problem);
    if (!upright)
        return explain(problem);
    DestroyImageList(*im);
    *im = upright;
    return RO_OK;
}

static ro_status export_pixels(const Image *im, size_t channels, image *out, ExceptionInfo *problem)
{
    TRY(image_create(out, im->columns, im->rows, channels, im->depth > 8 ? 65535 : 255));
    const float scale = (float)out->levels / MaxRGBFloat;
    for (size_t y = 0; y < out->height; y++) {
        const PixelPacket *row = AcquireImagePixels(im, 0, (long)y, im->columns, 1, problem);
        if (!row)
            return explain(problem);
        for (size_t x = 0; x < out->width; x++) {
            const PixelPacket p = row[x];
            store_pixel(
                (float[]){(float)p.red * scale, (float)p.green * scale, (float)p.blue * scale},
                im->matte ? (float)p.opacity / MaxRGBFloat : 0, out, y * out->width + x);
        }
    }
    return RO_OK;
}

static ro_status read_by_magick(FILE *file, const char *decoder, size_t channels, image *out)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_magick);
    ExceptionInfo problem;
    GetExceptionInfo(&problem);
    Image *im = NULL;
    ro_status status = decode(file, decoder, &im, &problem);
    if (status == RO_OK)
        status = make_upright_rgb(&im, &problem);
    if (status == RO_OK)
        status = export_pixels(im, channels, out, &problem);
    if (im)
        DestroyImageList(im);
    DestroyExceptionInfo(&problem);
    return status;
}

static ro_status read_file(const char *path, FILE *file, size_t channels, image *out)
{
    const char *decoder = decoder_for(file);
    if (!decoder)
        return FAIL(RO_IO_ERROR, "not a JPEG, PNG, PNM, BMP, TIFF, GIF or WebP image");
    if (strcmp(decoder, "TIFF") == 0)
        TRY(check_tiff(path));
    return *decoder ? read_by_magick(file, decoder, channels, out)
                    : read_netpbm(file, channels, out);
}

ro_status image_read(const char *path, size_t channels, image *out)
{
    *out = (image){0};
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL_SYSTEM(path);
    const ro_status status = read_file(path, file, channels, out);
    fclose(file);
    if (status != RO_OK)
        image_free(out);
    return blame(path, status);
}
#else
ro_status image_read(const char *path, size_t channels, image *out)
{
    *out = (image){.channels = channels};
    return FAIL(RO_UNSUPPORTED, "%s: this build reads no images: it lacks GraphicsMagick", path);
}
#endif
