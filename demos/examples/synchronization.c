/* Rotation synchronization: finds the rotations R_i from measurements H of some R_i R_j^T, by
 * minimizing  sum |R_i - H R_j|^2.  The check is on a pair that was not measured. */
#include <math.h>
#include <riemopt.h>
#include <stdio.h>

enum { COUNT = 12, NEIGHBOURS = 4 };

static double measured[COUNT][NEIGHBOURS][9]; /* between i and the few that follow it */

static void relative(const double *rotations, size_t i, size_t j, double h[9])
{
    for (size_t e = 0; e < 9; e++) {
        const double *a = rotations + 9 * i + e / 3 * 3, *b = rotations + 9 * j + e % 3 * 3;
        h[e] = a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    }
}

static int cost(const ro_batch *b, double *f, double *grad, void *data)
{
    (void)data;
    for (size_t t = 0; t < b->count; t++) {
        const size_t i = ro_batch_index(b, t) / NEIGHBOURS, k = ro_batch_index(b, t) % NEIGHBOURS;
        const size_t j = (i + 1 + k) % COUNT;
        for (size_t e = 0; e < 9; e++) {
            const double *row = measured[i][k] + e / 3 * 3, *column = b->x + 9 * j + e % 3;
            const double miss =
                b->x[9 * i + e] - row[0] * column[0] - row[1] * column[3] - row[2] * column[6];
            *f += miss * miss;
            if (!grad)
                continue;
            grad[9 * i + e] += 2 * miss;
            for (size_t l = 0; l < 3; l++)
                grad[9 * j + 3 * l + e % 3] -= 2 * miss * row[l];
        }
    }
    return 0;
}

int main(void)
{
    double truth[COUNT * 9] = {0}, x[COUNT * 9] = {0}, want[9], got[9], error = 0;
    ro_manifold *one = NULL, *all = NULL;
    ro_problem *p = NULL;
    int failed = ro_rotations_create(&one, 3, NULL) || ro_power_create(&all, one, COUNT, NULL) ||
                 ro_random_point(all, 1, truth) || ro_random_point(all, 2, x);
    for (size_t i = 0; i < COUNT; i++)
        for (size_t k = 0; k < NEIGHBOURS; k++)
            relative(truth, i, (i + 1 + k) % COUNT, measured[i][k]);
    failed = failed ||
             ro_problem_create(&p, all, (size_t)COUNT * NEIGHBOURS, cost, NULL, RO_REENTRANT) ||
             ro_multistart(p, "auto", NULL, 4, x, NULL);
    if (failed)
        fprintf(stderr, "%s\n", ro_last_error());
    relative(truth, 0, COUNT / 2, want);
    relative(x, 0, COUNT / 2, got);
    for (int e = 0; e < 9; e++)
        error = hypot(error, got[e] - want[e]);
    printf("error across the ring %.1e\n", error);
    ro_problem_destroy(p);
    ro_manifold_destroy(all);
    ro_manifold_destroy(one);
    return failed || error > 1e-7;
}
