/* The conformance suite on every manifold. It also tests the declared scratch. */
#include "support/catalogue.h"

static void conforms_with(const ro_manifold *m, const char *label, const char *options)
{
    cr_expect_eq(ro_check_manifold(m, options, NULL), RO_OK, "%s: %s", label, ro_last_error());
}

static void conforms(const ro_manifold *m, const char *label)
{
    conforms_with(m, label, NULL);
}

static void conforms_once(const ro_manifold *m, const char *label)
{
    conforms_with(m, label, "trials=1");
}

Test(conformance, ordinary)
{
    for_each_manifold(7, 3, conforms);
}

Test(conformance, thin)
{
    for_each_manifold(9, 1, conforms);
}

Test(conformance, wide)
{
    for_each_manifold(5, 4, conforms);
}

Test(conformance, square)
{
    for_each_manifold(3, 3, conforms);
}

Test(conformance, least)
{
    for_each_manifold(1, 1, conforms);
    for_each_manifold(2, 1, conforms);
}

/* Past the sizes at which BLAS and LAPACK take over from the kernels. */
Test(conformance, large)
{
    for_each_manifold(100, 44, conforms_once);
}
