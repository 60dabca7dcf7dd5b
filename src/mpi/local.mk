if HAVE_MPI
# automake installs libraries in the order of this list, and this one needs libriemopt.
lib_LTLIBRARIES += libriemopt-mpi.la
libriemopt_mpi_la_SOURCES = src/mpi/mpi.c
libriemopt_mpi_la_LIBTOOLFLAGS =
libriemopt_mpi_la_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
libriemopt_mpi_la_LIBADD = libriemopt.la $(MPI_LIBS)
libriemopt_mpi_la_LDFLAGS = -version-info 0:1:0 -no-undefined
pkgconfig_DATA += src/mpi/riemopt-mpi.pc
endif
