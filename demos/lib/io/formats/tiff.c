/* GraphicsMagick clips floats, wraps signed numbers, and takes any fourth band for transparency. */
#include "config.h"

#include "io/formats/image_formats.h"

#if HAVE_TIFF
#include <tiffio.h>
#endif

#if HAVE_TIFF && TIFFLIB_VERSION >= 20221213
static int keep_quiet(TIFF *tiff, void *data, const char *module, const char *format,
                      va_list values)
{
    (void)tiff, (void)data, (void)module, (void)format, (void)values;
    return 1;
}

static ro_status check_tags(TIFF *tiff)
{
    uint16_t format = 0, bits = 0, extras = 0, *meanings = NULL;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &extras, &meanings);
    if (format != SAMPLEFORMAT_UINT || bits > 16)
        return FAIL(RO_IO_ERROR,
                    "its pixels are %s of %d bits, which have no black and white: scale them to 16 "
                    "unsigned bits, or save the numbers as .npy",
                    format == SAMPLEFORMAT_UINT  ? "integers"
                    : format == SAMPLEFORMAT_INT ? "signed integers"
                                                 : "floats",
                    bits);
    if (extras > 1 || (extras == 1 && meanings[0] == EXTRASAMPLE_UNSPECIFIED))
        return FAIL(RO_IO_ERROR, "it has a band that is neither colour nor transparency: save one "
                                 "band or three, or the numbers as .npy");
    while (TIFFReadDirectory(tiff)) {
        uint32_t kind = 0;
        TIFFGetFieldDefaulted(tiff, TIFFTAG_SUBFILETYPE, &kind);
        if (!(kind & FILETYPE_REDUCEDIMAGE))
            return FAIL(RO_IO_ERROR,
                        "it has several pages: save each as a file, or all as a .npy stack");
    }
    return RO_OK;
}

ro_status check_tiff(const char *path)
{
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return FAIL_MEMORY();
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_quiet, NULL);
    TIFFOpenOptionsSetWarningHandlerExtR(options, keep_quiet, NULL);
    TIFF *tiff = TIFFOpenExt(path, "r", options);
    TIFFOpenOptionsFree(options);
    if (!tiff)
        return FAIL(RO_IO_ERROR, "the image is damaged or cut off");
    const ro_status status = check_tags(tiff);
    TIFFClose(tiff);
    return status;
}
#else
ro_status check_tiff(const char *path)
{
    (void)path;
    return FAIL(RO_UNSUPPORTED, "this build reads no TIFF images: it lacks libtiff 4.5");
}
#endif
