#include "formula/formula.h"

#include "geometry/manifold.h"

#include <riemopt/combinators.h>
#include <stdlib.h>
#include <string.h>

ro_status ro_formula_create(ro_formula **f, const char *text)
{
    RO_NEED(f);
    *f = NULL;
    RO_NEED(text);
    ro_formula *made = calloc(1, sizeof *made);
    if (!made)
        return ro_no_memory();
    const ro_status status = ro_parse(&made->parsed, text, false);
    if (status == RO_OK)
        *f = made;
    else
        ro_formula_destroy(made);
    return status;
}

void ro_formula_destroy(ro_formula *f)
{
    if (!f)
        return;
    for (ro_binding *b = f->bindings, *next; b; b = next) {
        next = b->next;

        free(b);
    }
    for (ro_constraint_text *c = f->constraints, *next; c; c = next) {
        next = c->next;
        ro_parsed_free(&c->parsed);
        free(c);
    }
    ro_parsed_free(&f->parsed);
    free(f);
}

/* `shape` has `axes` lengths. The first may be 0, as a rank may hold no terms. */
static ro_status set(ro_formula *f, const char *name, ro_binding binding, size_t axes,
                     const size_t *shape)
{
    RO_NEED(f);
    RO_NEED(name);
    if (!ro_is_name(name))
        return ro_fail(RO_BAD_ARGUMENT, "\"%s\" is not a name: a letter or _, then those or digits",
                       name);
    if (axes > RO_ARRAY_AXES)
        return ro_fail(RO_BAD_ARGUMENT, "%s has %zu axes, and the most is %d", name, axes,
                       RO_ARRAY_AXES);
    double entries = 1;
    for (size_t k = 0; k < axes; k++) {
        entries = (binding.kind == RO_BOUND_SPARSE ? 1 : entries) * (double)ro_max(shape[k], 1);
        if ((k > 0 && shape[k] == 0) || entries > RO_MOST_ENTRIES)
            return ro_fail(RO_BAD_ARGUMENT, "%s has no entries, or over %zu", name,
                           RO_MOST_ENTRIES);
        binding.shape.lengths[binding.shape.axes++] = (ptrdiff_t)shape[k];
    }
    ro_binding **place = &f->bindings;
    while (*place && strcmp((*place)->name, name) != 0)
        place = &(*place)->next;
    binding.next = *place ? (*place)->next : NULL;
    if (!*place && !(*place = malloc(sizeof binding + strlen(name) + 1)))
        return ro_no_memory();
    binding.name = memcpy(*place + 1, name, strlen(name) + 1);
    **place = binding;
    return RO_OK;
}

ro_status ro_formula_set_unknown(ro_formula *f, const char *name, const ro_manifold *m)
{
    RO_NEED(m);
    return set(f, name, (ro_binding){.kind = RO_BOUND_UNKNOWN, .manifold = m}, 0, NULL);
}

static ro_status set_dense(ro_formula *f, const char *name, ro_binding binding, size_t axes,
                           const size_t *shape)
{
    const double *values = binding.values;
    if (axes > 0)
        RO_NEED(shape);
    if (axes == 0 || shape[0] > 0)
        RO_NEED(values);
    return set(f, name, binding, axes, shape);
}

ro_status ro_formula_set_array(ro_formula *f, const char *name, size_t axes, const size_t *shape,
                               const double *values)
{
    return set_dense(f, name, (ro_binding){.kind = RO_BOUND_REAL, .values = values}, axes, shape);
}

ro_status ro_formula_set_complex_array(ro_formula *f, const char *name, size_t axes,
                                       const size_t *shape, const double *values)
{
    return set_dense(f, name, (ro_binding){.kind = RO_BOUND_COMPLEX, .values = values}, axes,
                     shape);
}

ro_status ro_formula_set_indices(ro_formula *f, const char *name, size_t count,
                                 const size_t *indices)
{
    if (count > 0)
        RO_NEED(indices);
    return set(f, name, (ro_binding){.kind = RO_BOUND_INDICES, .columns = indices}, 1, &count);
}

ro_status ro_formula_set_sparse(ro_formula *f, const char *name, size_t rows, size_t cols,
                                const size_t *row_starts, const size_t *columns,
                                const double *values)
{
    RO_NEED(row_starts);
    RO_NEED(columns);
    RO_NEED(values);
    const ro_binding binding = {
        .kind = RO_BOUND_SPARSE, .values = values, .starts = row_starts, .columns = columns};
    return set(f, name, binding, 2, (size_t[]){rows, cols});
}

ro_status ro_formula_add_constraint(ro_formula *f, const char *text)
{
    RO_NEED(f);
    RO_NEED(text);
    ro_constraint_text *added = calloc(1, sizeof *added), **place = &f->constraints;
    if (!added)
        return ro_no_memory();
    const ro_status status = ro_parse(&added->parsed, text, true);
    if (status != RO_OK) {
        ro_parsed_free(&added->parsed);
        free(added);
        return status;
    }
    while (*place)
        place = &(*place)->next;
    *place = added;
    return RO_OK;
}

ro_status ro_formula_manifold(const ro_formula *f, const ro_manifold **m, ro_manifold **product)
{
    size_t count = 0;
    for (const ro_binding *b = f->bindings; b; b = b->next) {
        *m = b->manifold ? b->manifold : *m;
        count += b->manifold != NULL;
    }
    if (count < 2)
        return count ? RO_OK : ro_fail(RO_BAD_ARGUMENT, "the formula has no unknown");
    ro_manifold **factors = malloc(count * sizeof(ro_manifold *)), **next = factors;
    if (!factors)
        return ro_no_memory();
    for (const ro_binding *b = f->bindings; b; b = b->next)
        if (b->manifold)
            *next++ = (ro_manifold *)b->manifold;
    const ro_status status = ro_product_create(product, count, factors, NULL);
    free(factors);
    *m = *product;
    return status;
}
