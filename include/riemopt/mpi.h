/* A cluster on MPI. It lives in libriemopt-mpi: `pkg-config riemopt-mpi` gives the flags. */
#ifndef RIEMOPT_MPI_H
#define RIEMOPT_MPI_H

#include <mpi.h>
#include <riemopt/cluster.h>

RO_BEGIN_API

/* Every rank of the communicator calls these, between MPI_Init and MPI_Finalize. The cluster talks
 * on a duplicate of it, and only from the thread that calls the library. */
ro_status ro_mpi_cluster_create(ro_cluster **c, MPI_Comm communicator);
void ro_mpi_cluster_destroy(ro_cluster *c);

RO_END_API

#endif
