/* The vector kernels of formulas. kernels.c is compiled once for each instruction set. */
#ifndef RO_FORMULA_KERNELS_H
#define RO_FORMULA_KERNELS_H

#include "formula/entrywise.h"

#include <stdbool.h>
#include <stddef.h>

/* One loop: its length, and the strides of the result and of two operands. */
typedef struct {
    ptrdiff_t length, out, x, y;
} ro_stride;

/* Three nested loops, with the vectors `along`. The result does not move in `depth`. */
typedef struct {
    double *out;
    const double *x, *y;
    ro_stride along, across, depth;
    double a, b;
    bool add; /* to what `out` holds */
} ro_sweep;

/* Between some rows of a table and a block. With `starts`, rows[k] is a row of a sparse matrix, and
 * row k of the block goes with the weighted rows of the table that it lists. */
typedef struct {
    double *table, *block;
    const size_t *rows, *starts, *columns;
    const double *weights;
    ptrdiff_t count, width;
    ptrdiff_t table_row, block_row;
    ptrdiff_t block_column; /* 1; or else block_row is 1, and the block is padded to whole lanes */
    double scale;           /* of what is scattered */
} ro_transfer;

typedef struct {
    void (*map)(ro_entrywise f, const ro_sweep *s); /* out = f(a x, b y), with no depth */
    void (*products)(const ro_sweep *s);            /* out = a sum x y, wherever out stays */
    void (*peaks)(const ro_sweep *s);               /* out = max a x, likewise */
    void (*gather)(const ro_transfer *t);           /* block = table[rows] */
    void (*scatter)(const ro_transfer *t);          /* table[rows] += scale block */
} ro_formula_kernels;

/* Those for the instruction set of ro_kernels. */
const ro_formula_kernels *ro_formula_kernels_in_use(void);

#endif
