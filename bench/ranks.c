/* The mean of 100000 SPD matrices of order 10, on however many ranks run this, one thread each. */
#include <riemopt.h>
#include <riemopt/mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 10, SIZE = N * N, COUNT = 100000, TURNS = 5 };

static ro_status time_means(const ro_cluster *c, const ro_manifold *spd, double *points,
                            size_t first, size_t count)
{
    ro_status status = points ? RO_OK : ro_fail(RO_NO_MEMORY, "out of memory");
    for (size_t i = 0; i < count && status == RO_OK; i++)
        status = ro_random_point(spd, first + i, points + i * SIZE);
    status = ro_cluster_agree(c, status);
    for (int turn = 0; turn < TURNS && status == RO_OK; turn++) {
        double mean[SIZE];
        ro_result r;
        const double began = MPI_Wtime();
        status = ro_sharded_frechet_mean(c, spd, count, points, NULL, "threads=1", mean, &r);
        if (c->rank == 0)
            printf("%zu ranks: %.3f s, %g passes, cost %.15g\n", c->ranks, MPI_Wtime() - began,
                   r.passes, r.cost);
    }
    return status;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    ro_cluster *c = NULL;
    ro_manifold *spd = NULL;
    int failed = ro_mpi_cluster_create(&c, MPI_COMM_WORLD) || ro_spd_create(&spd, N, NULL);
    if (!failed) {
        const size_t first = COUNT * c->rank / c->ranks;
        const size_t count = COUNT * (c->rank + 1) / c->ranks - first;
        double *points = calloc(count + 1, SIZE * sizeof *points);
        failed = time_means(c, spd, points, first, count) != RO_OK;
        free(points);
    }
    if (failed)
        fprintf(stderr, "%s\n", ro_last_error());
    ro_manifold_destroy(spd);
    ro_mpi_cluster_destroy(c);
    MPI_Finalize();
    return failed;
}
