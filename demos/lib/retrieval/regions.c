#include "retrieval/regions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

ro_status parse_box(const char *text, box *b)
{
    float numbers[4];
    const char *next = text;
    for (size_t i = 0; i < 4; i++) {
        char *end;
        numbers[i] = strtof(next, &end);
        if (end == next || *end != (i < 3 ? ',' : '\0') || !isfinite(numbers[i]))
            return FAIL(RO_BAD_OPTION, "a box is x,y,width,height, not '%s'", text);
        next = end + 1;
    }
    *b = (box){numbers[0], numbers[1], numbers[2], numbers[3]};
    return RO_OK;
}

box whole_box(image_size size)
{
    return (box){0, 0, (float)size.width, (float)size.height};
}

ro_status clip_box(box *b, image_size size)
{
    const box all = whole_box(size);
    const float x = fmaxf(b->x, 0), y = fmaxf(b->y, 0);
    const box inside = {x, y, fminf(b->x + b->width, all.width) - x,
                        fminf(b->y + b->height, all.height) - y};
    if (!(inside.width > 0 && inside.height > 0))
        return FAIL(RO_BAD_ARGUMENT, "the box %g,%g,%g,%g covers nothing of the %g x %g image",
                    b->x, b->y, b->width, b->height, all.width, all.height);
    *b = inside;
    return RO_OK;
}

size_t grid_count(size_t levels)
{
    size_t count = 0;
    for (size_t side = 2; side <= levels + 1; side++)
        count += side * side;
    return count;
}

void grid_boxes(size_t levels, image_size size, box *boxes)
{
    for (size_t side = 2; side <= levels + 1; side++) {
        const float across = (float)size.width / (float)(side + 1);
        const float down = (float)size.height / (float)(side + 1);
        for (size_t i = 0; i < side; i++)
            for (size_t j = 0; j < side; j++)
                *boxes++ = (box){(float)j * across, (float)i * down, 2 * across, 2 * down};
    }
}

typedef struct {
    size_t first, count;
} span;

/* The nearest whole cells, and at least one. */
static span cells_of(double start, double length, uint64_t pixels, size_t cells)
{
    const double scale = (double)cells / (double)pixels;
    const double first = fmin(round(start * scale), (double)cells - 1);
    const double end = fmin(round((start + length) * scale), (double)cells);
    return (span){(size_t)first, (size_t)fmax(end - first, 1)};
}

ro_status crop_image(const image *whole, box b, image *part)
{
    const span across = cells_of(b.x, b.width, whole->width, whole->width);
    const span down = cells_of(b.y, b.height, whole->height, whole->height);
    TRY(image_create(part, across.count, down.count, whole->channels, whole->levels));
    const size_t row = across.count * whole->channels;
    for (size_t i = 0; i < down.count; i++)
        memcpy(part->pixels + i * row,
               whole->pixels + ((down.first + i) * whole->width + across.first) * whole->channels,
               row * sizeof(float));
    return RO_OK;
}

size_t crop_maps(map_shape shape, const float *maps, image_size size, box b, float *cropped)
{
    const span across = cells_of(b.x, b.width, size.width, shape.width);
    const span down = cells_of(b.y, b.height, size.height, shape.height);
    for (size_t c = 0; c < shape.channels; c++)
        for (size_t i = down.first; i < down.first + down.count; i++, cropped += across.count)
            memcpy(cropped, maps + (c * shape.height + i) * shape.width + across.first,
                   across.count * sizeof(float));
    return across.count * down.count;
}
