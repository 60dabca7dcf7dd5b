/* A factor with long columns goes to CHOLMOD's supernodal method. On the thin factors of most pose
 * graphs its calls of the BLAS are too small to pay, and its other method is scalar, so those take
 * our kernel on the blocks. */
#include "linalg/sparse/cholesky.h"

#include "linalg/vector.h"

#include <math.h>
#include <stdlib.h>

/* The flops an entry, which is about the length of the columns that matter, from which CHOLMOD is
 * the faster. On lattices with blocks of 2, 3, 4, 6 and 9 it is about 90, 380, 250, 700 and 450. */
static double supernodal_length(const ro_block_matrix *A)
{
    static const double per_block_entry = 30, most = 600;
    const double size = (double)A->order / (double)A->pattern.nodes;
    return fmin(per_block_entry * size * size, most);
}

/* Measured on pose graphs. */
static const double entry_time = 2, flop_time = 0.08;

double ro_cholesky_time(ro_fill fill)
{
    return entry_time * fill.entries + flop_time * fill.flops;
}

static ro_status allocate_work(ro_cholesky *c)
{
    const ro_pattern *p = &c->L.pattern;
    size_t most = 0;
    for (size_t j = 0; j < p->nodes; j++) {
        const size_t padding = 3 * (size_t)(p->first[j + 1] - p->first[j]);
        most = ro_max(most, ((size_t)c->L.height[j] + padding) * ro_node_size(&c->L, j));
    }
    int *lists = calloc(4 * p->nodes + 1, sizeof *lists);
    if (!lists)
        return ro_no_memory();
    c->work = (ro_factor_work){ro_doubles(most + 1), lists, lists + p->nodes, lists + 2 * p->nodes,
                               lists + 3 * p->nodes};
    return c->work.column ? RO_OK : ro_no_memory();
}

ro_status ro_cholesky_init(ro_cholesky *c, const ro_block_matrix *A, const ro_graph *g,
                           const int *place, ro_fill fill)
{
    *c = (ro_cholesky){.A = A};
    ro_pattern upper;
    ro_status status = ro_pattern_init(&upper, g, place, false);
    if (status == RO_OK)
        status = ro_pattern_fill(&c->L.pattern, &upper);
    ro_pattern_free(&upper);
    RO_TRY(status);
    RO_TRY(ro_block_matrix_lay_out(&c->L, g, place));
    if (fill.flops > supernodal_length(A) * fill.entries)
        return ro_supernodal_create(&c->supernodal, A);
    return allocate_work(c);
}

void ro_cholesky_free(ro_cholesky *c)
{
    ro_supernodal_destroy(c->supernodal);
    ro_block_matrix_free(&c->L);
    free(c->work.column);
    free(c->work.slot);
}

ro_status ro_cholesky_factor(ro_cholesky *c)
{
    c->in_panels = !c->supernodal;
    if (c->supernodal)
        return ro_supernodal_factor(c->supernodal);
    if (!ro_kernels.panels->factor(c->A, &c->L, &c->work))
        return ro_fail(RO_UNDEFINED, "the normal equations are not positive definite");
    return RO_OK;
}

ro_status ro_cholesky_factor_rows(ro_cholesky *c, double shift, const double *D, ro_rows_fn rows,
                                  void *data)
{
    c->in_panels = true;
    return ro_qr_factor(&c->L, shift, D, rows, data);
}

ro_status ro_cholesky_solve(ro_cholesky *c, bool transposed, const double *x, double *y)
{
    if (!c->in_panels)
        return ro_supernodal_solve(c->supernodal, transposed, x, y);
    ro_vec_copy(c->L.order, x, y);
    (transposed ? ro_kernels.panels->backward : ro_kernels.panels->forward)(&c->L, y);
    return RO_OK;
}
