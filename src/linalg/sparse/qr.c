/* The multifrontal method (Liu, 1986; Davis, 2011). A node's front is an upper triangle over the
 * rows of its panel in L. It takes in what is left of its children's fronts, and the rows of J that
 * begin at the node. Its top rows are then the panel, and the rest goes to its parent. */
#include "linalg/sparse/qr.h"

#include "linalg/vector.h"

#include <math.h>
#include <stdlib.h>

typedef struct front {
    struct front *sibling;
    size_t node, stride;
    double rows[];
} front;

struct ro_qr {
    ro_block_matrix *L;
    double shift;
    const double *D;
    front *open;      /* of the node that is taking rows */
    front **children; /* of each node that is yet to open, the tallest first */
    int *column;      /* of the nodes in the open front */
    double *waiting;  /* rows that it has yet to take in */
    size_t waiting_count;
};

static size_t height_of(const ro_qr *qr, const front *f)
{
    return (size_t)qr->L->height[f->node];
}

static void absorb_waiting(ro_qr *qr)
{
    ro_kernels.panels->absorb(height_of(qr, qr->open), qr->open->rows, qr->waiting_count,
                              qr->waiting);
    qr->waiting_count = 0;
}

double *ro_qr_new_row(ro_qr *qr)
{
    if (qr->waiting_count == RO_MOST_ABSORBED)
        absorb_waiting(qr);
    double *row = qr->waiting + qr->waiting_count++ * qr->open->stride;
    ro_vec_zero(qr->open->stride, row);
    return row;
}

size_t ro_qr_column(const ro_qr *qr, size_t node)
{
    return (size_t)qr->column[node];
}

/* The triangle of a first child is one in the empty front too, and needs no reflections. */
static void inherit(ro_qr *qr, const front *child, bool first)
{
    const ro_block_matrix *L = qr->L;
    const int *nodes = L->pattern.rows, end = L->pattern.first[child->node + 1];
    for (int k = L->pattern.first[child->node] + 1; k < end; k++)
        for (size_t i = 0; i < ro_node_size(L, (size_t)nodes[k]); i++) {
            const double *from = child->rows + ((size_t)L->depth[k] + i) * child->stride;
            const size_t row = (size_t)qr->column[nodes[k]] + i;
            double *to = first ? qr->open->rows + row * qr->open->stride : ro_qr_new_row(qr);
            for (int l = k; l < end; l++)
                memcpy(to + qr->column[nodes[l]], from + L->depth[l],
                       ro_node_size(L, (size_t)nodes[l]) * sizeof *to);
        }
}

static ro_status open_front(ro_qr *qr, size_t j)
{
    const ro_block_matrix *L = qr->L;
    const size_t height = (size_t)L->height[j], stride = ro_padded_rows(height);
    if (!(qr->open = calloc(1, sizeof(front) + height * stride * sizeof(double))))
        return ro_no_memory();
    qr->open->node = j;
    qr->open->stride = stride;
    for (int k = L->pattern.first[j]; k < L->pattern.first[j + 1]; k++)
        qr->column[L->pattern.rows[k]] = L->depth[k];
    for (bool first = true; qr->children[j]; first = false) {
        front *child = qr->children[j];
        inherit(qr, child, first);
        qr->children[j] = child->sibling;
        free(child);
    }
    for (size_t c = 0; c < ro_node_size(L, j); c++)
        ro_qr_new_row(qr)[c] = sqrt(qr->shift * qr->D[L->start[j] + c]);
    return RO_OK;
}

static void close_front(ro_qr *qr)
{
    absorb_waiting(qr);
    ro_block_matrix *L = qr->L;
    front *f = qr->open;
    qr->open = NULL;
    const size_t j = f->node, height = height_of(qr, f);
    for (size_t c = 0; c < ro_node_size(L, j); c++) {
        double *column = L->values + L->panel[j] + c * height;
        memcpy(column, f->rows + c * f->stride, height * sizeof *column);
        column[c] = 1 / column[c];
    }
    if (height == ro_node_size(L, j)) {
        free(f);
        return;
    }
    front **link = &qr->children[L->pattern.rows[L->pattern.first[j] + 1]];
    if (*link && height_of(qr, *link) > height)
        link = &(*link)->sibling;
    f->sibling = *link;
    *link = f;
}

ro_status ro_qr_advance(ro_qr *qr, size_t node)
{
    for (size_t j = qr->open ? qr->open->node + 1 : 0; j <= node; j++) {
        if (qr->open)
            close_front(qr);
        RO_TRY(open_front(qr, j));
    }
    return RO_OK;
}

static ro_status factor(ro_qr *qr, ro_rows_fn rows, void *data)
{
    if (!qr->children || !qr->column || !qr->waiting)
        return ro_no_memory();
    RO_TRY(rows(data, qr));
    RO_TRY(ro_qr_advance(qr, qr->L->pattern.nodes - 1));
    close_front(qr);
    return RO_OK;
}

ro_status ro_qr_factor(ro_block_matrix *L, double shift, const double *D, ro_rows_fn rows,
                       void *data)
{
    const size_t nodes = L->pattern.nodes;
    if (nodes == 0)
        return RO_OK;
    size_t tallest = 0;
    for (size_t j = 0; j < nodes; j++)
        tallest = ro_max(tallest, (size_t)L->height[j]);
    ro_qr qr = {L,
                shift,
                D,
                .children = calloc(nodes, sizeof(front *)),
                .column = calloc(nodes, sizeof(int)),
                .waiting = ro_doubles(RO_MOST_ABSORBED * ro_padded_rows(tallest))};
    const ro_status status = factor(&qr, rows, data);
    for (size_t j = 0; qr.children && j < nodes; j++)
        for (front *f; (f = qr.children[j]); free(f))
            qr.children[j] = f->sibling;
    free(qr.open);
    free(qr.children);
    free(qr.column);
    free(qr.waiting);
    return status;
}
