/* A pass over blocks goes in rounds. Threads evaluate some batches side by side, and then one adds
 * their products up in order, so the sums have the same bits on any number of threads. */
#include "problem/blocks/blocks.h"

#include "linalg/kernels/panels.h"

#include <math.h>

enum { MOST_BATCHES = 64, FACTORS_A_CHUNK = 512 };

typedef struct {
    ro_products wanted;
    size_t count;
    ro_kind_batch batches[MOST_BATCHES];
    double *products[MOST_BATCHES];
} round_of_batches;

/* C = alpha A B, for `rows` x k entries of A and the gapless k x cols matrix B. */
static inline void multiply(double alpha, ro_operand a, size_t rows, size_t k, const double *b,
                            size_t cols, double *c)
{
    ro_kernels.panels->product(rows, k, cols, alpha, &a, b, cols, c, cols);
}

/* The cost of a block whose residuals are `stride` apart. *weight = 2 d cost / d |r|^2: a loss
 * only reweights the block, as its own curvature would make the equations indefinite. */
static ro_status find_cost(const ro_block_kind *given, size_t index, const double *r, size_t stride,
                           double *cost, double *weight)
{
    double square = 0, slope = 1;
    for (size_t i = 0; i < given->residuals; i++)
        square += r[i * stride] * r[i * stride];
    if (!isfinite(square))
        return ro_fail(RO_UNDEFINED, "the residuals are not finite");
    *weight = given->weights ? given->weights[index] : 1;
    square *= *weight;
    const double loss = given->loss ? given->loss(square, given->loss_scale, &slope) : square;
    if (!(isfinite(loss) && slope >= 0 && slope < INFINITY))
        return ro_fail(RO_UNDEFINED, "the loss of %g is %g, with the slope %g", square, loss,
                       slope);
    *cost = loss / 2;
    *weight *= slope;
    return RO_OK;
}

/* What a batch has been evaluated to, and room for the work on one block. */
typedef struct {
    double *blocks, *jacobians[RO_MOST_ARITY];
    size_t width; /* of a block's [J r] */
    double *whitened, *pull;
} batch_values;

/* out = the callback's Jacobians, transposed, times weight W^T r for the whitened r. */
static void euclidean_gradient(const ro_kind_batch *b, size_t k, const batch_values *v,
                               const double *r, double weight, double *out)
{
    const ro_block_kind *given = &b->kind->given;
    const size_t rows = given->residuals;
    ro_operand pull = {r, 1, v->width, RO_FULL};
    if (given->information) {
        multiply(1, pull, 1, rows, given->information + b->indices[k] * rows * rows, rows, v->pull);
        pull = (ro_operand){v->pull, rows, 1, RO_FULL};
    }
    for (size_t s = 0; s < given->arity; s++) {
        const size_t size = b->kind->slots[s].ambient_size;
        multiply(weight, pull, 1, rows, v->jacobians[s] + k * rows * size, size, out);
        out += size;
    }
}

static ro_status reduce(const ro_kind_batch *b, size_t k, const batch_values *v, ro_products wanted,
                        double *cost, double *products)
{
    const ro_block_kind *given = &b->kind->given;
    const size_t rows = given->residuals, width = v->width, n = width - 1, index = b->indices[k];
    const double *block = v->blocks + k * rows * width;
    if (given->information) {
        const ro_operand root = {given->information + index * rows * rows, rows, 1, RO_FULL};
        multiply(1, root, rows, rows, block, width, v->whitened);
        block = v->whitened;
    }
    double own = 0, weight = 0, total = 0;
    RO_TRY(find_cost(given, index, block + n, width, &own, &weight));
    *cost += own;
    if (wanted == RO_ROWS) { /* of a point that has passed the checks below */
        const double root = sqrt(weight);
        for (size_t i = 0; i < rows; i++)
            for (size_t j = 0; j < n; j++)
                products[i * n + j] = root * block[i * width + j];
        return RO_OK;
    }
    if (wanted == RO_NORMALS) {
        multiply(weight, (ro_operand){block, 1, width, RO_FULL}, n, rows, block, width, products);
        products[n * width] = own;
    } else if (wanted == RO_GRADIENTS) {
        multiply(weight, (ro_operand){block + n, 1, width, RO_FULL}, 1, rows, block, width,
                 products);
    }
    if (b->euclidean)
        euclidean_gradient(b, k, v, block + n, weight, products + n * width + 1);
    for (size_t j = 0; j < n; j++)
        total += products[wanted == RO_NORMALS ? j * (width + 1) : j];
    return isfinite(total) ? RO_OK : ro_fail(RO_UNDEFINED, "the Jacobians are not finite");
}

static ro_status evaluate(const ro_kind_batch *b, ro_products wanted, double *cost,
                          double *products, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_kind *kind = b->kind;
    batch_values v = {.width = b->bases ? kind->dimension + 1 : 1};
    const size_t size = kind->given.residuals * v.width;
    v.blocks = ro_scratch(w, b->count * size + RO_PANEL_SLACK);
    v.whitened = ro_scratch(w, size + RO_PANEL_SLACK);
    v.pull = ro_scratch(w, kind->given.residuals);
    RO_TRY(
        ro_batch_linearize(b, kind->given.flags & RO_COST_ONLY ? NULL : v.jacobians, v.blocks, w));
    for (size_t k = 0; k < b->count; k++) {
        const ro_status status =
            reduce(b, k, &v, wanted, cost, products + k * ro_products_size(kind, wanted));
        if (status != RO_OK)
            return ro_blame(kind->name, ro_blame_at("block", b->indices[k], status));
    }
    return RO_OK;
}

static ro_status evaluate_some(void *context, size_t begin, size_t end, double *cost,
                               ro_workspace *w)
{
    const round_of_batches *r = context;
    for (size_t i = begin; i < end; i++)
        RO_TRY(evaluate(&r->batches[i], r->wanted, cost, r->products[i], w));
    return RO_OK;
}

ro_status ro_blocks_add_gradients(void *grad, const ro_kind_batch *b, const double *products)
{
    const ro_kind *kind = b->kind;
    for (size_t k = 0; k < b->count; k++, products += ro_products_size(kind, RO_GRADIENTS))
        for (size_t s = 0; s < kind->given.arity; s++)
            if (ro_batch_factor(b, k, s)->node >= 0)
                ro_factor_add_tangent(ro_batch_factor(b, k, s), b->bases,
                                      products + kind->slots[s].coordinate, grad);
    return RO_OK;
}

/* A workspace without a pool is itself a member of one. */
static ro_status run(const ro_job *job, bool reentrant, ro_workspace *w)
{
    if (w->pool)
        return ro_thread_pool_run(w->pool, reentrant ? ro_workspace_threads(w) : 1, job);
    return job->fn(job->context, 0, job->count, job->sum, w);
}

ro_status ro_blocks_each_factor(const ro_blocks *blocks, ro_chunk_fn fn, void *context,
                                ro_workspace *w)
{
    return run(&(ro_job){fn, context, blocks->factors.count, .grain = FACTORS_A_CHUNK}, true, w);
}

typedef struct {
    const ro_block_factor *factors;
    const ro_point *x;
    double *bases;
} bases_job;

static ro_status find_some_bases(void *context, size_t begin, size_t end, double *sum,
                                 ro_workspace *w)
{
    (void)sum;
    const bases_job *job = context;
    for (size_t i = begin; i < end; i++)
        if (job->factors[i].node >= 0)
            ro_factor_find_bases(&job->factors[i], job->x, job->bases, w);
    return RO_OK;
}

ro_status ro_blocks_find_bases(const ro_blocks *blocks, const ro_point *x, double *bases,
                               ro_workspace *w)
{
    return ro_blocks_each_factor(blocks, find_some_bases,
                                 &(bases_job){blocks->factors.list, x, bases}, w);
}

static void find_own_bases(const ro_kind_batch *b, double *bases, ro_workspace *w)
{
    for (size_t k = 0; k < b->count; k++)
        for (size_t s = 0; s < b->kind->given.arity; s++)
            ro_factor_find_bases(ro_batch_factor(b, k, s), b->x, bases, w);
}

static bool has_term(const ro_kind *kind, size_t term)
{
    return term - kind->first_term < kind->given.count;
}

/* Takes terms from *next on, for as long as they are of one kind. */
static void fill(ro_kind_batch *b, const ro_batch *terms, size_t *next)
{
    while (!has_term(b->kind, ro_batch_index(terms, *next)))
        b->kind += ro_batch_index(terms, *next) < b->kind->first_term ? -1 : 1;
    for (; *next < terms->count && b->count < b->kind->batch_size; ++*next) {
        const size_t term = ro_batch_index(terms, *next);
        if (!has_term(b->kind, term))
            break;
        b->indices[b->count++] = term - b->kind->first_term;
    }
}

ro_status ro_blocks_run(const ro_blocks *blocks, const ro_batch *terms, const ro_block_pass *pass,
                        double *cost)
{
    ro_workspace *w = terms->workspace;
    RO_ARENA_FRAME(&w->arena);
    double *room = ro_scratch(w, 2 * blocks->round_size);
    const bool few = 2 * terms->count < blocks->nodes;
    if (pass->bases && !few)
        RO_TRY(ro_blocks_find_bases(blocks, terms->point, pass->bases, w));
    const ro_kind *kind = blocks->kinds;
    round_of_batches r;
    r.wanted = pass->wanted;
    *cost = 0;
    for (size_t next = 0; next < terms->count;) {
        size_t used = 0;
        for (r.count = 0;
             r.count < MOST_BATCHES && used < blocks->round_size && next < terms->count;
             r.count++) {
            ro_kind_batch *b = &r.batches[r.count];
            *b = (ro_kind_batch){blocks, kind, terms->point, .bases = pass->bases,
                                 .held = pass->held};
            fill(b, terms, &next);
            if (pass->bases && few)
                find_own_bases(b, pass->bases, w);
            kind = b->kind;
            b->euclidean = pass->euclidean && pass->euclidean[kind - blocks->kinds];
            r.products[r.count] = room + used;
            used += b->count * ro_products_size(kind, pass->wanted);
        }
        double sum = 0;
        RO_TRY(run(&(ro_job){evaluate_some, &r, r.count, 1, 1, &sum}, blocks->reentrant, w));
        *cost += sum;
        for (size_t i = 0; pass->add && i < r.count; i++)
            RO_TRY(pass->add(pass->sum, &r.batches[i], r.products[i]));
    }
    return RO_OK;
}
