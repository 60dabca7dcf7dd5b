#include "geometry/stand_in.h"

#include <stdlib.h>

ro_status ro_stand_in_add(ro_stand_in *s, const ro_manifold *m, ro_role role)
{
    return m->stand_ins && m->stand_ins->add[role] ? m->stand_ins->add[role](s, m, role) : RO_OK;
}

ro_status ro_stand_in_create(ro_stand_in *s, const ro_manifold *m, ro_role role)
{
    *s = (ro_stand_in){0};
    RO_TRY(ro_stand_in_add(s, m, role));
    if (s->count && role == RO_TOTAL_SPACE)
        ro_stand_in_last(s)->original = m->original ? m->original : m;
    return RO_OK;
}

void ro_stand_in_free(ro_stand_in *s)
{
    while (s->count)
        ro_manifold_destroy(s->parts[--s->count]);
    free((void *)s->parts);
    s->parts = NULL;
}

ro_manifold **ro_stand_in_next(ro_stand_in *s)
{
    ro_manifold **parts = (ro_manifold **)calloc(s->count + 1, sizeof(ro_manifold *));
    if (!parts)
        return NULL;
    for (size_t i = 0; i < s->count; i++)
        parts[i] = s->parts[i];
    free((void *)s->parts);
    s->parts = parts;
    return parts + s->count++;
}

ro_depth ro_point_depth(const ro_point *x, ro_workspace *w)
{
    RO_ARENA_FRAME(&w->arena);
    const ro_stand_ins *own = x->manifold->stand_ins;
    return own && own->depth ? own->depth(x, w) : (ro_depth){1, 1, 1};
}

/* A stand-in accepts only the points that its original does. */
const ro_point *ro_point_original(const ro_point *x, ro_workspace *w)
{
    const ro_manifold *m = x->manifold->original;
    if (!m)
        return x;
    ro_point *same = (ro_point *)ro_scratch(w, sizeof *same / sizeof(double) + 1);
    *same = (ro_point){m, x->values, ro_scratch(w, m->sizes.factors_size)};
    if (m->ops.factor)
        ro_point_refresh(same, w);
    return same;
}
