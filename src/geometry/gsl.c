#include "geometry/manifold.h"

#include <riemopt/gsl.h>

static double *as_point(const ro_manifold *m, double *data, size_t count, bool gapless)
{
    if (!m || !data)
        ro_fail(RO_BAD_ARGUMENT, "the manifold or the GSL array is NULL");
    else if (count != ro_point_size(m))
        ro_fail(RO_BAD_ARGUMENT, "the GSL array has %zu entries, and a point has %zu", count,
                ro_point_size(m));
    else if (!gapless)
        ro_fail(RO_BAD_ARGUMENT, "the GSL array is a view with gaps: copy it");
    else
        return data;
    return NULL;
}

const double *ro_gsl_const_matrix(const ro_manifold *m, const gsl_matrix *matrix)
{
    const gsl_matrix a = matrix ? *matrix : (gsl_matrix){0};
    return as_point(m, a.data, a.size1 * a.size2, a.tda == a.size2 || a.size1 == 1);
}

const double *ro_gsl_const_vector(const ro_manifold *m, const gsl_vector *vector)
{
    const gsl_vector v = vector ? *vector : (gsl_vector){0};
    return as_point(m, v.data, v.size, v.stride == 1 || v.size == 1);
}

double *ro_gsl_matrix(const ro_manifold *m, gsl_matrix *matrix)
{
    return (double *)ro_gsl_const_matrix(m, matrix);
}

double *ro_gsl_vector(const ro_manifold *m, gsl_vector *vector)
{
    return (double *)ro_gsl_const_vector(m, vector);
}

gsl_matrix ro_gsl_view(const double *array, size_t rows, size_t cols)
{
    return (gsl_matrix){.size1 = rows, .size2 = cols, .tda = cols, .data = (double *)array};
}
