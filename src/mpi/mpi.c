#include <limits.h>
#include <riemopt/mpi.h>
#include <stdlib.h>

typedef struct {
    ro_cluster cluster;
    MPI_Comm communicator;
} mpi_cluster;

static int sum(size_t count, double *values, void *data)
{
    const mpi_cluster *c = data;
    int code = MPI_SUCCESS;
    for (size_t at = 0; at < count && code == MPI_SUCCESS; at += INT_MAX)
        code = MPI_Allreduce(MPI_IN_PLACE, values + at,
                             (int)(count - at < INT_MAX ? count - at : INT_MAX), MPI_DOUBLE,
                             MPI_SUM, c->communicator);
    return code;
}

ro_status ro_mpi_cluster_create(ro_cluster **c, MPI_Comm communicator)
{
    if (!c)
        return ro_fail(RO_BAD_ARGUMENT, "c is NULL");
    *c = NULL;
    int began, ended, rank, ranks;
    MPI_Initialized(&began);
    MPI_Finalized(&ended);
    if (!began || ended || communicator == MPI_COMM_NULL)
        return ro_fail(RO_BAD_ARGUMENT, "a cluster needs a communicator, after MPI_Init");
    mpi_cluster own;
    if (MPI_Comm_dup(communicator, &own.communicator) != MPI_SUCCESS)
        return ro_fail(RO_IO_ERROR, "MPI cannot duplicate the communicator");
    MPI_Comm_rank(own.communicator, &rank);
    MPI_Comm_size(own.communicator, &ranks);
    own.cluster = (ro_cluster){(size_t)rank, (size_t)ranks, sum, &own};

    mpi_cluster *kept = malloc(sizeof *kept);
    const ro_status status =
        ro_cluster_agree(&own.cluster, kept ? RO_OK : ro_fail(RO_NO_MEMORY, "out of memory"));
    if (status != RO_OK || !kept) {
        free(kept);
        MPI_Comm_free(&own.communicator);
        return status;
    }
    *kept = own;
    kept->cluster.data = kept;
    *c = &kept->cluster;
    return RO_OK;
}

void ro_mpi_cluster_destroy(ro_cluster *c)
{
    if (!c)
        return;
    mpi_cluster *own = c->data;
    MPI_Comm_free(&own->communicator);
    free(own);
}
