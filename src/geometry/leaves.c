#include "geometry/leaves.h"

#include "linalg/vector.h"

#include <math.h>
#include <stdatomic.h>

typedef enum { NUMBER, POINT, FACTORS, TANGENT, AMBIENT } kind;

/* What the arrays of each operation hold. */
static const struct {
    kind out, in[3];
} signatures[RO_MOST_OPERATIONS] = {
    [RO_OP_RANDOM_POINT] = {POINT, {0}},
    [RO_OP_PROJECT_POINT] = {POINT, {POINT}},
    [RO_OP_RANDOM_TANGENT] = {TANGENT, {0}},
    [RO_OP_INNER] = {NUMBER, {TANGENT, TANGENT}},
    [RO_OP_PROJECT] = {TANGENT, {AMBIENT}},
    [RO_OP_CONVERT_GRADIENT] = {TANGENT, {AMBIENT}},
    [RO_OP_PREPARE_HESSIAN] = {AMBIENT, {AMBIENT}},
    [RO_OP_CONVERT_HESSIAN] = {TANGENT, {AMBIENT, AMBIENT, TANGENT}},
    [RO_OP_APPLY_HESSIAN] = {TANGENT, {AMBIENT, AMBIENT, TANGENT}},
    [RO_OP_RETRACT] = {POINT, {TANGENT}},
    [RO_OP_EXP] = {POINT, {TANGENT}},
    [RO_OP_DIFFERENCE] = {TANGENT, {0}},
    [RO_OP_INVERSE_RETRACT] = {TANGENT, {0}},
    [RO_OP_LOG] = {TANGENT, {0}},
    [RO_OP_TRANSPORT] = {TANGENT, {TANGENT}},
    [RO_OP_PARALLEL_TRANSPORT] = {TANGENT, {TANGENT}},
};

static size_t offset(ro_position at, kind k)
{
    return (const size_t[]){at.leaf, at.point, at.factors, at.tangent, at.ambient}[k];
}

/* Some leaves of some items: those at `at` of each item, or a run's from `at` in one item. */
typedef struct {
    size_t item;
    ro_position at;
    const ro_position *stride; /* of the run; NULL to go along the items */
} selection;

static inline ro_strided select_array(ro_strided array, kind k, const selection *s)
{
    if (!array.values)
        return array;
    return (ro_strided){ro_item(array, s->item) + offset(s->at, k),
                        s->stride ? offset(*s->stride, k) : array.stride};
}

static ro_status blame(const ro_manifold *m, size_t leaf, ro_status status)
{
    if (!m->tree)
        return status;
    const ro_run *part = m->tree->parts;
    while (leaf >= ro_run_at(part, part->count).leaf)
        part++;
    leaf -= part->first.leaf;
    return ro_blame_at("factor", (size_t)(part - m->tree->parts) + leaf / part->stride.leaf,
                       blame(part->manifold, leaf % part->stride.leaf, status));
}

static ro_status run_selection(ro_operation op, const ro_many *b, const ro_manifold *leaf,
                               size_t count, const selection *s, ro_workspace *w)
{
    const kind *in = signatures[op].in;
    const ro_many selected = {
        leaf,
        count,
        {select_array(b->x.values, POINT, s), select_array(b->x.factors, FACTORS, s)},
        {select_array(b->y.values, POINT, s), select_array(b->y.factors, FACTORS, s)},
        {select_array(b->in[0], in[0], s), select_array(b->in[1], in[1], s),
         select_array(b->in[2], in[2], s)},
        .out = select_array(b->out, signatures[op].out, s)};
    size_t failed = 0;
    const ro_status status = ro_many_run(op, &selected, &failed, w);
    if (status == RO_OK)
        return RO_OK;
    return blame(b->manifold, s->at.leaf + (s->stride ? failed * s->stride->leaf : 0), status);
}

/* Runs of one length, such as the rotations and the translations of many poses. They go through
 * the memory together. */
typedef struct {
    ro_operation op;
    const ro_many *b;
    const ro_run *begin, *end;
} bundle;

static ro_status run_copies(void *context, size_t begin, size_t end, double *sum, ro_workspace *w)
{
    (void)sum;
    enum { COPIES_IN_CACHE = 256 };
    const bundle *job = context;
    const ro_many *b = job->b;
    const size_t step = job->end - job->begin > 1 ? COPIES_IN_CACHE : end - begin;
    for (size_t first = begin; first < end; first += step) {
        const size_t copies = ro_min(step, end - first);
        for (const ro_run *r = job->begin; r < job->end; r++)
            for (size_t i = 0; i < ro_min(copies, b->count); i++) {
                const selection s = copies >= b->count
                                        ? (selection){i, ro_run_at(r, first), &r->stride}
                                        : (selection){0, ro_run_at(r, first + i), NULL};
                RO_TRY(run_selection(job->op, b, r->manifold, ro_max(copies, b->count), &s, w));
            }
    }
    return RO_OK;
}

static ro_status run_bundle(bundle *job, ro_workspace *w)
{
    enum { LEAST_CHUNKS = 4 }; /* from which waking threads pays */
    ro_tree *tree = job->b->manifold->tree;
    const size_t copies = job->begin->count;
    const bool random = job->op == RO_OP_RANDOM_POINT || job->op == RO_OP_RANDOM_TANGENT;
    if (!tree || !tree->pool || random)
        return run_copies(job, 0, copies, NULL, w);
    size_t flops = 0, lanes = 1;
    for (const ro_run *r = job->begin; r < job->end; r++) {
        flops += ro_operation_flops(r->manifold, job->op);
        lanes = r->manifold->ops.many[job->op] ? RO_MOST_LANES : lanes;
    }
    const size_t grain = lanes * ro_grain(lanes * flops);
    if (copies < LEAST_CHUNKS * grain || ro_workspace_threads(w) == 1 ||
        atomic_exchange(&tree->busy, true))
        return run_copies(job, 0, copies, NULL, w);
    const ro_status status = ro_thread_pool_run(tree->pool, ro_workspace_threads(w),
                                                &(ro_job){run_copies, job, copies, .grain = grain});
    atomic_store(&tree->busy, false);
    return status;
}

ro_status ro_leaves_run(ro_operation op, const ro_many *b, ro_workspace *w)
{
    size_t count;
    const ro_run *runs = ro_leaf_runs(b->manifold, &count);
    for (bundle job = {op, b, runs, runs}; job.end < runs + count; job.begin = job.end) {
        while (job.end < runs + count && job.end->count == job.begin->count)
            job.end++;
        RO_TRY(run_bundle(&job, w));
    }
    return RO_OK;
}

void ro_leaves_inner(const ro_point *x, const double *u, const double *v, double *terms,
                     ro_workspace *w)
{
    const ro_many b = {x->manifold, 1, ro_point_repeated(x),
                       .in = {ro_strided_of(u, 0), ro_strided_of(v, 0)}, .out = {terms, 0}};
    ro_leaves_run(RO_OP_INNER, &b, w);
    ro_leaves_weigh_numbers(x->manifold, 1, terms);
}

void ro_leaves_scale(const ro_point *x, double *scales, ro_workspace *w)
{
    ro_leaves_run(RO_OP_SCALE, &(ro_many){x->manifold, 1, ro_point_repeated(x), .out = {scales, 0}},
                  w);
    ro_leaves_weigh_numbers(x->manifold, 0.5, scales);
}

/* Each copy's part of u, times its number; the numbers lie `stride` apart. */
static void multiply_run(const ro_run *r, const double *numbers, size_t stride, const double *u,
                         double *out)
{
    enum { SHORT = 16 }; /* a call to the kernel costs more than so many products */
    const size_t size = r->manifold->sizes.tangent_size;
    for (size_t i = 0, at = r->first.tangent; i < r->count; i++, at += r->stride.tangent) {
        const double number = numbers[i * stride];
        if (size > SHORT)
            ro_vec_scale(size, number, u + at, out + at);
        else
            for (size_t j = at; j < at + size; j++)
                out[j] = number * u[j];
    }
}

void ro_leaves_multiply(const ro_manifold *m, const double *numbers, const double *u, double *out)
{
    size_t count;
    const ro_run *runs = ro_leaf_runs(m, &count);
    for (const ro_run *r = runs; r < runs + count; r++)
        multiply_run(r, numbers + r->first.leaf, r->stride.leaf, u, out);
}

void ro_leaves_weigh_vector(const ro_manifold *m, double power, double *u)
{
    size_t count;
    const ro_run *runs = ro_leaf_runs(m, &count);
    for (const ro_run *r = runs; r < runs + count; r++)
        if (r->weight != 1)
            multiply_run(r, &(double){pow(r->weight, power)}, 0, u, u);
}

void ro_leaves_weigh_numbers(const ro_manifold *m, double power, double *numbers)
{
    size_t count;
    const ro_run *runs = ro_leaf_runs(m, &count);
    for (const ro_run *r = runs; r < runs + count; r++) {
        if (r->weight == 1)
            continue;
        const double weight = pow(r->weight, power);
        for (size_t i = 0; i < r->count; i++)
            numbers[r->first.leaf + i * r->stride.leaf] *= weight;
    }
}
