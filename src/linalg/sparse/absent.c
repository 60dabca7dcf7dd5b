/* Without CHOLMOD a factorization is priced out, so no caller asks for one. */
#include "linalg/sparse/suitesparse.h"

#include <math.h>

ro_status ro_suitesparse_order(const ro_graph *g, int *place, ro_fill *fill)
{
    for (size_t i = 0; i < g->nodes; i++)
        place[i] = (int)i;
    *fill = (ro_fill){INFINITY, INFINITY};
    return RO_OK;
}

static ro_status absent(void)
{
    return ro_fail(RO_UNSUPPORTED, "this riemopt was built without CHOLMOD");
}

ro_status ro_supernodal_create(ro_supernodal **c, const ro_block_matrix *A)
{
    (void)A;
    *c = NULL;
    return absent();
}

void ro_supernodal_destroy(ro_supernodal *c)
{
    (void)c;
}

ro_status ro_supernodal_factor(ro_supernodal *c)
{
    (void)c;
    return absent();
}

ro_status ro_supernodal_solve(ro_supernodal *c, bool transposed, const double *x, double *y)
{
    (void)c, (void)transposed, (void)x, (void)y;
    return absent();
}
