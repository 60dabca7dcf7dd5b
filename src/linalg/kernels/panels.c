/* Each kernel is compiled for blocks of 3, of 6 and of any sizes: a `size` that is not 0 is that of
 * every node, as a constant. A block's column is covered by quads, whose spare lanes hold whatever
 * follows it in memory and are never used. */
#include "linalg/kernels/panels.h"

#include "linalg/kernels/lane.h"

#include <float.h>

typedef double quad __attribute__((vector_size(4 * sizeof(double)), aligned(8), may_alias));

#define QUAD(address) (*(quad *)(address))

#define FOR_COMMON_SIZES(A, kernel, ...)                                                           \
    ((A)->common_size == 3   ? kernel(3, __VA_ARGS__)                                              \
     : (A)->common_size == 6 ? kernel(6, __VA_ARGS__)                                              \
                             : kernel(0, __VA_ARGS__))

INLINE size_t size_of(size_t size, const ro_block_matrix *A, size_t node)
{
    return size ? size : ro_node_size(A, node);
}

INLINE size_t start_of(size_t size, const ro_block_matrix *A, size_t node)
{
    return size ? size * node : A->start[node];
}

/* ---- Products with vectors */

/* y += sign B x, for a block whose columns are `height` apart. */
INLINE void add_product(size_t rows, size_t cols, double sign, const double *restrict b,
                        size_t height, const double *restrict x, double *restrict y)
{
    EACH (v, (rows + 3) / 4) {
        const size_t lanes = ro_min(rows - 4 * v, 4);
        quad sum = {0};
        EACH (c, cols)
            sum += QUAD(b + c * height + 4 * v) * x[c];
        EACH (r, lanes)
            y[4 * v + r] += sign * sum[r];
    }
}

/* y += sign B^T x over a panel's blocks from the `skip`-th on, for the whole vector x. */
INLINE void add_transposed(size_t size, const ro_block_matrix *A, size_t j, int skip, double sign,
                           const double *x, double *y)
{
    enum { GROUP = 6 }; /* columns whose sums stay in registers */
    const size_t cols = size_of(size, A, j), height = (size_t)A->height[j];
    for (size_t first = 0; first < cols; first += GROUP) {
        const size_t group = ro_min(cols - first, GROUP);
        const double *b = A->values + A->panel[j] + first * height + (skip ? cols : 0);
        quad sums[GROUP] = {{0}};
        for (int k = A->pattern.first[j] + skip; k < A->pattern.first[j + 1]; k++) {
            const size_t i = (size_t)A->pattern.rows[k], rows = size_of(size, A, i);
            const double *part = x + start_of(size, A, i);
            EACH (v, (rows + 3) / 4) {
                const size_t lanes = ro_min(rows - 4 * v, 4);
                quad weights = {0};
                EACH (r, lanes)
                    weights[r] = part[4 * v + r];
                EACH (c, group)
                    sums[c] += QUAD(b + c * height + 4 * v) * weights;
            }
            b += rows;
        }
        EACH (c, group)
            y[first + c] += sign * ((sums[c][0] + sums[c][1]) + (sums[c][2] + sums[c][3]));
    }
}

/* y += sign B x over the blocks below a panel's diagonal one, for the whole vector y. */
INLINE void add_below(size_t size, const ro_block_matrix *A, size_t j, double sign, const double *x,
                      double *y)
{
    const size_t cols = size_of(size, A, j);
    const double *b = A->values + A->panel[j] + cols;
    for (int k = A->pattern.first[j] + 1; k < A->pattern.first[j + 1]; k++) {
        const size_t i = (size_t)A->pattern.rows[k], rows = size_of(size, A, i);
        add_product(rows, cols, sign, b, (size_t)A->height[j], x, y + start_of(size, A, i));
        b += rows;
    }
}

INLINE void multiply_sized(size_t size, const ro_block_matrix *A, const double *x, double *y)
{
    for (size_t j = 0; j < A->pattern.nodes; j++) {
        add_transposed(size, A, j, 0, 1, x, y + start_of(size, A, j));
        add_below(size, A, j, 1, x + start_of(size, A, j), y);
    }
}

INLINE void forward_sized(size_t size, const ro_block_matrix *L, double *x)
{
    for (size_t j = 0; j < L->pattern.nodes; j++) {
        const size_t n = size_of(size, L, j), height = (size_t)L->height[j];
        const double *restrict d = L->values + L->panel[j];
        double *restrict own = x + start_of(size, L, j);
        EACH (c, n) {
            double sum = own[c];
            EACH (l, c)
                sum -= d[l * height + c] * own[l];
            own[c] = sum * d[c * height + c];
        }
        add_below(size, L, j, -1, own, x);
    }
}

INLINE void backward_sized(size_t size, const ro_block_matrix *L, double *x)
{
    for (size_t j = L->pattern.nodes; j-- > 0;) {
        const size_t n = size_of(size, L, j), height = (size_t)L->height[j];
        const double *d = L->values + L->panel[j];
        double *own = x + start_of(size, L, j);
        add_transposed(size, L, j, 1, -1, x, own);
        EACH (back, n) {
            const size_t c = n - 1 - back;
            double sum = own[c];
            EACH (l, back)
                sum -= d[c * height + n - 1 - l] * own[n - 1 - l];
            own[c] = sum * d[c * height + c];
        }
    }
}

static void multiply(const ro_block_matrix *A, const double *x, double *y)
{
    FOR_COMMON_SIZES(A, multiply_sized, A, x, y);
}

static void forward(const ro_block_matrix *L, double *x)
{
    FOR_COMMON_SIZES(L, forward_sized, L, x);
}

static void backward(const ro_block_matrix *L, double *x)
{
    FOR_COMMON_SIZES(L, backward_sized, L, x);
}

/* ---- Cholesky's factorization, left-looking (Davis, 2006, section 4.8), by blocks */

/* Lays column j of L out in the work, and fills it from A. */
INLINE void load_column(size_t size, const ro_block_matrix *A, const ro_block_matrix *L, size_t j,
                        const ro_factor_work *work)
{
    const size_t cols = size_of(size, L, j), height = (size_t)A->height[j];
    size_t used = 0;
    for (int k = L->pattern.first[j]; k < L->pattern.first[j + 1]; k++) {
        const size_t i = (size_t)L->pattern.rows[k],
                     entries = ro_padded_rows(size_of(size, L, i)) * cols;
        work->slot[i] = (int)used;
        EACH (v, entries / 4)
            QUAD(work->column + used + 4 * v) = (quad){0};
        used += entries;
    }
    const double *from = A->values + A->panel[j];
    for (int k = A->pattern.first[j]; k < A->pattern.first[j + 1]; k++) {
        const size_t i = (size_t)A->pattern.rows[k], rows = size_of(size, L, i);
        double *to = work->column + work->slot[i];
        EACH (c, cols)
            EACH (v, (rows + 3) / 4)
                QUAD(to + c * ro_padded_rows(rows) + 4 * v) = QUAD(from + c * height + 4 * v);
        from += rows;
    }
}

/* Column j, in the work, loses L_ik L_jk^T for each block row i from j down. */
INLINE void update_column(size_t size, const ro_block_matrix *L, size_t j, size_t k,
                          const ro_factor_work *work)
{
    enum { GROUP = 6 };
    const size_t cols = size_of(size, L, j), depth = size_of(size, L, k);
    const size_t height = (size_t)L->height[k];
    const double *restrict top = L->values + L->panel[k] + L->depth[work->cursor[k]], *b = top;
    for (int q = work->cursor[k], end = L->pattern.first[k + 1]; q < end; q++) {
        const size_t i = (size_t)L->pattern.rows[q], rows = size_of(size, L, i);
        const size_t stride = ro_padded_rows(rows);
        double *restrict to = work->column + work->slot[i];
        for (size_t first = 0; first < cols; first += GROUP)
            for (size_t r = 0; r < rows; r += 8) {
                const size_t group = ro_min(cols - first, GROUP), quads = rows - r > 4 ? 2 : 1;
                double *corner = to + first * stride + r;
                quad sums[GROUP][2] = {{{0}}};
                EACH (c, group)
                    EACH (v, quads)
                        sums[c][v] = QUAD(corner + c * stride + 4 * v);
                const double *left = b + r, *right = top + first;
                EACH (l, depth) {
                    EACH (c, group)
                        EACH (v, quads)
                            sums[c][v] -= QUAD(left + 4 * v) * right[c];
                    left += height;
                    right += height;
                }
                EACH (c, group)
                    EACH (v, quads)
                        QUAD(corner + c * stride + 4 * v) = sums[c][v];
            }
        b += rows;
    }
}

/* Factors the diagonal block, and solves for those below it, one scalar column after another. The
 * spare lanes of a store fall on entries that are still to be written. */
INLINE bool finish_column(size_t size, ro_block_matrix *L, size_t j, const ro_factor_work *work)
{
    const size_t cols = size_of(size, L, j), height = (size_t)L->height[j];
    const size_t own = ro_padded_rows(cols);
    const double *d = work->column;
    EACH (c, cols) {
        double pivot = d[c * own + c];
        EACH (l, c)
            pivot -= d[l * own + c] * d[l * own + c];
        if (!(pivot > 0))
            return false;
        const double inverse = 1 / sqrt(pivot);
        double *block = work->column, *const out = L->values + L->panel[j] + c * height, *to = out;
        for (int k = L->pattern.first[j]; k < L->pattern.first[j + 1]; k++) {
            const size_t rows = size_of(size, L, (size_t)L->pattern.rows[k]);
            const size_t stride = ro_padded_rows(rows);
            EACH (v, stride / 4) {
                quad sum = QUAD(block + c * stride + 4 * v);
                EACH (l, c)
                    sum -= QUAD(block + l * stride + 4 * v) * d[l * own + c];
                QUAD(to + 4 * v) = QUAD(block + c * stride + 4 * v) = sum * inverse;
            }
            block += stride * cols;
            to += rows;
        }
        out[c] = inverse;
    }
    return true;
}

/* Moves column k on to its next block, and into the list of that block's row. */
INLINE void advance(const ro_block_matrix *L, int k, const ro_factor_work *work)
{
    if (++work->cursor[k] == L->pattern.first[k + 1])
        return;
    int *head = &work->head[L->pattern.rows[work->cursor[k]]];
    work->next[k] = *head;
    *head = k;
}

INLINE bool factor_sized(size_t size, const ro_block_matrix *A, ro_block_matrix *L,
                         const ro_factor_work *work)
{
    for (size_t j = 0; j < L->pattern.nodes; j++)
        work->head[j] = -1;
    for (size_t j = 0; j < L->pattern.nodes; j++) {
        load_column(size, A, L, j, work);
        for (int k = work->head[j], next; k >= 0; k = next) {
            next = work->next[k];
            update_column(size, L, j, (size_t)k, work);
            advance(L, k, work);
        }
        if (!finish_column(size, L, j, work))
            return false;
        work->cursor[j] = L->pattern.first[j];
        advance(L, (int)j, work);
    }
    return true;
}

static bool factor(const ro_block_matrix *A, ro_block_matrix *L, const ro_factor_work *work)
{
    const ro_factor_work own = *work; /* which no store can be taken to change */
    ro_block_matrix factor = *L;
    return FOR_COMMON_SIZES(A, factor_sized, A, &factor, &own);
}

/* ---- Householder's reflections (Golub and Van Loan, 2013, section 5.1) */

/* (top; B) -= weight u u^T (top; B) on some quads of columns, for u = (head; v). */
INLINE void reflect(size_t quads, size_t m, size_t stride, double weight, double head,
                    const double *restrict v, double *restrict top, double *restrict B)
{
    quad sums[4];
    EACH (q, quads)
        sums[q] = head * QUAD(top + 4 * q);
    for (size_t i = 0; i < m; i++)
        EACH (q, quads)
            sums[q] += v[i] * QUAD(B + i * stride + 4 * q);
    EACH (q, quads) {
        sums[q] *= weight;
        QUAD(top + 4 * q) -= head * sums[q];
    }
    for (size_t i = 0; i < m; i++)
        EACH (q, quads)
            QUAD(B + i * stride + 4 * q) -= v[i] * sums[q];
}

static void absorb(size_t n, double *R, size_t m, double *B)
{
    const size_t stride = ro_padded_rows(n);
    for (size_t c = 0; c < n; c++) {
        double v[RO_MOST_ABSORBED], *top = R + c * stride, square = 0;
        for (size_t i = 0; i < m; i++) {
            v[i] = B[i * stride + c];
            B[i * stride + c] = 0;
            square += v[i] * v[i];
        }
        if (square < DBL_MIN)
            continue;
        const double norm = copysign(sqrt(top[c] * top[c] + square), top[c]), head = top[c] + norm;
        const double weight = 1 / (norm * head);
        top[c] = 0;
        size_t first = (c + 1) / 4 * 4;
        for (; first + 16 <= stride; first += 16)
            reflect(4, m, stride, weight, head, v, top + first, B + first);
        EACH (quads, 4)
            if (quads > 0 && first + 4 * quads == stride)
                reflect(quads, m, stride, weight, head, v, top + first, B + first);
        top[c] = -norm;
    }
}

/* ---- The small products of one residual block */

INLINE void product_tile(size_t rows, size_t cols, size_t k, double alpha, const double *a,
                         size_t a_row, size_t a_col, const double *b, size_t b_row, double *c,
                         size_t c_row)
{
    const size_t quads = (cols + 3) / 4;
    quad sums[6][2];
    EACH (r, rows)
        EACH (v, quads)
            sums[r][v] = (quad){0};
    for (size_t l = 0; l < k; l++, a += a_col, b += b_row)
        EACH (r, rows)
            EACH (v, quads)
                sums[r][v] += a[r * a_row] * QUAD(b + 4 * v);
    EACH (r, rows)
        EACH (v, quads) {
            const quad sum = alpha * sums[r][v];
            if (cols - 4 * v >= 4)
                QUAD(c + r * c_row + 4 * v) = sum;
            else
                EACH (l, cols - 4 * v)
                    c[r * c_row + 4 * v + l] = sum[l];
        }
}

INLINE void product_strip(size_t m, size_t k, size_t cols, double alpha, const ro_operand *a,
                          const double *b, size_t b_row, double *c, size_t c_row)
{
    const size_t a_row = a->row, a_col = a->col;
    const double *from = a->v;
    for (; m >= 6; m -= 6, from += 6 * a_row, c += 6 * c_row)
        product_tile(6, cols, k, alpha, from, a_row, a_col, b, b_row, c, c_row);
    for (; m > 0; m--, from += a_row, c += c_row)
        product_tile(1, cols, k, alpha, from, a_row, a_col, b, b_row, c, c_row);
}

static void product(size_t m, size_t k, size_t n, double alpha, const ro_operand *a,
                    const double *b, size_t b_row, double *c, size_t c_row)
{
    for (; n >= 8; n -= 8, b += 8, c += 8)
        product_strip(m, k, 8, alpha, a, b, b_row, c, c_row);
    EACH (cols, 8)
        if (cols == n && cols > 0)
            product_strip(m, k, cols, alpha, a, b, b_row, c, c_row);
}

const struct ro_panel_kernels RO_KERNEL(ro_panels) = {multiply, factor,   absorb,
                                                      forward,  backward, product};
