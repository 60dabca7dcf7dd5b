/* Fits the loops of an operation to a kernel, by their lengths and strides alone. */
#include "formula/program.h"

enum { OUT, X, Y };

typedef struct {
    ro_loop loops[RO_AXES];
    size_t count;
    ptrdiff_t rows;
} nest;

static double length_of(const nest *n, size_t i)
{
    return (double)(n->loops[i].length * (n->loops[i].by_rows ? n->rows : 1));
}

static void remove_loop(nest *n, size_t i)
{
    for (n->count--; i < n->count; i++)
        n->loops[i] = n->loops[i + 1];
}

/* Two loops are one if the outer takes up where the inner ends. */
static bool merge_two(nest *n)
{
    for (size_t i = 0; i < n->count; i++)
        for (size_t j = 0; j < n->count; j++) {
            ro_loop *outer = &n->loops[i], *inner = &n->loops[j];
            bool adjacent = i != j && !inner->by_rows;
            for (int k = OUT; k <= Y; k++)
                adjacent = adjacent && outer->strides[k] == inner->strides[k] * inner->length;
            if (adjacent) {
                inner->length *= outer->length;
                inner->by_rows = outer->by_rows;
                remove_loop(n, i);
                return true;
            }
        }
    return false;
}

/* The loops that the action runs itself, by position; n->count stands for one of length 1. */
static void assign(ro_instruction *ins, const nest *n, const size_t inner[RO_INNER_LOOPS])
{
    ins->loop_count = RO_INNER_LOOPS;
    for (size_t k = 0; k < RO_INNER_LOOPS; k++)
        ins->loops[k] = inner[k] < n->count ? n->loops[inner[k]] : (ro_loop){.length = 1};
    for (size_t i = n->count; i-- > 0;)
        if (i != inner[0] && i != inner[1] && i != inner[2])
            ins->loops[ins->loop_count++] = n->loops[i];
}

/* ---- Matrix products */

static bool is_a_matrix(ptrdiff_t row, ptrdiff_t col)
{
    return row > 0 && col > 0 && (row == 1 || col == 1);
}

/* Whether out(i, j) = sum over k of left(i, k) right(k, j). A few columns of dot products are
 * better left to the vector kernel. */
static bool is_gemm(const nest *n, const size_t at[3], int left, int right)
{
    enum { FEWEST_COLUMNS = 5 };
    const ptrdiff_t *i = n->loops[at[0]].strides, *j = n->loops[at[1]].strides;
    const ptrdiff_t *k = n->loops[at[2]].strides;
    return j[OUT] == 1 && i[OUT] > 0 && k[OUT] == 0 && i[right] == 0 && j[left] == 0 &&
           is_a_matrix(i[left], k[left]) && is_a_matrix(k[right], j[right]) &&
           (length_of(n, at[1]) >= FEWEST_COLUMNS || k[left] != 1 || k[right] != 1);
}

static void swap_factors(ro_instruction *ins)
{
    const ro_address at = ins->at[X];
    ins->at[X] = ins->at[Y];
    ins->at[Y] = at;
    for (ro_loop *loop = ins->loops; loop < ins->loops + ins->loop_count; loop++) {
        const ptrdiff_t stride = loop->strides[X];
        loop->strides[X] = loop->strides[Y];
        loop->strides[Y] = stride;
    }
}

static bool arrange_as_gemm(ro_instruction *ins, const nest *n)
{
    double most = 0;
    size_t best[3] = {0};
    for (size_t code = 0; code < n->count * n->count * n->count; code++) {
        const size_t at[] = {code % n->count, code / n->count % n->count,
                             code / n->count / n->count};
        const double steps = length_of(n, at[0]) * length_of(n, at[1]) * length_of(n, at[2]);
        if (steps > most && (is_gemm(n, at, X, Y) || is_gemm(n, at, Y, X))) {
            most = steps;
            for (size_t k = 0; k < 3; k++)
                best[k] = at[k];
        }
    }
    if (most == 0)
        return false;
    ins->action = RO_DO_GEMM;
    assign(ins, n, best);
    if (!is_gemm(n, best, X, Y))
        swap_factors(ins);
    return true;
}

/* ---- Vectors */

/* About the cycles that an entry takes, with the vectors along loop i. */
static double cost_along(const nest *n, size_t i)
{
    const double in_a_vector = 0.3, apart = 1, to_start = 4, to_sum_lanes = 8;
    const ptrdiff_t *strides = n->loops[i].strides;
    double cost = in_a_vector + (to_start + (strides[OUT] ? 0 : to_sum_lanes)) / length_of(n, i);
    for (int k = OUT; k <= Y; k++)
        cost += strides[k] == 0 || strides[k] == 1 ? 0 : apart;
    return cost;
}

/* The longest loop but `taken` in which the result moves, or else stays. */
static size_t longest(const nest *n, size_t taken, bool moves)
{
    size_t best = n->count;
    for (size_t i = 0; i < n->count; i++)
        if (i != taken && (n->loops[i].strides[OUT] != 0) == moves &&
            (best == n->count || length_of(n, i) > length_of(n, best)))
            best = i;
    return best;
}

void ro_arrange_loops(ro_instruction *ins, ptrdiff_t rows)
{
    nest n = {.rows = rows};
    for (size_t i = 0; i < ins->loop_count; i++)
        if (ins->loops[i].length > 1 || ins->loops[i].by_rows)
            n.loops[n.count++] = ins->loops[i];
    while (merge_two(&n))
        continue;
    if (ins->action == RO_DO_PRODUCTS && arrange_as_gemm(ins, &n))
        return;
    size_t along = 0;
    for (size_t i = 1; i < n.count; i++)
        along = cost_along(&n, i) < cost_along(&n, along) ? i : along;
    assign(ins, &n, (size_t[]){along, longest(&n, along, true), longest(&n, along, false)});
}
