/* Choosing a design on classes that it was not fitted to. */
#include "siamese/metric.h"

#include <stdlib.h>

/* The first of each is the default. A wide, slow layer stays near its input, which suits features
 * that are good already. */
static const size_t widths[] = {64, 256};
static const double rates[] = {0.1, 0.01};

enum { MOST_IDENTITY = 4096 }; /* a longer input is too large to save as a matrix */

static design design_at(const design_space *space, layer_kind kind, size_t width, size_t rate)
{
    design d = space->given;
    d.kind = kind;
    if (d.dimensions == 0)
        d.dimensions = widths[width];
    if (d.schedule.rate == 0)
        d.schedule.rate = rates[rate];
    return d;
}

design usual_design(const design_space *space, layer_kind kind)
{
    return design_at(space, kind, 0, 0);
}

typedef struct {
    split split;
    metric *metric;
    measures input, best;
    design chosen;
    size_t tried;
} contest;

static ro_status try_design(contest *c, design d, measures *m)
{
    double loss;
    labelled embedded = {0};
    ro_status status = metric_fit(c->metric, &c->split, d, &loss);
    if (status == RO_OK)
        status = metric_apply(c->metric, &c->split, &embedded);
    if (status == RO_OK)
        status = measure(&embedded, false, m);
    free(embedded.vectors);
    return status;
}

static bool loses_to_input(const contest *c, const measures *m)
{
    return m->recalls[0] < c->input.recalls[0];
}

/* The highest mAP wins, among those whose Recall@1 is no less than the input's if there are any.
 * A tie goes to a design that learns nothing. */
static ro_status enter(contest *c, design d)
{
    measures m;
    TRY(try_design(c, d, &m));
    const bool loses = loses_to_input(c, &m);
    const bool higher =
        d.schedule.steps ? m.precision > c->best.precision : m.precision >= c->best.precision;
    if (c->tried++ == 0 || (loses != loses_to_input(c, &c->best) ? !loses : higher)) {
        c->best = m;
        c->chosen = d;
    }
    return RO_OK;
}

/* The last kind finds the width and the rate, and the others try those. */
static ro_status hold_contest(contest *c, const design_space *space)
{
    const design *given = &space->given;
    const size_t length = c->split.training.length;
    const size_t width_count = given->dimensions || length <= widths[0] ? 1 : 2,
                 rate_count = given->schedule.rate != 0 ? 1 : 2;
    TRY(try_design(c, (design){0}, &c->input));
    for (size_t width = 0; width < width_count; width++)
        for (size_t rate = 0; rate < rate_count; rate++)
            TRY(enter(c, design_at(space, space->kinds[space->kind_count - 1], width, rate)));
    design other = c->chosen;
    for (size_t i = 0; i + 1 < space->kind_count; i++) {
        other.kind = space->kinds[i];
        TRY(enter(c, other));
    }
    if (space->any_kind)
        TRY(enter(c, (design){LAYER_FREE, other.dimensions, {0}}));
    if (space->any_kind && !given->dimensions && length <= MOST_IDENTITY)
        TRY(enter(c, (design){0}));
    note("on %zu training classes kept apart, the best of %zu layers has a Recall@1 of %.4f, %s "
         "the input's %.4f",
         c->split.test.classes, c->tried, c->best.recalls[0],
         loses_to_input(c, &c->best) ? "which is worse than" : "beside", c->input.recalls[0]);
    return RO_OK;
}

ro_status choose_design(const labelled *all, size_t classes, const design_space *space, metric *m,
                        design *chosen)
{
    const size_t apart = classes < 6 ? 2 : classes / 3;
    contest c = {.metric = m, .chosen = usual_design(space, space->kinds[space->kind_count - 1])};
    ro_status status = classes < 4 ? RO_OK : split_create(&c.split, all, classes - apart, classes);
    if (status == RO_OK && has_pairs(&c.split.training) && has_pairs(&c.split.test))
        status = hold_contest(&c, space);
    else if (status == RO_OK)
        note("the training classes are too few to choose a layer by");
    *chosen = c.chosen;
    split_free(&c.split);
    return status;
}
