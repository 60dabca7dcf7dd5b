/* The product of real matrices (Goto and van de Geijn, 2008), without BLAS's cost of packing A:
 * a tile of C lives in registers, a panel of B in the first cache, and a block of A in the second.
 * It skips the zeros of a triangular operand, and the half of C that is not wanted. */
#include "linalg/kernels/kernels.h"
#include "linalg/kernels/lane.h"

enum {
    MOST_VECTORS = REGISTERS == 32 ? 4 : 3, /* across a tile */
    MOST_WIDTH = MOST_VECTORS * LANES,
    MOST_ROWS = 8,
    DEPTH = LANES == 8 ? 128 : 256, /* of a panel */
    BLOCK_ROWS = 240,
    NEAR = 4096 /* doubles of B that the first cache holds in any layout */
};

/* Some rows and columns of B, and the work that they take part in. */
typedef struct {
    size_t first_row, end_row; /* of C */
    size_t first, end;         /* of the inner terms */
    size_t col, width;
    double beta;
    const double *b; /* the first entry */
    size_t b_row;
} panel;

/* The sums of a tile leave room for a row of the panel and an entry of A. */
INLINE size_t tile_rows(size_t vectors)
{
    return ro_min((REGISTERS - 1 - vectors) / vectors, MOST_ROWS);
}

INLINE lane fetch(const double *from, size_t narrow)
{
    return narrow ? load_part(from, narrow) : load(from);
}

/* The tile of C from row i. At an edge a row or a vector moves back over its neighbour, so some
 * entries are computed twice and none is out of bounds. `narrow` is a width under LANES, or 0. */
INLINE void multiply_tile(const ro_product *p, const panel *q, size_t i, size_t height,
                          size_t vectors, size_t narrow)
{
    const size_t first = p->a.part == RO_UPPER ? ro_max(q->first, i) : q->first;
    const size_t end = p->a.part == RO_LOWER ? ro_min(q->end, i + height) : q->end;
    if (first >= end && q->beta == 1)
        return;
    const size_t last = q->end_row - 1 - i, a_row = p->a.row, a_col = p->a.col, b_row = q->b_row;
    size_t rows[MOST_ROWS], cols[MOST_VECTORS];
    EACH (r, height)
        rows[r] = ro_min(r, last) * a_row;
    EACH (v, vectors)
        cols[v] = narrow || v + 1 < vectors ? v * LANES : q->width - LANES;

    lane sums[MOST_ROWS][MOST_VECTORS];
    EACH (r, height)
        EACH (v, vectors)
            sums[r][v] = splat(0);
    const double *a = p->a.v + i * a_row + first * a_col, *b = q->b + (first - q->first) * b_row;
    /* The processor sees no pattern in the way that tiles cross A: fetch for a later one. */
    const size_t ahead = a_row == 1 ? 16 : height * a_row, across = a_row == 1 ? 0 : a_row;
    for (size_t l = first; l < end; l++, a += a_col, b += b_row) {
        lane from_b[MOST_VECTORS];
        __builtin_prefetch(a + ahead + (l & 7) * across);
        EACH (v, vectors)
            from_b[v] = fetch(b + cols[v], narrow);
        EACH (r, height)
            EACH (v, vectors)
                sums[r][v] += a[rows[r]] * from_b[v];
    }

    const double alpha = p->alpha, beta = q->beta;
    const size_t c_row = p->c_row;
    double *c = p->c + i * c_row + q->col;
    EACH (r, height) {
        if (r > last)
            break;
        EACH (v, vectors)
            sums[r][v] *= alpha;
        if (beta != 0)
            EACH (v, vectors)
                sums[r][v] += beta * fetch(c + r * c_row + cols[v], narrow);
        EACH (v, vectors)
            if (narrow)
                store_part(c + r * c_row, sums[r][v], narrow);
            else
                store(c + r * c_row + cols[v], sums[r][v]);
    }
}

/* The last few rows take a tile of half the height. */
INLINE void multiply_tiles(const ro_product *p, const panel *q, size_t vectors, size_t narrow)
{
    const size_t height = tile_rows(vectors);
    size_t i = q->first_row;
    for (; i + height / 2 < q->end_row; i += height)
        multiply_tile(p, q, i, height, vectors, narrow);
    if (i < q->end_row)
        multiply_tile(p, q, i, height / 2, vectors, narrow);
}

static void multiply_panel(const ro_product *p, const panel *q)
{
    if (q->width < LANES)
        multiply_tiles(p, q, 1, q->width ? q->width : 1);
    else
        EACH (v, MOST_VECTORS)
            if ((q->width - 1) / LANES == v)
                multiply_tiles(p, q, v + 1, 0);
}

/* Copies the panel's rows side by side. */
static void pack(const ro_operand *b, panel *q, double *room)
{
    const size_t depth = q->end - q->first, width = q->width;
    const size_t row = (width + LANES - 1) / LANES * LANES, whole = width / LANES * LANES;
    const double *from = q->b;
    if (b->col == 1)
        for (size_t l = 0; l < depth; l++, from += b->row) {
            for (size_t j = 0; j < whole; j += LANES)
                store(room + l * row + j, load(from + j));
            if (whole < width)
                store(room + l * row + whole, load_part(from + whole, width - whole));
        }
    else
        ro_kernels.rows->transpose(width, depth, from, b->col, room, row);
    q->b = room;
    q->b_row = row;
}

/* The panels of a block. A lone vector is never left for the end: it would move back over
 * another panel. */
INLINE void multiply_block(const ro_product *p, const panel *block)
{
    _Alignas(lane) double room[DEPTH * MOST_WIDTH];
    const size_t end = p->lower ? ro_min(p->end_col, block->end_row) : p->end_col;
    const bool scattered = (block->end - block->first) * p->b.row > NEAR && p->b.row > MOST_WIDTH &&
                           block->end_row - block->first_row > 2UL * MOST_ROWS;
    for (size_t j = p->first_col; j < end;) {
        const size_t left = p->end_col - j, most = MOST_WIDTH;
        panel q = *block;
        q.col = j;
        q.width = left <= most ? left : left <= most + LANES ? most - LANES : most;
        j += q.width;
        if (p->lower)
            q.first_row = ro_max(q.first_row, q.col);
        if (p->b.part == RO_LOWER)
            q.first = ro_min(ro_max(q.first, q.col), q.end);
        if (p->b.part == RO_UPPER)
            q.end = ro_max(ro_min(q.end, j), q.first);
        q.b = p->b.v + q.first * p->b.row + q.col * p->b.col;
        if (p->b.col != 1 || scattered)
            pack(&p->b, &q, room);
        multiply_panel(p, &q);
    }
}

/* Equal parts of at most `most`. */
INLINE size_t even_part(size_t whole, size_t most)
{
    return whole <= most ? whole : (whole - 1) / ((whole - 1) / most + 1) + 1;
}

static __attribute__((noinline)) void multiply_blocks(const ro_product *p)
{
    const size_t depth = even_part(p->k, DEPTH);
    panel block = {.end_row = p->first_row, .b_row = p->b.row};
    while (block.end_row < p->end_row) {
        block.first_row = block.end_row;
        const size_t left = p->end_row - block.first_row;
        block.end_row += left < 3 * BLOCK_ROWS / 2 ? left : BLOCK_ROWS;
        block.beta = p->beta;
        block.end = 0;
        do {
            block.first = block.end;
            block.end = ro_min(block.first + depth, p->k);
            multiply_block(p, &block);
            block.beta = 1;
        } while (block.end < p->k);
    }
}

/* ---- Frames of a few columns, and matrices of that order, for which a tile is too much. */

typedef double quad __attribute__((vector_size(4 * sizeof(double))));

/* Entry by entry, because a masked load waits for a nearby store to reach the cache. */
#define QUAD(from, step, n)                                                                        \
    ((quad){(from)[0], (from)[step], (n) > 2 ? (from)[2UL * (step)] : 0,                           \
            (n) > 3 ? (from)[3UL * (step)] : 0})

INLINE void finish_row(double *c, const quad *sum, double beta, size_t n)
{
    const quad row = beta == 0 ? *sum : *sum + beta * QUAD(c, 1, n);
    EACH (j, n)
        c[j] = row[j];
}

/* B is n x n, and stays in registers. */
INLINE void multiply_by_square(const ro_product *p, size_t n)
{
    const size_t a_row = p->a.row, a_col = p->a.col, c_row = p->c_row;
    const double beta = p->beta, *a = p->a.v + p->first_row * a_row;
    double *c = p->c + p->first_row * c_row;
    quad b[4];
    EACH (l, n)
        b[l] = p->alpha * QUAD(p->b.v + l * p->b.row, p->b.col, n);
    for (size_t left = p->end_row - p->first_row; left > 0; left--, a += a_row, c += c_row) {
        quad sum = a[0] * b[0];
        EACH (l, n - 1)
            sum += a[(l + 1) * a_col] * b[l + 1];
        finish_row(c, &sum, beta, n);
    }
}

/* C is n x n, and does. Even and odd terms have sums of their own, to hide their latency. */
INLINE void multiply_to_square(const ro_product *p, size_t n)
{
    const size_t a_row = p->a.row, a_col = p->a.col, b_row = p->b.row;
    const double *a = p->a.v, *b = p->b.v;
    quad sums[2][4];
    EACH (i, n)
        sums[0][i] = sums[1][i] = (quad){0};
    for (size_t l = 0; l < p->k; l += 2)
        EACH (odd, 2) {
            if (l + odd == p->k)
                break;
            const quad row = QUAD(b, 1, n);
            EACH (i, n)
                sums[odd][i] += a[i * a_row] * row;
            a += a_col;
            b += b_row;
        }
    EACH (i, n) {
        const quad sum = p->alpha * (sums[0][i] + sums[1][i]);
        finish_row(p->c + i * p->c_row, &sum, p->beta, n);
    }
}

/* As multiply_by_square for five to seven columns: two quads, which overlap. */
INLINE void multiply_by_wide_square(const ro_product *p, size_t n)
{
    const size_t a_row = p->a.row, a_col = p->a.col, c_row = p->c_row, cols[] = {0, n - 4};
    const double beta = p->beta, *a = p->a.v + p->first_row * a_row;
    double *c = p->c + p->first_row * c_row;
    quad b[7][2];
    EACH (l, n)
        EACH (v, 2)
            b[l][v] = p->alpha * QUAD(p->b.v + l * p->b.row + cols[v] * p->b.col, p->b.col, 4);
    for (size_t left = p->end_row - p->first_row; left > 0; left--, a += a_row, c += c_row) {
        quad sums[2] = {{0}};
        if (beta != 0)
            EACH (v, 2) {
                memcpy(&sums[v], c + cols[v], sizeof(quad));
                sums[v] *= beta;
            }
        EACH (l, n)
            EACH (v, 2)
                sums[v] += a[l * a_col] * b[l][v];
        EACH (v, 2)
            memcpy(c + cols[v], &sums[v], sizeof(quad));
    }
}

INLINE void multiply_narrow(const ro_product *p, size_t n)
{
    if (p->k == n)
        multiply_by_square(p, n);
    else if (p->first_row == 0 && p->end_row == n && p->b.col == 1)
        multiply_to_square(p, n);
    else
        multiply_blocks(p);
}

void RO_KERNEL(ro_multiply)(const ro_product *p)
{
    const size_t n = p->first_col == 0 ? p->end_col : 0;
    const bool thin = LANES == 4 && p->k == n && p->end_row - p->first_row >= 4 * n;
    if (n == 2)
        multiply_narrow(p, 2);
    else if (n == 3)
        multiply_narrow(p, 3);
    else if (n == 4)
        multiply_narrow(p, 4);
    else if (thin && n == 5)
        multiply_by_wide_square(p, 5);
    else if (thin && n == 6)
        multiply_by_wide_square(p, 6);
    else if (thin && n == 7)
        multiply_by_wide_square(p, 7);
    else
        multiply_blocks(p);
}
