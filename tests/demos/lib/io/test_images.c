#include "config.h"

#include "demos/support.h"
#include "io/image.h"
#include "io/paths.h"

#include <magick/api.h>
#include <math.h>
#include <string.h>
#if HAVE_TIFF
#include <tiffio.h>
#endif

TestSuite(images, .init = enter_scratch, .fini = leave_scratch);

/* 32 x 16, of one colour on the left and black on the right. */
static void put_image(const char *path, const char *map, const unsigned short *colour, bool turned)
{
    unsigned short pixels[16 * 32 * 4] = {0};
    const size_t channels = strlen(map);
    for (size_t i = 0; i < (size_t)16 * 32; i++)
        if (i % 32 < 16)
            memcpy(pixels + i * channels, colour, channels * sizeof *colour);
    InitializeMagick(NULL);
    ExceptionInfo problem;
    GetExceptionInfo(&problem);
    ImageInfo *info = CloneImageInfo(NULL);
    Image *im = ConstituteImage(32, 16, map, ShortPixel, pixels, &problem);
    static const char exif[] = "Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0\6\0\0\0\0\0\0\0";
    if (turned)
        SetImageProfile(im, "EXIF", (const unsigned char *)exif, sizeof exif - 1);
    im->depth = 16;
    info->quality = 100;
    snprintf(im->filename, sizeof im->filename, "%s", path);
    cr_assert(WriteImage(info, im));
    DestroyImage(im);
    DestroyImageInfo(info);
    DestroyExceptionInfo(&problem);
}

static void expect_corner(const char *path, size_t channels, const double *colour, double tolerance)
{
    image im;
    cr_assert_eq(image_read(path, channels, &im), RO_OK, "%s", ro_last_error());
    for (size_t c = 0; c < channels; c++)
        cr_expect_float_eq(im.pixels[c], colour[c], tolerance, "%s: %g", path, im.pixels[c]);
    image_free(&im);
}

Test(images, colours_come_as_a_viewer_shows_them)
{
    put_image("deep.png", "I", (unsigned short[]){1000}, false);
    expect_corner("deep.png", IMAGE_GREY, (double[]){1000 / 65535.0}, 1e-7);
    put_image("red.ppm", "RGB", (unsigned short[]){65535, 0, 0}, false);
    expect_corner("red.ppm", IMAGE_GREY, (double[]){0.299}, 1e-4);
    put_image("veil.png", "RGBA", (unsigned short[]){65535, 0, 0, 32768}, false);
    expect_corner("veil.png", IMAGE_RGB, (double[]){1, 0.5, 0.5}, 1e-4);
    put_image("cyan.jpg", "CMYK", (unsigned short[]){65535, 0, 0, 0}, false);
    expect_corner("cyan.jpg", IMAGE_RGB, (double[]){0, 1, 1}, 0.02);
}

Test(images, exif_turns_the_picture)
{
    put_image("turned.jpg", "I", (unsigned short[]){65535}, true);
    image im;
    cr_assert_eq(image_read("turned.jpg", IMAGE_GREY, &im), RO_OK);
    cr_expect(im.width == 16 && im.height == 32);
    cr_expect(im.pixels[15] > 0.95 && im.pixels[16 * 32 - 1] < 0.05, "the left goes to the top");
    image_free(&im);
}

Test(images, cut_off_and_false_images_are_errors)
{
    put_image("a.jpg", "RGB", (unsigned short[]){9000, 50000, 300}, false);
    put_image("a.png", "RGB", (unsigned short[]){9000, 50000, 300}, false);
    cr_assert_eq(shell("head -c -6 a.jpg > cut.jpg; head -c -30 a.png > cut.png"), 0);
    put_text("page.png", "<svg></svg>");
    put_text("huge.pgm", "P5 100000 100000 255 ");
    for (const char **path = (const char *[]){"cut.jpg", "cut.png", "page.png", "huge.pgm", NULL};
         *path; path++) {
        image im;
        cr_expect_neq(image_read(*path, IMAGE_GREY, &im), RO_OK, "%s", *path);
        cr_expect(strstr(ro_last_error(), *path));
    }
}

enum { SIDE = 80, PIXELS = SIDE * SIDE };

/* Pixel i is i modulo one more than white. The decoder widens 12 bits to 16 by a shift. */
static void expect_ramp(const char *path, unsigned white)
{
    image im;
    cr_assert_eq(image_read(path, IMAGE_GREY, &im), RO_OK, "%s", ro_last_error());
    for (unsigned i = 0; i < PIXELS; i++)
        if (fabs(im.pixels[i] * (double)white - i % (white + 1)) > 0.25 + i / 4096.0)
            cr_assert_fail("%s, white %u: pixel %u is %g", path, white, i, im.pixels[i]);
    image_free(&im);
}

Test(images, a_pgm_may_have_any_white)
{
    for (const unsigned *white = (unsigned[]){1, 100, 1023, 4095, 0}; *white; white++) {
        FILE *raw = fopen("raw.pgm", "wb"), *plain = fopen("plain.pgm", "w");
        cr_assert(raw && plain);
        fprintf(raw, "P5\n# a comment\n%d %d\n%u\n", SIDE, SIDE, *white);
        fprintf(plain, "P2 %d %d %u\n", SIDE, SIDE, *white);
        for (unsigned i = 0; i < PIXELS; i++) {
            const unsigned value = i % (*white + 1);
            if (*white > 255)
                fputc((int)value >> 8, raw);
            fputc((int)value & 255, raw);
            fprintf(plain, "%u\n", value);
        }
        cr_assert(fclose(raw) == 0 && fclose(plain) == 0);
        expect_ramp("raw.pgm", *white);
        expect_ramp("plain.pgm", *white);
    }
}

#if HAVE_TIFF
static void put_tiff(int format, int bits, int bands, int pages)
{
    static unsigned char row[SIDE * 16];
    TIFF *tiff = TIFFOpen("a.tif", "w");
    cr_assert(tiff);
    while (pages--) {
        const int tags[][2] = {
            {TIFFTAG_IMAGEWIDTH, SIDE},
            {TIFFTAG_IMAGELENGTH, SIDE},
            {TIFFTAG_BITSPERSAMPLE, bits},
            {TIFFTAG_SAMPLEFORMAT, format},
            {TIFFTAG_SAMPLESPERPIXEL, bands},
            {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
            {TIFFTAG_PHOTOMETRIC, bands > 1 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK}};
        for (size_t i = 0; i < sizeof tags / sizeof *tags; i++)
            TIFFSetField(tiff, (uint32_t)tags[i][0], tags[i][1]);
        for (unsigned y = 0; y < SIDE; y++) {
            for (unsigned x = 0; x < SIDE; x += 2) { /* two pixels of 12 bits */
                const unsigned first = (y * SIDE + x) % 4096, pair = first << 12 | (first + 1);
                memcpy(row + (size_t)x / 2 * 3, (unsigned char[]){pair >> 16, pair >> 8, pair}, 3);
            }
            TIFFWriteScanline(tiff, row, y, 0);
        }
        TIFFWriteDirectory(tiff);
    }
    TIFFClose(tiff);
}

Test(images, a_tiff_is_read_rightly_or_refused)
{
    put_tiff(SAMPLEFORMAT_UINT, 12, 1, 1);
    expect_ramp("a.tif", 4095);
    static const struct {
        int format, bits, bands, pages;
        const char *cause;
    } cases[] = {{SAMPLEFORMAT_IEEEFP, 32, 1, 1, "floats"},
                 {SAMPLEFORMAT_INT, 16, 1, 1, "signed"},
                 {SAMPLEFORMAT_UINT, 32, 1, 1, "32 bits"},
                 {SAMPLEFORMAT_UINT, 8, 4, 1, "a band"},
                 {SAMPLEFORMAT_UINT, 8, 1, 2, "several pages"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        put_tiff(cases[i].format, cases[i].bits, cases[i].bands, cases[i].pages);
        image im;
        cr_expect(image_read("a.tif", IMAGE_GREY, &im) != RO_OK &&
                      strstr(ro_last_error(), cases[i].cause),
                  "%s", cases[i].cause);
    }
}
#endif

Test(images, resizing_keeps_a_ramp)
{
    image ramp, half;
    cr_assert_eq(image_create(&ramp, 40, 2, IMAGE_GREY, 0), RO_OK);
    for (size_t i = 0; i < 80; i++)
        ramp.pixels[i] = (float)(i % 40);
    cr_assert_eq(image_resize(&ramp, 20, 5, &half), RO_OK);
    for (size_t x = 3; x < 17; x++)
        cr_expect_float_eq(half.pixels[60 + x], 2 * (double)x + 0.5, 1e-5);
    image_free(&ramp);
    image_free(&half);
}

Test(images, a_listing_passes_over_stray_files_and_circular_links)
{
    cr_assert_eq(shell("mkdir -p d/b d/__MACOSX && cd d && ln -s .. b/up && "
                       "touch b/2.PNG a.jpg ._a.jpg Thumbs.db __MACOSX/a.jpg"),
                 0);
    text_list list = {0};
    cr_assert_eq(list_images("d/", &list), RO_OK);
    cr_assert_eq(list.count, 2);
    cr_expect_str_eq(list.items[0], "d/a.jpg");
    cr_expect_str_eq(list.items[1], "d/b/2.PNG");
    text_list_free(&list);
}
