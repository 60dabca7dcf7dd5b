/* The positive definite matrices, under the metric that the options name. */
#include "manifolds/spd/affine.h"

#include <riemopt/manifolds.h>

typedef struct {
    int metric;
} settings;

static const ro_option option_table[] = {{"metric", RO_OPTION_CHOICE, offsetof(settings, metric),
                                          "affine", .choices = "affine",
                                          .help = "the Riemannian metric"},
                                         {0}};

static ro_status create(ro_manifold **m, ro_cone cone, const char *options)
{
    RO_NEED(m);
    *m = NULL;
    RO_TRY(ro_check_shape(cone.n, cone.n));
    settings chosen;
    RO_TRY(ro_options_parse(option_table, options, &chosen));
    return ro_affine_create(m, cone);
}

ro_status ro_spd_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, (ro_cone){n, RO_REAL}, options);
}

ro_status ro_hpd_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, (ro_cone){n, RO_COMPLEX}, options);
}
