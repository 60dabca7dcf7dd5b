include src/statistics/mean/local.mk
include src/statistics/pca/local.mk
include src/statistics/covariance/local.mk
