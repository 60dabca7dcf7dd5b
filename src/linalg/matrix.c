/* The operations that go entry by entry. */
#include "linalg/matrix.h"

#include "base/parallel.h"
#include "linalg/vector.h"

#include <math.h>

/* A matrix as runs of doubles: one run if no operand has gaps, else one a row. */
typedef struct {
    size_t count, length;
} runs;

static runs runs_of(ro_mat A, ro_mat B, ro_mat C)
{
    const size_t row = A.cols * A.field;
    const bool gapless = A.stride == A.cols && B.stride == A.cols && C.stride == A.cols;
    return gapless ? (runs){1, A.rows * row} : (runs){A.rows, row};
}

/* Up to this order a tile of vectors costs more than it saves. */
enum { TINY = 5 };

static void copy_adjoint(ro_mat A, ro_mat out)
{
    if (A.field == RO_REAL && A.rows * A.cols > (size_t)TINY * TINY) {
        ro_kernels.rows->transpose(A.rows, A.cols, A.v, A.stride, out.v, out.stride);
        return;
    }
    enum { BAND = 8 }; /* rows of A read together, so that a cache line of `out` is written once */
    for (size_t band = 0; band < A.rows; band += BAND) {
        const size_t end = band + BAND < A.rows ? band + BAND : A.rows;
        for (size_t j = 0; j < A.cols; j++)
            for (size_t i = band; i < end; i++) {
                ro_mat_at(out, j, i)[0] = ro_mat_at(A, i, j)[0];
                if (A.field == RO_COMPLEX)
                    ro_mat_at(out, j, i)[1] = -ro_mat_at(A, i, j)[1];
            }
    }
}

void ro_mat_copy(ro_mat A, ro_mat out)
{
    if (A.adjoint) {
        copy_adjoint(A, out);
        return;
    }
    const runs r = runs_of(A, out, out);
    for (size_t i = 0; i < r.count; i++)
        ro_vec_copy(r.length, ro_mat_at(A, i, 0), ro_mat_at(out, i, 0));
}

ro_mat ro_mat_clone(ro_arena *a, ro_mat A)
{
    const ro_mat clone = ro_mat_like(a, A);
    ro_mat_copy(A, clone);
    return clone;
}

void ro_mat_zero(ro_mat A)
{
    const runs r = runs_of(A, A, A);
    for (size_t i = 0; i < r.count; i++)
        ro_vec_zero(r.length, ro_mat_at(A, i, 0));
}

void ro_mat_identity(ro_mat A)
{
    ro_mat_zero(A);
    ro_mat_shift(A, 1);
}

void ro_mat_add(double a, ro_mat A, double b, ro_mat B, ro_mat out)
{
    const runs r = runs_of(A, B, out);
    for (size_t i = 0; i < r.count; i++)
        ro_vec_add(r.length, a, ro_mat_at(A, i, 0), b, ro_mat_at(B, i, 0), ro_mat_at(out, i, 0));
}

void ro_mat_scale(double a, ro_mat A, ro_mat out)
{
    const runs r = runs_of(A, out, out);
    for (size_t i = 0; i < r.count; i++)
        ro_vec_scale(r.length, a, ro_mat_at(A, i, 0), ro_mat_at(out, i, 0));
}

void ro_mat_scale_rows(const double *d, ro_mat A, ro_mat out)
{
    for (size_t i = 0; i < A.rows; i++)
        ro_vec_scale(A.cols * A.field, d[i], ro_mat_at(A, i, 0), ro_mat_at(out, i, 0));
}

void ro_mat_scale_cols(ro_mat A, const double *d, ro_mat out)
{
    enum { SHORT = 12 }; /* a call to the kernel costs more than so many entries */
    const size_t halve = A.field == RO_COMPLEX;
    for (size_t i = 0; i < A.rows; i++) {
        const double *from = ro_mat_at(A, i, 0);
        double *to = ro_mat_at(out, i, 0);
        if (A.field == RO_REAL && A.cols > SHORT)
            ro_vec_combine(RO_TIMES, A.cols, from, d, to);
        else
            for (size_t j = 0; j < A.cols * A.field; j++)
                to[j] = from[j] * d[j >> halve];
    }
}

static size_t diagonal_length(ro_mat A)
{
    return A.rows < A.cols ? A.rows : A.cols;
}

void ro_mat_shift(ro_mat A, double shift)
{
    for (size_t i = 0; i < diagonal_length(A); i++)
        *ro_mat_at(A, i, i) += shift;
}

/* As the kernel `reflect`, with `own` 1/2 unless `other` is 0. An imaginary part has the opposite
 * signs. */
void ro_mat_reflect(const ro_mat *A, double *out, double other, double sign)
{
    const size_t n = A->rows, col = A->field, row = A->stride * col;
    const double *v = A->v;
    if (col == RO_REAL && n > TINY) {
        ro_kernels.rows->reflect(n, v, row, other != 0 ? 0.5 : 1, other, sign, out);
        return;
    }
    for (size_t part = 0; part < col; part++, other = -other, sign = -sign)
        for (size_t i = 0; i < n; i++) {
            size_t lower = i * row + part, upper = i * col + part;
            for (size_t j = 0; j < i; j++, lower += col, upper += row) {
                const double entry = other != 0 ? 0.5 * v[lower] + other * v[upper] : v[lower];
                out[lower] = entry;
                out[upper] = sign * entry;
            }
            out[lower] = sign > 0 ? v[lower] : 0;
        }
}

double ro_mat_trace(ro_mat A)
{
    double trace = 0;
    for (size_t i = 0; i < diagonal_length(A); i++)
        trace += *ro_mat_at(A, i, i);
    return trace;
}

double ro_mat_dot(ro_mat A, ro_mat B)
{
    const runs r = runs_of(A, B, B);
    double sum = 0;
    for (size_t i = 0; i < r.count; i++)
        sum += ro_vec_dot(r.length, ro_mat_at(A, i, 0), ro_mat_at(B, i, 0));
    return sum;
}

double ro_mat_norm(ro_mat A)
{
    const runs r = runs_of(A, A, A);
    double norm = 0;
    for (size_t i = 0; i < r.count; i++) {
        const double part = ro_vec_norm(r.length, ro_mat_at(A, i, 0));
        norm = i ? hypot(norm, part) : part;
    }
    return norm;
}

typedef struct {
    ro_mat A, B;
    double *out;
} columns;

static void column_piece(const void *context, double from, double to)
{
    const columns *c = context;
    const size_t width = c->A.field * c->A.cols;
    const size_t first = ro_share(from, width), count = ro_share(to, width) - first;
    ro_vec_zero(count, c->out + first);
    for (size_t i = 0; i < c->A.rows; i++)
        ro_vec_add_products(count, ro_mat_at(c->A, i, 0) + first, ro_mat_at(c->B, i, 0) + first,
                            c->out + first);
}

void ro_mat_column_dots(ro_mat A, ro_mat B, double *out)
{
    ro_split(RO_FLOPS_AN_ENTRY * A.rows * A.cols, column_piece, &(const columns){A, B, out});
    for (size_t j = 0; A.field == RO_COMPLEX && j < A.cols; j++)
        out[j] = out[2 * j] + out[2 * j + 1];
}
