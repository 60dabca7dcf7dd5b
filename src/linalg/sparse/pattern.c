#include "linalg/sparse/pattern.h"

#include <limits.h>
#include <stdlib.h>

typedef struct {
    int row, column;
} entry;

/* The edges, and then the diagonal. */
static entry entry_at(const ro_graph *g, const int *place, bool lower, size_t k)
{
    if (k >= g->edges)
        return (entry){(int)(k - g->edges), (int)(k - g->edges)};
    const int a = place ? place[g->ends[2 * k]] : g->ends[2 * k];
    const int b = place ? place[g->ends[2 * k + 1]] : g->ends[2 * k + 1];
    return (a > b) == lower ? (entry){a, b} : (entry){b, a};
}

static void drop_repeats(ro_pattern *p)
{
    int kept = 0;
    for (size_t j = 0; j < p->nodes; j++) {
        const int begin = p->first[j];
        p->first[j] = kept;
        for (int k = begin; k < p->first[j + 1]; k++)
            if (k == begin || p->rows[k] != p->rows[kept - 1])
                p->rows[kept++] = p->rows[k];
    }
    p->first[p->nodes] = kept;
}

/* Two counting sorts: by row, and then by column. */
static void sort(ro_pattern *p, const ro_graph *g, const int *place, bool lower, int *row_first,
                 entry *by_row)
{
    const size_t count = g->edges + g->nodes;
    for (size_t k = 0; k < count; k++) {
        const entry e = entry_at(g, place, lower, k);
        row_first[e.row]++;
        p->first[e.column]++;
    }
    for (size_t j = 0; j < g->nodes; j++) {
        row_first[j + 1] += row_first[j];
        p->first[j + 1] += p->first[j];
    }
    for (size_t k = 0; k < count; k++) {
        const entry e = entry_at(g, place, lower, k);
        by_row[--row_first[e.row]] = e;
    }
    for (size_t k = count; k-- > 0;)
        p->rows[--p->first[by_row[k].column]] = by_row[k].row;
    drop_repeats(p);
}

ro_status ro_pattern_init(ro_pattern *p, const ro_graph *g, const int *place, bool lower)
{
    const size_t count = g->edges + g->nodes;
    *p = (ro_pattern){.nodes = g->nodes};
    if (count > INT_MAX)
        return ro_fail(RO_BAD_ARGUMENT, "%zu factors and pairs of them are more than %d", count,
                       INT_MAX);
    p->first = calloc(g->nodes + 1, sizeof *p->first);
    p->rows = calloc(count + 1, sizeof *p->rows);
    int *row_first = calloc(g->nodes + 1, sizeof *row_first);
    entry *by_row = calloc(count + 1, sizeof *by_row);
    const bool allocated = p->first && p->rows && row_first && by_row;
    if (allocated)
        sort(p, g, place, lower, row_first, by_row);
    free(row_first);
    free(by_row);
    return allocated ? RO_OK : ro_no_memory();
}

void ro_pattern_free(ro_pattern *p)
{
    free(p->first);
    free(p->rows);
}

/* Row k of the factor has the nodes on the elimination tree's paths from those of the matrix's row
 * up to k (Liu, 1990). Each entry moves its column's `next` on, and goes into `rows` if given. */
static void walk_rows(const ro_pattern *upper, int *parent, int *visited, int *next, int *rows)
{
    for (int k = 0; k < (int)upper->nodes; k++) {
        parent[k] = visited[k] = -1;
        for (int q = upper->first[k + 1]; q-- > upper->first[k];) /* the diagonal first */
            for (int j = upper->rows[q]; j >= 0 && visited[j] != k; j = parent[j]) {
                visited[j] = k;
                if (rows)
                    rows[next[j]] = k;
                next[j]++;
                parent[j] = parent[j] < 0 && j < k ? k : parent[j];
            }
    }
}

ro_status ro_pattern_fill(ro_pattern *factor, const ro_pattern *upper)
{
    const size_t n = upper->nodes;
    *factor = (ro_pattern){n, .first = calloc(n + 1, sizeof *factor->first)};
    int *work = calloc(3 * n + 1, sizeof *work);
    if (factor->first && work) {
        int *next = work + 2 * n;
        walk_rows(upper, work, work + n, factor->first + 1, NULL);
        for (size_t j = 0; j < n; j++)
            factor->first[j + 1] += next[j] = factor->first[j];
        factor->rows = calloc((size_t)factor->first[n] + 1, sizeof *factor->rows);
        if (factor->rows)
            walk_rows(upper, work, work + n, next, factor->rows);
    }
    free(work);
    return factor->rows ? RO_OK : ro_no_memory();
}
