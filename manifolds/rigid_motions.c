/* SE(n) as the product of the rotations and R^n, which it owns. */
#include "manifolds/shape.h"

static void destroy(void *data)
{
    ro_manifold **factors = data;
    ro_manifold_destroy(factors[0]);
    ro_manifold_destroy(factors[1]);
}

static size_t layouts(const ro_manifold *m, ro_layout *out)
{
    const size_t n = ro_point_size(ro_factor_at(m, 1).manifold);
    out[0] = (ro_layout){.axes = 1, .shape = {n * n + n}};
    out[1] = (ro_layout){"R", 0, 2, .shape = {n, n}};
    out[2] = (ro_layout){"t", n * n, 1, .shape = {n}};
    return 3;
}

/* The product's table and tree, under the name of the rigid motions. */
static ro_status adopt(ro_manifold **m, ro_manifold *product, ro_manifold *factors[2])
{
    ro_manifold_ops ops = product->ops;
    ops.name = "rigid-motions";
    ops.destroy = destroy;
    ops.layouts = layouts;
    RO_TRY(ro_manifold_create(m, &ops, &product->sizes, factors, sizeof(ro_manifold *[2])));
    (*m)->tree = product->tree;
    product->tree = NULL;
    return RO_OK;
}

ro_status ro_rigid_motions_create(ro_manifold **m, size_t n, const char *options)
{
    RO_TRY(ro_rotations_create(m, n, options));
    ro_manifold *factors[2] = {*m}, *product = NULL;
    *m = NULL;
    ro_status status = ro_euclidean_create(&factors[1], n, NULL);
    if (status == RO_OK)
        status = ro_product_create(&product, 2, factors, NULL);
    if (status == RO_OK)
        status = adopt(m, product, factors);
    ro_manifold_destroy(product);
    if (status != RO_OK)
        destroy(factors);
    return status;
}
