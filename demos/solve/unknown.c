#include "solve/unknown.h"

#include "cli/flags.h"
#include "cli/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Exactly one of the constructors is set. */
typedef struct {
    const char *name, *sizes;
    ro_status (*of_none)(ro_manifold **, const char *);
    ro_status (*of_one)(ro_manifold **, size_t, const char *);
    ro_status (*of_two)(ro_manifold **, size_t, size_t, const char *);
    ro_status (*of_three)(ro_manifold **, size_t, size_t, size_t, const char *);
    ro_status (*with_matrix)(ro_manifold **, size_t, size_t, const double *, const char *);
    bool any_shape; /* further sizes make a matrix or a stack of it */
} kind;

static const kind kinds[] = {
    {"euclidean", "N,...", .of_one = ro_euclidean_create, .any_shape = true},
    {"complex-euclidean", "N,...", .of_one = ro_complex_euclidean_create, .any_shape = true},
    {"positive", "N,...", .of_one = ro_positive_create, .any_shape = true},
    {"symmetric", "N", .of_one = ro_symmetric_create},
    {"skew", "N", .of_one = ro_skew_create},
    {"sphere", "N", .of_one = ro_sphere_create},
    {"complex-sphere", "N", .of_one = ro_complex_sphere_create},
    {"oblique", "ROWS,COLS", .of_two = ro_oblique_create},
    {"circle", "N", .of_one = ro_circle_create},
    {"stiefel", "N,P", .of_two = ro_stiefel_create},
    {"complex-stiefel", "N,P", .of_two = ro_complex_stiefel_create},
    {"grassmann", "N,P", .of_two = ro_grassmann_create},
    {"complex-grassmann", "N,P", .of_two = ro_complex_grassmann_create},
    {"generalized-stiefel", "N,P,B", .with_matrix = ro_generalized_stiefel_create},
    {"generalized-grassmann", "N,P,B", .with_matrix = ro_generalized_grassmann_create},
    {"rotations", "N", .of_one = ro_rotations_create},
    {"unitary", "N", .of_one = ro_unitary_create},
    {"quaternions", "", .of_none = ro_quaternions_create},
    {"rigid-motions", "N", .of_one = ro_rigid_motions_create},
    {"spd", "N", .of_one = ro_spd_create},
    {"hpd", "N", .of_one = ro_hpd_create},
    {"fixed-rank", "ROWS,COLS,RANK", .of_three = ro_fixed_rank_create},
    {"psd", "N,P", .of_two = ro_psd_create},
    {"elliptope", "N,P", .of_two = ro_elliptope_create},
    {"spectrahedron", "N,P", .of_two = ro_spectrahedron_create},
    {"hyperboloid", "N", .of_one = ro_hyperboloid_create},
    {"poincare", "N", .of_one = ro_poincare_create},
    {"simplex", "N", .of_one = ro_simplex_create},
    {"doubly-stochastic", "N", .of_one = ro_doubly_stochastic_create},
    {0}};

void print_manifold_help(void)
{
    char text[2048] = "";
    for (const kind *k = kinds; k->name; k++)
        snprintf(strchr(text, 0), sizeof text - strlen(text), "%s%s%s ", k->name,
                 *k->sizes ? ":" : "", k->sizes);
    puts("\nManifolds:");
    print_help_row("KIND:SIZES", text);
    print_help_row("spd:5,metric=log-euclidean", "options follow the sizes; B is a name of --data");
    print_help_row("rotations:3^100", "a power, which adds a first axis");
}

/* ---- From words */

typedef struct {
    const kind *kind;
    size_t sizes[1 + MOST_POWERS], count;
    const char *matrix;
    char options[RO_TEXT_SIZE];
} description;

static ro_status parse_size(const char *text, size_t *size)
{
    char *end;
    *size = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && *size > 0
               ? RO_OK
               : FAIL(RO_BAD_OPTION, "'%s' is not a size", text);
}

static ro_status describe(description *d, char *words)
{
    char *name = text_cut(&words, ":");
    for (char *c = strchr(name, '_'); c; c = strchr(c, '_'))
        *c = '-';
    for (d->kind = kinds; d->kind->name && !text_is_among(name, d->kind->name);)
        d->kind++;
    const kind *k = d->kind;
    if (!k->name)
        return FAIL(RO_BAD_OPTION, "no manifold is named '%s'; --help lists them", name);
    const size_t wanted = k->of_none ? 0 : k->of_one ? 1 : k->of_three ? 3 : 2;
    bool fits = true;
    while (words && *words && fits) {
        const char *word = text_cut(&words, ",");
        if (strchr(word, '='))
            snprintf(strchr(d->options, 0), sizeof d->options - strlen(d->options), " %s", word);
        else if (k->with_matrix && d->count == wanted && !d->matrix)
            d->matrix = word;
        else if ((fits = d->count < (k->any_shape ? 1 + MOST_POWERS : wanted)))
            TRY(parse_size(word, &d->sizes[d->count++]));
    }
    return fits && d->count >= wanted && (d->matrix || !k->with_matrix)
               ? RO_OK
               : FAIL(RO_BAD_OPTION, "the form is %s:%s", k->name, k->sizes);
}

static ro_status create_factor(ro_manifold **m, const description *d, const data_set *data)
{
    const kind *k = d->kind;
    const size_t *n = d->sizes;
    if (!k->with_matrix)
        return k->of_none  ? k->of_none(m, d->options)
               : k->of_one ? k->of_one(m, n[d->count - 1], d->options)
               : k->of_two ? k->of_two(m, n[0], n[1], d->options)
                           : k->of_three(m, n[0], n[1], n[2], d->options);
    const array *b = data_find(data, d->matrix);
    if (!b || b->rank != 2 || b->shape[0] != *n || b->shape[1] != *n || b->is_complex || b->columns)
        return FAIL(RO_BAD_OPTION, "--data must give %s, dense, real and %zu x %zu", d->matrix, *n,
                    *n);
    return k->with_matrix(m, n[0], n[1], b->values, d->options);
}

static ro_status raise_to(unknown *u, size_t count)
{
    if (u->count > MOST_POWERS)
        return FAIL(RO_BAD_OPTION, "there are over %d powers", MOST_POWERS);
    u->count++;
    return ro_power_create(&u->manifolds[u->count - 1], u->manifolds[u->count - 2], count, NULL);
}

ro_status unknown_create(unknown *u, const char *words, const data_set *data)
{
    char copy[RO_TEXT_SIZE], *powers = copy;
    description d = {0};
    snprintf(copy, sizeof copy, "%s", words);
    TRY(describe(&d, text_cut(&powers, "^")));
    TRY(create_factor(&u->manifolds[u->count++], &d, data));
    for (size_t k = d.count - 1; d.kind->any_shape && k > 0; k--)
        TRY(raise_to(u, d.sizes[k - 1]));
    for (size_t count; powers;) {
        TRY(parse_size(text_cut(&powers, "^"), &count));
        TRY(raise_to(u, count));
    }
    return RO_OK;
}

void unknown_free(unknown *u)
{
    while (u->count)
        ro_manifold_destroy(u->manifolds[--u->count]);
}

/* ---- As arrays */

ro_status unknown_layout(const unknown *u, const char *part, ro_layout *layout)
{
    ro_layout all[RO_MOST_LAYOUTS];
    const size_t count = ro_manifold_layouts(unknown_manifold(u), all);
    for (size_t i = 0; i < count; i++)
        if (part ? i > 0 && strcmp(part, all[i].name) == 0 : i == 0) {
            *layout = all[i];
            return RO_OK;
        }
    return FAIL(RO_BAD_OPTION, "%s has no part %s", u->name, part);
}

static array array_like(const ro_layout *layout)
{
    array a = {.rank = layout->axes, .is_complex = layout->is_complex};
    memcpy(a.shape, layout->shape, sizeof a.shape);
    return a;
}

/* Where double k of the array lies in the problem's point. */
static size_t position(const unknown *u, const ro_layout *layout, size_t k)
{
    const size_t field = layout->is_complex ? 2 : 1;
    size_t at = u->offset + layout->offset + k % field;
    k /= field;
    for (size_t axis = layout->axes; axis-- > 0; k /= layout->shape[axis])
        at += k % layout->shape[axis] * layout->strides[axis];
    return at;
}

ro_status unknown_extract(const unknown *u, const ro_layout *layout, const double *x, array *a)
{
    *a = array_like(layout);
    TRY(array_allocate(a));
    for (size_t k = 0; k < array_size(a); k++)
        a->values[k] = x[position(u, layout, k)];
    return RO_OK;
}

/* A table may hold a stack as it was written, with a sample a row. */
static ro_status place(const unknown *u, const ro_layout *layout, const array *a, double *x)
{
    array wanted = array_like(layout);
    const size_t spread = layout->is_complex && !a->is_complex ? 2 : 1;
    char got[SHAPE_TEXT_SIZE], want[SHAPE_TEXT_SIZE];
    wanted.total = wanted.shape[0];
    if (array_size(a) * spread != array_size(&wanted) || (a->is_complex && !layout->is_complex) ||
        (a->rank > 1 && wanted.rank > 1 && a->shape[0] != wanted.shape[0]))
        return FAIL(RO_BAD_ARGUMENT, "it has the shape %s, and %s has %s", array_shape_text(a, got),
                    u->name, array_shape_text(&wanted, want));
    for (size_t k = 0; k < array_size(&wanted); k++)
        x[position(u, layout, k)] = k % spread ? 0 : a->values[k / spread];
    return RO_OK;
}

ro_status unknown_read(const unknown *u, const ro_layout *layout, const char *source,
                       const read_request *request, double *x)
{
    array a;
    TRY(data_read(source, *request, &a));
    const ro_status status = blame(source, place(u, layout, &a, x));
    array_free(&a);
    return status;
}

/* The full test of membership. */
static ro_status check_point(const ro_manifold *m, const double *x)
{
    ro_point *point = NULL;
    ro_workspace *w = NULL;
    ro_status status = ro_point_create(&point, m);
    status = status ? status : ro_workspace_create(&w, m, 0);
    status = status ? status : ro_point_set(point, x, w);
    ro_workspace_destroy(w);
    ro_point_destroy(point);
    return status;
}

ro_status unknown_settle(const unknown *u, double *x)
{
    const double most_moved = 1e-2; /* of its length: what two printed decimals explain */
    const ro_manifold *m = unknown_manifold(u);
    const size_t size = ro_point_size(m);
    x += u->offset;
    if (check_point(m, x) == RO_OK)
        return RO_OK;
    double *near = NULL, moved = 0, length = 0;
    TRY(resize_numbers(&near, size));
    const bool projected = ro_project_point(m, x, near) == RO_OK;
    for (size_t k = 0; projected && k < size; k++) {
        moved = hypot(moved, near[k] - x[k]);
        length = hypot(length, x[k]);
    }
    if (projected && moved <= most_moved * length)
        memcpy(x, near, size * sizeof *x);
    free(near);
    return blame(u->name, check_point(m, x));
}
