/* A graph, compiled. A program is a list of stages. A stage is a few instructions that run once, or
 * for each block of some rows, so that what passes between them stays in the first cache. */
#ifndef RO_FORMULA_PROGRAM_H
#define RO_FORMULA_PROGRAM_H

#include "base/arena.h"
#include "formula/derivative.h"
#include "formula/kernels.h"

enum { RO_OPERANDS = 4, RO_MOST_BLOCK_ROWS = 1024 }; /* the result is the first operand */

typedef struct {
    ro_base base;
    const double *data;
    ptrdiff_t offset;
    ptrdiff_t advance; /* for each row before the block */
} ro_address;

typedef struct {
    ptrdiff_t length, strides[RO_OPERANDS];
    bool by_rows; /* the length is that for each row of the block */
} ro_loop;

typedef enum {
    RO_DO_CLEAR,    /* the first loop's entries */
    RO_DO_MAP,      /* along, across */
    RO_DO_PRODUCTS, /* along, across, depth */
    RO_DO_PEAKS,    /* the same */
    RO_DO_GEMM,     /* the rows of the result, its columns, and the inner terms */
    RO_DO_GATHER,   /* the rows of the block, and its columns */
    RO_DO_SCATTER,  /* the same */
    RO_DO_MATRIX    /* the rows and the columns of one matrix */
} ro_action;

enum { RO_INNER_LOOPS = 3 };

typedef struct ro_instruction {
    ro_action action;
    const ro_computation *operation;
    ro_address at[RO_OPERANDS];
    double scales[RO_OPERANDS - 1];
    ro_loop loops[RO_INNER_LOOPS + RO_AXES]; /* the action's own, and then those around it */
    size_t loop_count;
    bool add;        /* to what the result holds */
    bool sums_terms; /* so that a batch stands for them all */
    bool is_output;
    bool by_batch; /* it gathers or scatters for the rows of the stage, and not of the block */
    const ro_selection *selection;
    ptrdiff_t scratch, scratch_size; /* within the chunk */
    struct ro_instruction *next;
} ro_instruction;

/* A sum over the rows of a stage. With several chunks each has its own, and they are added in
 * order, so that the bits do not depend on the number of threads. */
typedef struct ro_total {
    ro_address at;
    ptrdiff_t size, partial; /* the latter within the chunk */
    bool add;
    struct ro_total *next;
} ro_total;

enum { RO_MOST_CHUNKS = 64 };

typedef struct ro_stage {
    ptrdiff_t rows, block; /* 1 and 1 for a stage that runs once */
    bool over_terms;       /* its rows are those of the batch */
    ptrdiff_t chunks, chunk_size;
    ro_instruction *instructions;
    ro_total *totals;
    struct ro_stage *next;
} ro_stage;

typedef struct {
    ro_stage *stages;
    ptrdiff_t chunks_at, size; /* within the frame, and of it */
    const ro_formula_kernels *kernels;
} ro_program;

static inline ptrdiff_t ro_aligned(ptrdiff_t size)
{
    return (size + RO_ARENA_ALIGNMENT - 1) / RO_ARENA_ALIGNMENT * RO_ARENA_ALIGNMENT;
}

/* ---- schedule.c */

typedef struct {
    ro_node *node;
    bool looped, terms;
    bool escapes; /* from its stage, so that all its rows are kept */
    ptrdiff_t phase;
    size_t stage;    /* the position of the first step in it */
    size_t last_use; /* the position of the last step that reads it */
} ro_step;

/* The needed nodes that are not ready, in the order of their evaluation. */
ro_step *ro_schedule(ro_graph *g, const bool *needed, size_t *count);

/* ---- loops.c */

/* Orders, merges and pads the loops of a map or of a reduction for its kernel, and may turn
 * products into RO_DO_GEMM. A block has about `rows`. */
void ro_arrange_loops(ro_instruction *ins, ptrdiff_t rows);

/* ---- compile.c */

/* The program that gives the needed nodes their values, and keeps those that have a home there. Its
 * own memory begins at `reserved` in the frame. `listed` batches need not be consecutive terms. */
ro_program ro_compile(ro_graph *g, const bool *needed, ptrdiff_t reserved, bool listed);

/* ---- run.c */

typedef struct {
    double *bases[RO_BASE_COUNT];
    size_t count, first; /* of the batch, as in ro_batch */
    const size_t *indices;
    double term_weight, output_weight;
} ro_call;

/* RO_UNDEFINED if a matrix is outside a function's domain. */
ro_status ro_program_run(const ro_program *program, const ro_call *call);

/* ---- matrices.c */

size_t ro_matrix_scratch(ptrdiff_t order);

/* RO_DO_MATRIX. Returns NULL, or why the matrix is outside the function's domain. */
const char *ro_matrix_run(const ro_instruction *ins, double *const at[RO_OPERANDS], ro_arena *a);

#endif
