/* The refusals of formats whose library this build lacks. */
#include "config.h"

#include "io/formats/formats.h"

#define REFUSAL(reader, files, library)                                                            \
    ro_status reader(source *s, const read_request *request, array *a)                             \
    {                                                                                              \
        (void)s, (void)request, (void)a;                                                           \
        return FAIL(RO_UNSUPPORTED, "this build reads no " files ": it lacks " library);           \
    }

#if !HAVE_MATIO
REFUSAL(read_matlab, "MATLAB files", "matio")
#endif
#if !HAVE_ZIP
REFUSAL(read_npz, "zip archives, such as .npz files", "libzip")
#endif
#if !HAVE_CSV
REFUSAL(read_table, "text tables", "libcsv")
#endif
