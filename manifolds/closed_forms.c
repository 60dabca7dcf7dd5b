#include "manifolds/closed_forms.h"

#include "geometry/point_set.h"

enum {
    BLOCK_SIZE = 512, /* doubles of one operand in lanes: all stay in the first cache */
    MOST_PACKS = 32
};

static const ro_manifold_ops *general(const ro_point *x)
{
    return &((const ro_closed *)x->manifold->data)->general;
}

/* ---- One point */

static inline bool run_one(ro_operation op, const ro_manifold *m, ro_lane_operands *o,
                           ro_workspace *w)
{
    const ro_space *s = ro_space_of(m);
    o->work = ro_arena_take(&w->arena, RO_WORK_VECTORS * s->n);
    return ro_kernels.geodesic_one->forms[s->geometry][op](s, o);
}

static inline bool run_on(ro_operation op, const ro_point *x, const ro_point *y, const double *in,
                          double *out, ro_workspace *w)
{
    y = y ? y : x;
    ro_lane_operands o = {x->values, x->factors, y->values, y->factors, {in}, .out = out};
    return run_one(op, x->manifold, &o, w);
}

bool ro_closed_run(ro_operation op, const ro_point *x, const ro_point *y, const double *in,
                   double *out, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    return run_on(op, x, y, in, out, w);
}

#define CONVERSION(name, op)                                                                       \
    static void closed_##name(const ro_point *x, const double *z, double *u, ro_workspace *w)      \
    {                                                                                              \
        run_on(op, x, NULL, z, u, w);                                                              \
    }
#define STEP(name, op)                                                                             \
    static ro_status closed_##name(const ro_point *x, const double *u, double *y, ro_workspace *w) \
    {                                                                                              \
        return run_on(op, x, NULL, u, y, w) ? RO_OK : general(x)->name(x, u, y, w);                \
    }
#define AIM(name, op)                                                                              \
    static ro_status closed_##name(const ro_point *x, const ro_point *y, double *u,                \
                                   ro_workspace *w)                                                \
    {                                                                                              \
        return run_on(op, x, y, NULL, u, w) ? RO_OK : general(x)->name(x, y, u, w);                \
    }
#define CARRY(name, op)                                                                            \
    static ro_status closed_##name(const ro_point *x, const ro_point *y, const double *u,          \
                                   double *v, ro_workspace *w)                                     \
    {                                                                                              \
        return run_on(op, x, y, u, v, w) ? RO_OK : general(x)->name(x, y, u, v, w);                \
    }

CONVERSION(project, RO_OP_PROJECT)
CONVERSION(convert_gradient, RO_OP_CONVERT_GRADIENT)
STEP(retract, RO_OP_RETRACT)
STEP(exp, RO_OP_EXP)
AIM(difference, RO_OP_DIFFERENCE)
AIM(inverse_retract, RO_OP_INVERSE_RETRACT)
AIM(log, RO_OP_LOG)
AIM(dist, RO_OP_DIST)
CARRY(transport, RO_OP_TRANSPORT)
CARRY(parallel_transport, RO_OP_PARALLEL_TRANSPORT)

static ro_status closed_contains(const ro_point *x, ro_workspace *w)
{
    return run_on(RO_OP_CONTAINS, x, NULL, NULL, NULL, w) ? RO_OK : general(x)->contains(x, w);
}

static ro_status closed_factor(const ro_manifold *m, const double *x, double *factors,
                               ro_workspace *w)
{
    const ro_point point = {m, (double *)x, factors};
    return run_on(RO_OP_FACTOR, &point, NULL, NULL, factors, w)
               ? RO_OK
               : general(&point)->factor(m, x, factors, w);
}

static double closed_inner(const ro_point *x, const double *u, const double *v, ro_workspace *w)
{
    double product = 0;
    ro_lane_operands o = {x->values, x->factors, .in = {u, v}, .out = &product};
    run_one(RO_OP_INNER, x->manifold, &o, w);
    return product;
}

static ro_status closed_convert_hessian(const ro_point *x, const double *egrad, const double *ehess,
                                        const double *u, double *hess, ro_workspace *w)
{
    ro_lane_operands o = {x->values, x->factors, .in = {egrad, ehess, u}, .out = hess};
    run_one(RO_OP_CONVERT_HESSIAN, x->manifold, &o, w);
    return RO_OK;
}

/* ---- Many points */

enum { X, X_FACTOR, Y, Y_FACTOR, IN, OUT = IN + 3, OPERANDS };

/* An operand, and its packs in the block at hand. One that all items share has a single pack. */
typedef struct {
    ro_strided array;
    size_t size; /* 0 if the operation has no such operand */
    double *packs;
    size_t step;
} operand;

typedef struct {
    const struct ro_geodesic_kernels *kernels;
    const ro_space *space;
    ro_closed_form *form;
    size_t block; /* packs */
    operand operands[OPERANDS];
    double *work;
} packing;

static size_t count_inputs(ro_operation op)
{
    static const unsigned char inputs[RO_MOST_OPERATIONS] = {
        [RO_OP_INNER] = 2,           [RO_OP_PROJECT] = 1,           [RO_OP_CONVERT_GRADIENT] = 1,
        [RO_OP_CONVERT_HESSIAN] = 3, [RO_OP_RETRACT] = 1,           [RO_OP_EXP] = 1,
        [RO_OP_TRANSPORT] = 1,       [RO_OP_PARALLEL_TRANSPORT] = 1};
    return inputs[op];
}

static void describe_operands(ro_operation op, const ro_many *b, operand *o)
{
    const size_t size = b->manifold->sizes.point_size, factors = b->manifold->sizes.factors_size;
    o[X] = (operand){b->x.values, .size = size};
    if (op == RO_OP_FACTOR) {
        o[OUT] = (operand){b->x.factors, .size = factors};
        return;
    }
    o[X_FACTOR] = (operand){b->x.factors, .size = factors};
    if (op >= RO_OP_DIFFERENCE) {
        o[Y] = (operand){b->y.values, .size = size};
        o[Y_FACTOR] = (operand){b->y.factors, .size = factors};
    }
    for (size_t i = 0; i < count_inputs(op); i++)
        o[IN + i] = (operand){b->in[i], .size = size};
    if (op > RO_OP_PROBE)
        o[OUT] = (operand){b->out, .size = op == RO_OP_INNER || op == RO_OP_DIST ? 1 : size};
}

static void begin_packing(packing *p, ro_operation op, const ro_many *b, ro_workspace *w)
{
    const struct ro_geodesic_kernels *k = ro_kernels.geodesic_wide;
    const ro_space *s = ro_space_of(b->manifold);
    const size_t fitting = BLOCK_SIZE / (k->lanes * b->manifold->sizes.point_size);
    *p = (packing){k, s, k->forms[s->geometry][op], ro_min(ro_max(fitting, 1), MOST_PACKS),
                   .work = ro_scratch(w, RO_WORK_VECTORS * s->n * k->lanes)};
    describe_operands(op, b, p->operands);
    for (operand *o = p->operands; o < p->operands + OPERANDS; o++) {
        o->packs = ro_scratch(w, p->block * o->size * k->lanes);
        o->step = o->array.stride ? o->size * k->lanes : 0;
        if (o->size && !o->step && o != &p->operands[OUT])
            k->gather(1, o->size, o->array.values, 0, o->packs);
    }
}

static void gather_block(const packing *p, size_t first, size_t packs)
{
    for (const operand *o = p->operands; o < p->operands + OUT; o++)
        if (o->step)
            p->kernels->gather(packs, o->size, ro_item(o->array, first), o->array.stride, o->packs);
}

static inline bool run_pack(const packing *p, size_t pack)
{
#define PACK(index) (p->operands[index].packs + pack * p->operands[index].step)
    const ro_lane_operands o = {
        PACK(X),   PACK(X_FACTOR), PACK(Y), PACK(Y_FACTOR), {PACK(IN), PACK(IN + 1), PACK(IN + 2)},
        PACK(OUT), p->work};
    return p->form(p->space, &o);
}

static ro_status run_singly(ro_operation op, const ro_many *b, size_t begin, size_t end,
                            ro_workspace *w)
{
    for (size_t i = begin; i < end; i++)
        RO_TRY(ro_many_item(op, b, i, w));
    return RO_OK;
}

/* The packs that a form declines, and the items past the last full pack, go one by one. */
static ro_status run_in_lanes(ro_operation op, const ro_many *b, ro_workspace *w)
{
    const size_t lanes = ro_kernels.geodesic_wide->lanes, whole = b->count / lanes * lanes;
    if (whole == 0)
        return run_singly(op, b, 0, b->count, w);
    packing p;
    begin_packing(&p, op == RO_OP_APPLY_HESSIAN ? RO_OP_CONVERT_HESSIAN : op, b, w);
    const operand *out = &p.operands[OUT];
    for (size_t first = 0; first < whole; first += p.block * lanes) {
        const size_t packs = ro_min((whole - first) / lanes, p.block);
        bool done[MOST_PACKS];
        gather_block(&p, first, packs);
        for (size_t k = 0; k < packs; k++)
            done[k] = run_pack(&p, k);
        if (out->size)
            p.kernels->scatter(packs, out->size, out->packs, ro_item(out->array, first),
                               out->array.stride);
        for (size_t k = 0, at = first; k < packs; k++, at += lanes)
            if (!done[k])
                RO_TRY(run_singly(op, b, at, at + lanes, w));
    }
    return run_singly(op, b, whole, b->count, w);
}

/* A long vector fills the lanes by itself, and is not worth transposing: from about 12 entries
 * where the operation is a few sums, and 32 where it takes roots and angles. */
static bool lanes_pay(const ro_space *s, ro_operation op, size_t size)
{
    const size_t largest = s->p ? RO_LARGEST_FRAME_IN_LANES : op >= RO_OP_RETRACT ? 32 : 12;
    return ro_kernels.geodesic_wide->forms[s->geometry][op] && op != RO_OP_RANDOM_TANGENT &&
           size <= largest;
}

ro_status ro_closed_create(ro_manifold **m, const ro_closed *c, ro_manifold_sizes sizes)
{
    ro_closed_form *const *forms = ro_kernels.geodesic_one->forms[c->space.geometry];
    ro_manifold_ops ops = c->general;
#define ADOPT(op, entry) (ops.entry = forms[op] ? closed_##entry : ops.entry)
    ADOPT(RO_OP_FACTOR, factor);
    ADOPT(RO_OP_CONTAINS, contains);
    ADOPT(RO_OP_INNER, inner);
    ADOPT(RO_OP_PROJECT, project);
    ADOPT(RO_OP_CONVERT_GRADIENT, convert_gradient);
    ADOPT(RO_OP_CONVERT_HESSIAN, convert_hessian);
    ADOPT(RO_OP_RETRACT, retract);
    ADOPT(RO_OP_EXP, exp);
    ADOPT(RO_OP_DIFFERENCE, difference);
    ADOPT(RO_OP_INVERSE_RETRACT, inverse_retract);
    ADOPT(RO_OP_LOG, log);
    ADOPT(RO_OP_DIST, dist);
    ADOPT(RO_OP_TRANSPORT, transport);
    ADOPT(RO_OP_PARALLEL_TRANSPORT, parallel_transport);
    ops.probe = NULL;
    ops.prepare_hessian = NULL;
    ops.apply_hessian = NULL;
    sizes.scratch_size += RO_WORK_VECTORS * c->space.n + RO_ARENA_ALIGNMENT;
    for (ro_operation op = RO_OP_FACTOR; op <= RO_OP_PARALLEL_TRANSPORT; op++)
        if (lanes_pay(&c->space, op, sizes.point_size))
            ops.many[op] = run_in_lanes;
    sizes.scratch_size +=
        (size_t)OPERANDS * BLOCK_SIZE +
        RO_WORK_VECTORS * ro_min(c->space.n, RO_LARGEST_FRAME_IN_LANES) * RO_MOST_LANES;
    if (c->own_retraction) {
        ops.retract = c->general.retract;
        ops.many[RO_OP_RETRACT] = NULL;
    }
    return ro_manifold_create(m, &ops, &sizes, c, sizeof *c);
}
