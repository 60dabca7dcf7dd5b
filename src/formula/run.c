/* Runs a program. Nothing here allocates. */
#include "formula/program.h"

#include "base/parallel.h"
#include "linalg/matrix.h"
#include "linalg/vector.h"

/* One block of one stage. */
typedef struct {
    const ro_formula_kernels *kernels;
    ro_call call;
    const size_t *listed;  /* the stage's rows, if they are not consecutive */
    ptrdiff_t first, rows; /* the block's first row, and its number of them */
    const char *refusal;
} block;

static size_t ramp[RO_MOST_BLOCK_ROWS]; /* 0, 1, 2, ... */

__attribute__((constructor)) static void fill_ramp(void)
{
    for (size_t k = 0; k < RO_MOST_BLOCK_ROWS; k++)
        ramp[k] = k;
}

static double *resolve(const ro_call *call, const ro_address *at, ptrdiff_t row)
{
    double *base = at->base == RO_BASE_DATA ? (double *)at->data : call->bases[at->base];
    return base + at->offset + row * at->advance;
}

static ptrdiff_t length_of(const block *b, const ro_loop *loop)
{
    return loop->by_rows ? loop->length * b->rows : loop->length;
}

static double scale_of(const block *b, const ro_instruction *ins)
{
    return ins->scales[0] * (ins->sums_terms ? b->call.term_weight : 1) *
           (ins->is_output ? b->call.output_weight : 1);
}

static ro_stride stride_of(const block *b, const ro_loop *loop)
{
    return (ro_stride){length_of(b, loop), loop->strides[0], loop->strides[1], loop->strides[2]};
}

static ro_mat matrix_at(const double *v, ptrdiff_t rows, ptrdiff_t row, ptrdiff_t cols,
                        ptrdiff_t col)
{
    ro_mat A = col == 1 ? ro_mat_real(v, (size_t)rows, (size_t)cols)
                        : ro_adj(ro_mat_real(v, (size_t)cols, (size_t)rows));
    A.stride = (size_t)(col == 1 ? row : col);
    return A;
}

static void multiply(const ro_sweep *s)
{
    const ro_stride i = s->along, j = s->across, k = s->depth;
    ro_mat_mul(s->a, matrix_at(s->x, i.length, i.x, k.length, k.x),
               matrix_at(s->y, k.length, k.y, j.length, j.y), s->add,
               matrix_at(s->out, i.length, i.out, j.length, 1));
}

static __attribute__((noinline)) void transfer(const block *b, const ro_instruction *ins,
                                               double *const *at)
{
    const ro_selection *s = ins->selection;
    ro_transfer t = {.table = at[1],
                     .block = at[0],
                     .rows = ins->by_batch && b->listed ? b->listed + b->first : ramp,
                     .count = length_of(b, &ins->loops[0]),
                     .width = ins->loops[1].length,
                     .table_row = ins->loops[0].strides[1],
                     .block_row = ins->loops[0].strides[0],
                     .block_column = ins->loops[1].strides[0],
                     .scale = scale_of(b, ins)};
    size_t picked[RO_MOST_BLOCK_ROWS];
    if (s && s->starts) {
        t.starts = s->starts + (b->listed ? 0 : b->first);
        t.columns = s->columns;
        t.weights = s->weights;
    } else if (s && b->listed) {
        for (ptrdiff_t k = 0; k < t.count; k++)
            picked[k] = s->columns[t.rows[k]];
        t.rows = picked;
    } else if (s) {
        t.rows = s->columns + b->first;
    }
    (ins->action == RO_DO_GATHER ? b->kernels->gather : b->kernels->scatter)(&t);
}

static void act(block *b, const ro_instruction *ins, double *const *at, bool add)
{
    if (ins->action == RO_DO_CLEAR) {
        ro_vec_zero((size_t)length_of(b, ins->loops), *at);
    } else if (ins->action == RO_DO_GATHER || ins->action == RO_DO_SCATTER) {
        transfer(b, ins, at);
    } else if (ins->action == RO_DO_MATRIX) {
        ro_arena a = {.base = b->call.bases[RO_BASE_CHUNK] + ins->scratch,
                      .size = (size_t)ins->scratch_size};
        b->refusal = b->refusal ? b->refusal : ro_matrix_run(ins, at, &a);
        ro_arena_release(&a, 0);
    } else {
        const ro_sweep s = {at[0],
                            at[1],
                            at[2],
                            stride_of(b, &ins->loops[0]),
                            stride_of(b, &ins->loops[1]),
                            stride_of(b, &ins->loops[2]),
                            scale_of(b, ins),
                            ins->scales[1],
                            add};
        if (ins->action == RO_DO_MAP)
            b->kernels->map((ro_entrywise)ins->operation->function, &s);
        else if (ins->action == RO_DO_GEMM)
            multiply(&s);
        else
            (ins->action == RO_DO_PEAKS ? b->kernels->peaks : b->kernels->products)(&s);
    }
}

/* The first `count` loops. One in which the result stays adds to its first pass. */
static void run_loops(block *b, const ro_instruction *ins, size_t count, double *const *at,
                      bool add)
{
    if (count <= RO_INNER_LOOPS) {
        act(b, ins, at, add);
        return;
    }
    const ro_loop *loop = &ins->loops[count - 1];
    for (ptrdiff_t i = 0; i < length_of(b, loop); i++) {
        double *next[RO_OPERANDS];
        for (size_t k = 0; k < RO_OPERANDS; k++)
            next[k] = at[k] + i * loop->strides[k];
        run_loops(b, ins, count - 1, next, add || (i > 0 && loop->strides[0] == 0));
    }
}

/* ---- Stages */

typedef struct {
    const ro_program *program;
    const ro_stage *stage;
    const ro_call *call;
    ptrdiff_t rows, blocks, chunks;
    const char **refusals;
} job;

static double *memory_of(const job *j, ptrdiff_t chunk)
{
    return j->call->bases[RO_BASE_FRAME] + j->program->chunks_at + chunk * j->stage->chunk_size;
}

static void run_chunk(void *context, size_t item, size_t thread)
{
    (void)thread;
    const job *j = context;
    const ro_stage *stage = j->stage;
    const ptrdiff_t chunk = (ptrdiff_t)item;
    block b = {
        j->program->kernels, *j->call, stage->over_terms ? j->call->indices : NULL, 0, 0, NULL};
    double *memory = b.call.bases[RO_BASE_NONE] = b.call.bases[RO_BASE_CHUNK] = memory_of(j, chunk);
    for (const ro_total *t = stage->totals; t && stage->chunks > 1; t = t->next)
        ro_vec_zero((size_t)t->size, memory + t->partial);

    const ptrdiff_t skipped = stage->over_terms && !b.listed ? (ptrdiff_t)b.call.first : 0;
    const ptrdiff_t end = j->blocks * (chunk + 1) / j->chunks;
    for (ptrdiff_t i = j->blocks * chunk / j->chunks; i < end && !b.refusal; i++) {
        b.first = skipped + i * stage->block;
        b.rows = i + 1 < j->blocks ? stage->block : j->rows - i * stage->block;
        for (const ro_instruction *ins = stage->instructions; ins && !b.refusal; ins = ins->next) {
            double *at[RO_OPERANDS];
            for (size_t k = 0; k < RO_OPERANDS; k++)
                at[k] = resolve(&b.call, &ins->at[k], b.first);
            run_loops(&b, ins, ins->loop_count, at, ins->add);
        }
    }
    j->refusals[chunk] = b.refusal;
}

static ro_status run_stage(const ro_program *program, const ro_stage *stage, const ro_call *call)
{
    const char *refusals[RO_MOST_CHUNKS];
    job j = {program, stage, call,    stage->over_terms ? (ptrdiff_t)call->count : stage->rows,
             1,       1,     refusals};
    if (j.rows > stage->block)
        j.blocks = (j.rows + stage->block - 1) / stage->block;
    if (stage->chunks > 1)
        j.chunks = (stage->chunks * j.rows + stage->rows - 1) / stage->rows;
    j.chunks = j.chunks > stage->chunks ? stage->chunks : j.chunks; /* a batch may repeat terms */
    for (const ro_total *t = stage->totals; t; t = t->next)
        if (!t->add)
            ro_vec_zero((size_t)t->size, resolve(call, &t->at, 0));
    if (j.chunks == 1)
        run_chunk(&j, 0, 0);
    else
        ro_parallel_for((size_t)j.chunks, ro_split_threads(), run_chunk, &j);

    for (ptrdiff_t chunk = 0; chunk < j.chunks; chunk++) {
        if (refusals[chunk])
            return ro_fail(RO_UNDEFINED, "%s", refusals[chunk]);
        for (const ro_total *t = stage->totals; t && stage->chunks > 1; t = t->next) {
            double *total = resolve(call, &t->at, 0);
            ro_vec_add((size_t)t->size, 1, total, 1, memory_of(&j, chunk) + t->partial, total);
        }
    }
    return RO_OK;
}

ro_status ro_program_run(const ro_program *program, const ro_call *call)
{
    for (const ro_stage *stage = program->stages; stage; stage = stage->next)
        RO_TRY(run_stage(program, stage, call));
    return RO_OK;
}
