/* The positive definite matrices, under the metric that the options name. */
#include "manifolds/spd/affine.h"
#include "manifolds/spd/metrics.h"

#include <riemopt/manifolds.h>

typedef struct {
    int metric;
} settings;

static const ro_option option_table[] = {
    {"metric", RO_OPTION_CHOICE, offsetof(settings, metric), "affine",
     .choices = "affine|log-euclidean|log-cholesky|bures-wasserstein",
     .help = "the Riemannian metric"},
    {0}};

const ro_option *ro_spd_options(void)
{
    return option_table;
}

/* In the order of the choices, and of ro_cone_metric. */
static ro_status (*const metrics[])(ro_manifold **m, ro_cone cone) = {
    ro_affine_create, ro_log_euclidean_create, ro_log_cholesky_create, ro_bures_create};

static ro_status create(ro_manifold **m, ro_cone cone, const char *options)
{
    RO_NEED(m);
    *m = NULL;
    RO_TRY(ro_check_shape(cone.n, cone.n));
    settings chosen;
    RO_TRY(ro_options_parse(option_table, options, &chosen));
    cone.metric = (ro_cone_metric)chosen.metric;
    RO_TRY(metrics[cone.metric](m, cone));
    (*m)->ops.layouts = ro_cone_layouts;
    (*m)->ops.project_point = ro_cone_project_point;
    (*m)->stand_ins = &ro_cone_stand_ins;
    (*m)->ops.family = &ro_cone_family;
    return RO_OK;
}

ro_status ro_spd_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, (ro_cone){.n = n, RO_REAL}, options);
}

ro_status ro_hpd_create(ro_manifold **m, size_t n, const char *options)
{
    return create(m, (ro_cone){.n = n, RO_COMPLEX}, options);
}
