#include "config.h"

#include "compare/ranks.h"

#include <stdlib.h>
#include <string.h>
#if HAVE_MPI
#include <riemopt/mpi.h>
#endif

static ro_cluster *cluster;
static bool parted; /* a failure has reached every rank, so there is no further meeting */

#if HAVE_MPI
static ro_status start_mpi(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    return ro_mpi_cluster_create(&cluster, MPI_COMM_WORLD);
}

static void stop_mpi(void)
{
    ro_mpi_cluster_destroy(cluster);
    MPI_Finalize();
}
#else
static ro_status start_mpi(void)
{
    return FAIL(RO_UNSUPPORTED, "this build cannot run under mpirun: it lacks Open MPI");
}

static void stop_mpi(void)
{
}
#endif

ro_status ranks_begin(read_request *request)
{
    /* Starting MPI takes a third of a second, which a lone process is spared. */
    if (!getenv("OMPI_COMM_WORLD_SIZE"))
        return RO_OK;
    TRY(start_mpi());
    request->shard = cluster->rank;
    request->shards = cluster->ranks;
    if (!is_first_rank())
        silence_notes();
    return RO_OK;
}

const ro_cluster *ranks_cluster(void)
{
    return cluster;
}

bool is_first_rank(void)
{
    return !cluster || cluster->rank == 0;
}

ro_status ranks_meet(void)
{
    const ro_status status = ro_cluster_agree(cluster, RO_OK);
    parted = status != RO_OK;
    return status;
}

ro_status ranks_sum(size_t count, double *values)
{
    TRY(ranks_meet());
    if (cluster && cluster->sum(count, values, cluster->data) != 0)
        return FAIL(RO_IO_ERROR, "the sum over the ranks failed");
    return RO_OK;
}

ro_status ranks_any(bool *truth)
{
    double count = *truth;
    TRY(ranks_sum(1, &count));
    *truth = count > 0;
    return RO_OK;
}

ro_status ranks_write(const char *path, const char *name, const array *shard)
{
    if (!cluster)
        return array_write(path, name, shard->rank, shard->shape, shard->values);
    array whole = *shard;
    whole.shape[0] = shard->total;
    whole.values = NULL;
    TRY(array_allocate(&whole));
    memset(whole.values, 0, array_size(&whole) * sizeof *whole.values);
    memcpy(whole.values + shard->first * array_sample_size(shard), shard->values,
           array_size(shard) * sizeof *whole.values);
    ro_status status = ranks_sum(array_size(&whole), whole.values);
    if (status == RO_OK && is_first_rank())
        status = array_write(path, name, whole.rank, whole.shape, whole.values);
    array_free(&whole);
    return status;
}

int ranks_exit(ro_status status)
{
    if (!cluster)
        return exit_status(status);
    char own[RO_TEXT_SIZE];
    snprintf(own, sizeof own, "%s", ro_last_error());
    const ro_status agreed = parted ? status : ro_cluster_agree(cluster, status);
    const bool reports = is_first_rank();
    stop_mpi();
    cluster = NULL;
    /* mpirun ends every rank once one exits with a failure, so only the one that reports does. */
    if (!reports)
        return exit_status(RO_OK);
    return exit_status(status == RO_OK ? agreed : ro_fail(status, "%s", own));
}
