/* Rotation synchronization: finds the rotations R_i from measurements H of some R_i R_j^T, by
 * minimizing  sum |R_i - H R_j|^2.  The check is on a pair that was not measured. */
#include <math.h>
#include <riemopt.h>
#include <stdio.h>

enum { COUNT = 12, NEIGHBOURS = 4, PAIRS = COUNT * NEIGHBOURS };

static size_t first[PAIRS], second[PAIRS]; /* each rotation, and the few that follow it */
static double measured[PAIRS][9];

static void relative(const double *rotations, size_t i, size_t j, double h[9])
{
    for (size_t e = 0; e < 9; e++) {
        const double *a = rotations + 9 * i + e / 3 * 3, *b = rotations + 9 * j + e % 3 * 3;
        h[e] = a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    }
}

int main(void)
{
    double truth[COUNT * 9] = {0}, x[COUNT * 9] = {0}, want[9], got[9], error = 0;
    ro_manifold *one = NULL, *all = NULL;
    ro_formula *f = NULL;
    ro_problem *p = NULL;
    int failed = ro_rotations_create(&one, 3, NULL) || ro_power_create(&all, one, COUNT, NULL) ||
                 ro_random_point(all, 1, truth) || ro_random_point(all, 2, x);
    for (size_t k = 0; k < PAIRS; k++) {
        first[k] = k / NEIGHBOURS;
        second[k] = (first[k] + 1 + k % NEIGHBOURS) % COUNT;
        relative(truth, first[k], second[k], measured[k]);
    }
    failed = failed || ro_formula_create(&f, "sum((R[i] - H @ R[j])**2)") ||
             ro_formula_set_unknown(f, "R", all) || ro_formula_set_indices(f, "i", PAIRS, first) ||
             ro_formula_set_indices(f, "j", PAIRS, second) ||
             ro_formula_set_array(f, "H", 3, (size_t[]){PAIRS, 3, 3}, *measured) ||
             ro_formula_problem_create(&p, f, NULL) || ro_multistart(p, "auto", NULL, 4, x, NULL);
    if (failed)
        fprintf(stderr, "%s\n", ro_last_error());
    relative(truth, 0, COUNT / 2, want);
    relative(x, 0, COUNT / 2, got);
    for (int e = 0; e < 9; e++)
        error = hypot(error, got[e] - want[e]);
    printf("error across the ring %.1e\n", error);
    ro_problem_destroy(p);
    ro_formula_destroy(f);
    ro_manifold_destroy(all);
    ro_manifold_destroy(one);
    return failed || error > 1e-7;
}
