/* The ordering is found on the graph of the blocks, and the matrix is stored in that order and in
 * the triangle that CHOLMOD reads, so that a factorization copies nothing. */
#include "linalg/sparse/suitesparse.h"

#include "base/parallel.h"

#include <cholmod.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#ifdef _OPENMP
#include <omp.h>
#endif

struct ro_supernodal {
    cholmod_common common;
    cholmod_sparse matrix;
    cholmod_factor *factor;
    cholmod_dense *work[2];
};

/* One method, and never METIS, which seeds the C library's generator and sets signal handlers. */
static void begin(cholmod_common *common, int ordering, bool supernodal)
{
    cholmod_start(common);
    common->print = 0;
    common->nmethods = 1;
    common->method[0].ordering = ordering;
    common->postorder = ordering != CHOLMOD_NATURAL;
    common->supernodal = supernodal ? CHOLMOD_SUPERNODAL : CHOLMOD_SIMPLICIAL;
    common->quick_return_if_not_posdef = true;
}

static ro_status status_of(const cholmod_common *common)
{
    if (common->status == CHOLMOD_NOT_POSDEF)
        return ro_fail(RO_UNDEFINED, "the normal equations are not positive definite");
    if (common->status == CHOLMOD_OUT_OF_MEMORY || common->status == CHOLMOD_TOO_LARGE)
        return ro_no_memory();
    return common->status < 0 ? ro_fail(RO_UNSUPPORTED, "CHOLMOD failed with %d", common->status)
                              : RO_OK;
}

static cholmod_sparse view(size_t order, bool lower, int *first, int *rows, double *values)
{
    return (cholmod_sparse){.nrow = order,
                            .ncol = order,
                            .nzmax = (size_t)first[order],
                            .p = first,
                            .i = rows,
                            .x = values,
                            .stype = lower ? -1 : 1,
                            .itype = CHOLMOD_INT,
                            .xtype = values ? CHOLMOD_REAL : CHOLMOD_PATTERN,
                            .dtype = CHOLMOD_DOUBLE,
                            .sorted = true,
                            .packed = true};
}

/* The nodes below one in its column of L are taken to have the mean size. */
static ro_fill count_fill(const ro_graph *g, const cholmod_factor *L)
{
    const int *node = L->Perm, *count = L->ColCount;
    double mean_size = 0;
    for (size_t j = 0; j < g->nodes; j++)
        mean_size += g->sizes[j] / (double)g->nodes;
    ro_fill fill = {0};
    for (size_t j = 0; j < g->nodes; j++) {
        const double size = g->sizes[node[j]], height = (size + 1) / 2 + (count[j] - 1) * mean_size;
        fill.entries += size * height;
        fill.flops += size * height * height;
    }
    if (fill.entries > INT_MAX)
        fill.entries = fill.flops = INFINITY;
    return fill;
}

static ro_status order(const ro_graph *g, const ro_pattern *p, int *place, ro_fill *fill)
{
    cholmod_common common;
    begin(&common, CHOLMOD_AMD, false);
    cholmod_sparse graph = view(p->nodes, false, p->first, p->rows, NULL);
    cholmod_factor *L = cholmod_analyze(&graph, &common);
    const ro_status status = status_of(&common);
    if (L) {
        for (size_t j = 0; j < g->nodes; j++)
            place[((const int *)L->Perm)[j]] = (int)j;
        *fill = count_fill(g, L);
    }
    cholmod_free_factor(&L, &common);
    cholmod_finish(&common);
    return status;
}

ro_status ro_suitesparse_order(const ro_graph *g, int *place, ro_fill *fill)
{
    ro_pattern p;
    ro_status status = ro_pattern_init(&p, g, NULL, false);
    if (status == RO_OK)
        status = order(g, &p, place, fill);
    ro_pattern_free(&p);
    return status;
}

/* The row of each entry, and the first entry of each column. */
static void index_entries(const ro_block_matrix *A, int *first, int *rows)
{
    const ro_pattern *p = &A->pattern;
    int next = 0;
    for (size_t j = 0; j < p->nodes; j++)
        for (size_t column = A->start[j]; column < A->start[j + 1]; column++) {
            first[column] = next;
            for (int k = p->first[j]; k < p->first[j + 1]; k++)
                for (size_t row = A->start[p->rows[k]]; row < A->start[p->rows[k] + 1]; row++)
                    rows[next++] = (int)row;
        }
    first[A->order] = next;
}

ro_status ro_supernodal_create(ro_supernodal **c, const ro_block_matrix *A)
{
    ro_supernodal *made = *c = calloc(1, sizeof **c);
    if (!made)
        return ro_no_memory();
    begin(&made->common, CHOLMOD_NATURAL, true);
    if (A->entries > INT_MAX)
        return ro_no_memory();
    int *first = made->matrix.p = malloc((A->order + 1) * sizeof *first);
    int *rows = made->matrix.i = malloc((A->entries + 1) * sizeof *rows);
    if (!first || !rows)
        return ro_no_memory();
    index_entries(A, first, rows);
    made->matrix = view(A->order, true, first, rows, A->values);
    made->factor = cholmod_analyze(&made->matrix, &made->common);
    return status_of(&made->common);
}

void ro_supernodal_destroy(ro_supernodal *c)
{
    if (!c)
        return;
    cholmod_free_factor(&c->factor, &c->common);
    cholmod_free_dense(&c->work[0], &c->common);
    cholmod_free_dense(&c->work[1], &c->common);
    cholmod_finish(&c->common);
    free(c->matrix.p);
    free(c->matrix.i);
    free(c);
}

/* CHOLMOD starts four OpenMP threads for each small loop, whatever the machine, and they fight
 * those of BLAS: it is three times as slow. A team of one thread confines it. The inner region
 * tells a BLAS on OpenMP of that limit, and its setting ends with it. */
ro_status ro_supernodal_factor(ro_supernodal *c)
{
    RO_FOREIGN_CALL();
#ifdef _OPENMP
    if (omp_get_level() == 0) {
#pragma omp teams num_teams(1) thread_limit(1)
#pragma omp parallel num_threads(1)
        {
            omp_set_num_threads(1);
            cholmod_factorize(&c->matrix, c->factor, &c->common);
        }
        return status_of(&c->common);
    }
#endif
    cholmod_factorize(&c->matrix, c->factor, &c->common);
    return status_of(&c->common);
}

/* CHOLMOD keeps an output that has the right shape, and the work arrays of the last call. */
ro_status ro_supernodal_solve(ro_supernodal *c, bool transposed, const double *x, double *y)
{
    const size_t n = c->matrix.nrow;
    cholmod_dense in = {.nrow = n,
                        .ncol = 1,
                        .nzmax = n,
                        .d = n,
                        .x = (double *)x,
                        .xtype = CHOLMOD_REAL,
                        .dtype = CHOLMOD_DOUBLE};
    cholmod_dense out = in, *handle = &out;
    out.x = y;
    RO_FOREIGN_CALL();
    cholmod_solve2(transposed ? CHOLMOD_Lt : CHOLMOD_L, c->factor, &in, NULL, &handle, NULL,
                   &c->work[0], &c->work[1], &c->common);
    return status_of(&c->common);
}
