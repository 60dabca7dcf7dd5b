#include "linalg/kernels/long_vectors.h"

#include "base/parallel.h"

enum { PARTS = 16 }; /* of an inner product, whatever the number of threads */

typedef struct {
    size_t n;
    double a, b;
    const double *x, *y;
    double *out;
} operands;

static void add_piece(const void *context, double from, double to)
{
    const operands *o = context;
    const size_t i = ro_share(from, o->n), count = ro_share(to, o->n) - i;
    if (o->y)
        ro_kernels.dense->add(count, o->a, o->x + i, o->b, o->y + i, o->out + i);
    else
        ro_kernels.dense->scale(count, o->a, o->x + i, o->out + i);
}

void ro_long_add(size_t n, double a, const double *x, double b, const double *y, double *out)
{
    ro_split(RO_FLOPS_AN_ENTRY * n, add_piece, &(const operands){n, a, b, x, y, out});
}

static void dot_piece(const void *context, double from, double to)
{
    const operands *o = context;
    for (size_t part = (size_t)(from * PARTS); part < (size_t)(to * PARTS); part++) {
        const size_t i = ro_share((double)part / PARTS, o->n);
        const size_t count = ro_share((double)(part + 1) / PARTS, o->n) - i;
        o->out[part] = ro_kernels.dense->dot(count, o->x + i, o->y + i);
    }
}

double ro_long_dot(size_t n, const double *x, const double *y)
{
    double parts[PARTS] = {0}, sum = 0;
    ro_split(RO_FLOPS_AN_ENTRY * n, dot_piece, &(const operands){n, 0, 0, x, y, parts});
    for (size_t part = 0; part < PARTS; part++)
        sum += parts[part];
    return sum;
}
