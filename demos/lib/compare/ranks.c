#include "config.h"

#include "compare/ranks.h"

#include "io/paths.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#if HAVE_MPI
#include <riemopt/mpi.h>
#endif

static ro_cluster *cluster;
static bool parted; /* a failure has reached every rank, so there is no further meeting */

static const char plain_run[] = "To let each do a whole job of its own, set RIEMOPT_MPI=off";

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
    return FAIL(RO_UNSUPPORTED, "this build has no MPI, so its processes cannot share the work. %s",
                plain_run);
}

static void stop_mpi(void)
{
}
#endif

/* The number of processes that Open MPI's launcher, MPICH's or Slurm's says that it started. To ask
 * MPI takes a third of a second, and it does not know a launcher that is not its own. */
static size_t launched(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE",
                                        "SLURM_STEP_NUM_TASKS"};
    const char *wanted = getenv("RIEMOPT_MPI");
    if (wanted && strcmp(wanted, "off") == 0)
        return 1;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *count = getenv(names[i]);
        if (count)
            return strtoul(count, NULL, 10);
    }
    return 1;
}

ro_status ranks_refuse(void)
{
    return launched() <= 1 ? RO_OK
                           : FAIL(RO_UNSUPPORTED,
                                  "%zu processes were launched, but this program's cannot share "
                                  "the work. %s",
                                  launched(), plain_run);
}

ro_status ranks_begin(read_request *request)
{
    const size_t count = launched();
    if (count <= 1)
        return RO_OK;
    TRY(start_mpi());
    if (cluster->ranks != count)
        return FAIL(RO_UNSUPPORTED,
                    "%zu processes were launched, but MPI joined %zu, so they cannot share the "
                    "work: use the launcher of the MPI that this program was built with. %s",
                    count, cluster->ranks, plain_run);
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

/* Fowler, Noll and Vo's hash, FNV-1a. */
static void absorb(uint64_t *hash, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *hash = (*hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
}

/* A file that cannot be read is left to its reader, which says why. */
static void absorb_file(uint64_t *hash, const char *path, bool contents)
{
    struct stat s;
    if (stat(path, &s) != 0 || !S_ISREG(s.st_mode))
        return;
    if (!contents) {
        const uint64_t identity[] = {s.st_ino, (uint64_t)s.st_size, (uint64_t)s.st_mtime,
                                     (uint64_t)s.st_ctime};
        absorb(hash, identity, sizeof identity);
        return;
    }
    FILE *file = fopen(path, "rb");
    if (!file)
        return;
    char block[BUFSIZ];
    for (size_t count; (count = fread(block, 1, sizeof block, file)) > 0;)
        absorb(hash, block, count);
    fclose(file);
}

static ro_status any_differs(const text_list *files, bool contents, bool *differs)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < files->count; i++)
        absorb_file(&hash, files->items[i], contents);
    const double own = (double)(hash >> 11); /* exactly */
    double first = is_first_rank() ? own : 0;
    TRY(ranks_sum(1, &first));
    *differs = own != first;
    return ranks_any(differs);
}

/* One file on a shared disk is known by its inode and its times. Only copies are read through. */
static ro_status compare_files(const char *path, text_list *files)
{
    TRY(path_is_folder(path) ? list_files(path, files) : text_list_add(files, path));
    bool differs;
    TRY(any_differs(files, false, &differs));
    TRY(differs ? any_differs(files, true, &differs) : RO_OK);
    if (differs)
        return FAIL(RO_IO_ERROR,
                    "%s: the ranks do not all see the same input, so they cannot share it. %s",
                    path, plain_run);
    return RO_OK;
}

ro_status ranks_compare_input(const char *path)
{
    text_list files = {0};
    const ro_status status = cluster ? compare_files(path ? path : "", &files) : RO_OK;
    text_list_free(&files);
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
