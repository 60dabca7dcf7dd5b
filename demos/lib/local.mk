# What all the programs share.
noinst_LTLIBRARIES += libdemo.la
libdemo_la_CPPFLAGS = $(demo_cppflags) $(ZLIB_CFLAGS) $(MATIO_CFLAGS) $(ZIP_CFLAGS) \
    $(MAGICK_CFLAGS) $(TIFF_CFLAGS) $(MPI_CFLAGS)
libdemo_la_LIBADD = $(ICONV_LIBS) $(ZLIB_LIBS) $(MATIO_LIBS) $(ZIP_LIBS) $(MAGICK_LIBS) $(TIFF_LIBS) -lm
libdemo_la_SOURCES =

# What the two networks share.
features_cppflags = $(demo_cppflags) $(FEATURES_CFLAGS)
features_libs = libfeatures.la $(demo_libs)

if HAVE_NETWORKS
noinst_LTLIBRARIES += libfeatures.la
libfeatures_la_CPPFLAGS = $(features_cppflags)
libfeatures_la_LIBADD = -ldnnl $(FEATURES_LIBS) $(BLAS_LIBS) $(GSL_LIBS) $(MVEC_LIBS) -lm
libfeatures_la_SOURCES =
endif

include demos/lib/cli/local.mk
include demos/lib/compare/local.mk
include demos/lib/io/local.mk
include demos/lib/nn/local.mk
include demos/lib/retrieval/local.mk
