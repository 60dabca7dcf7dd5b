include tests/statistics/mean/local.mk
include tests/statistics/pca/local.mk
include tests/statistics/covariance/local.mk
