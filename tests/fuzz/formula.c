/* Feeds the parser of formulas, and compiles and runs what it accepts. */
#include "problem/problem.h"

#include <riemopt.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 40, COLS = 3, SIZE = 512 };

static void run(const ro_formula *f, const char *options, const double *x)
{
    static double out[SIZE];
    ro_problem *p;
    if (ro_formula_problem_create(&p, f, options) != RO_OK)
        return;
    double cost;
    ro_problem_evaluate(p, x, &cost, out);
    if (p->hessian)
        p->hessian(&(ro_batch){.x = x, .count = p->terms}, x, out, p->data);
    if (p->hessian && p->terms > 1)
        p->cost(&(ro_batch){.x = x, .count = 2, .indices = (size_t[]){ROWS - 1, 0}}, &cost, out,
                p->data);
    ro_problem_destroy(p);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static double values[SIZE];
    static size_t indices[ROWS], starts[ROWS + 1];
    static ro_manifold *row, *rows, *complex_row;
    if (!row) {
        for (size_t k = 0; k < SIZE; k++)
            values[k] = (double)(k * k % 11) / 7;
        for (size_t k = 0; k < ROWS; starts[k + 1] = k + 1, k++)
            indices[k] = k * k % ROWS;
        if (ro_euclidean_create(&row, COLS, NULL) || ro_power_create(&rows, row, ROWS, NULL) ||
            ro_complex_euclidean_create(&complex_row, COLS, NULL))
            abort();
    }
    char *text = strndup((const char *)data, size), *constraint = strchr(text, '|');
    if (constraint)
        *constraint++ = 0;
    ro_formula *f;
    if (ro_formula_create(&f, text) == RO_OK) {
        if (ro_formula_set_unknown(f, "X", rows) || ro_formula_set_unknown(f, "z", complex_row) ||
            ro_formula_set_array(f, "A", 2, (size_t[]){ROWS, COLS}, values) ||
            ro_formula_set_array(f, "C", 3, (size_t[]){ROWS, COLS, COLS}, values) ||
            ro_formula_set_indices(f, "i", ROWS, indices) ||
            ro_formula_set_sparse(f, "S", ROWS, ROWS, starts, indices, values))
            abort();
        if (constraint)
            ro_formula_add_constraint(f, constraint);
        run(f, "max_entries=3000", values);
        run(f, "max_entries=3000 terms=A,C,i,S", values);
        run(f, "max_entries=3000 value=residuals", values);
    }
    ro_formula_destroy(f);
    free(text);
    return 0;
}
