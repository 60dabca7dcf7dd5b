#include "cli/interrupt.h"
#include "cli/memory.h"
#include "cli/progress.h"
#include "nn/optimizer.h"
#include "nn/random.h"
#include "siamese/embedding.h"

#include <stdlib.h>
#include <string.h>

enum { GROUP = 4 }; /* samples of one class that are drawn together */

typedef struct {
    const labelled *training;
    size_t *members, *starts; /* class k is members[starts[k]] to members[starts[k + 1] - 1] */
    size_t labels[MAX_BATCH];
    float *x, *out, *dout, norms[MAX_BATCH];
    gsl_rng *random;
    optimizer optimizer;
} run;

static ro_status list_members(run *r)
{
    const labelled *t = r->training;
    TRY(resize_block((void **)&r->members, t->count + t->classes + 2, sizeof(size_t)));
    r->starts = memset(r->members + t->count, 0, (t->classes + 2) * sizeof(size_t));
    for (size_t i = 0; i < t->count; i++)
        r->starts[t->labels[i] + 2]++;
    for (size_t k = 2; k < t->classes + 2; k++)
        r->starts[k] += r->starts[k - 1];
    for (size_t i = 0; i < t->count; i++)
        r->members[r->starts[t->labels[i] + 1]++] = i;
    return RO_OK;
}

static void draw_batch(run *r, size_t count)
{
    const labelled *t = r->training;
    for (size_t i = 0; i < count; i++) {
        const size_t k = r->labels[i] =
            i % GROUP ? r->labels[i - 1] : gsl_rng_uniform_int(r->random, t->classes);
        const size_t place = gsl_rng_uniform_int(r->random, r->starts[k + 1] - r->starts[k]);
        memcpy(r->x + i * t->length, t->vectors + r->members[r->starts[k] + place] * t->length,
               t->length * sizeof(float));
    }
}

/* The rate falls in a straight line to 0. */
static ro_status descend(run *r, embedding *e, schedule s, double *loss)
{
    TRY(list_members(r));
    TRY(allocate_floats(&r->x, s.batch, e->from + 2 * e->to));
    r->out = r->x + s.batch * e->from;
    r->dout = r->out + s.batch * e->to;
    TRY(optimizer_add(&r->optimizer, e->parameters, 1));
    const labelled batch = {s.batch, e->to, r->training->classes, r->out, r->labels};
    const size_t watched = (s.steps + 9) / 10;
    *loss = 0;
    for (size_t step = 0; step < s.steps; step++) {
        if (interrupted())
            return FAIL(RO_CANCELLED, "interrupted after %zu steps", step);
        draw_batch(r, s.batch);
        embed(e, s.batch, r->x, r->out, r->norms);
        const double value = triplet_loss(&batch, s.margin, r->dout);
        *loss += step + watched >= s.steps ? value / (double)watched : 0;
        embed_backward(e, s.batch, r->x, r->out, r->norms, r->dout);
        const double done = (double)step / (double)s.steps;
        TRY(optimizer_step(&r->optimizer, s.rate * (1 - done)));
        progress_update(done, "loss %.3f", value);
    }
    return RO_OK;
}

ro_status embedding_train(embedding *e, const labelled *training, schedule s, double *loss)
{
    gsl_rng *random = SEEDED_RANDOM(s.seed);
    run r = {.training = training, .random = random, .optimizer.settings = {"nag", 0.9, 0}};
    progress_begin("training");
    const ro_status status = descend(&r, e, s, loss);
    progress_erase();
    optimizer_free(&r.optimizer);
    free(r.members);
    free(r.x);
    return status;
}
