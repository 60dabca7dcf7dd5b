#!/bin/sh
. "${SOURCE_DIR:?}/tests/mpi/launch.sh"
launch 3 ./mpi-shards
