/* A cluster on MPI. It lives in libriemopt-mpi: `pkg-config riemopt-mpi` gives the flags. */
#ifndef RIEMOPT_MPI_H
#define RIEMOPT_MPI_H

#include <mpi.h>
#include <riemopt/cluster.h>

RO_BEGIN_API

/* Every rank of the communicator calls these, between MPI_Init and MPI_Finalize. The cluster talks
 * on a duplicate of it, and only from the thread that calls the library. RO_BAD_ARGUMENT for
 * MPI_COMM_NULL or before MPI_Init; RO_IO_ERROR if MPI cannot make the duplicate. */
ro_status ro_mpi_cluster_create(ro_cluster **c, MPI_Comm communicator);
void ro_mpi_cluster_destroy(ro_cluster *c);

RO_END_API

#endif
