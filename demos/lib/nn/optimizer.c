#include "nn/optimizer.h"

#include "cli/memory.h"
#include "cli/parallel.h"
#include "nn/products.h"

#include <stdio.h>
#include <stdlib.h>

/* A Euclidean space is a product, so a long parameter is cut into blocks that fit the cache, and
 * threads share them. Checkpoints hold one state a block, which makes this size part of them. */
enum { BLOCK_SIZE = 1 << 14 };

typedef struct block {
    parameter *of;
    size_t first, count;
    double share; /* of the rate */
    ro_manifold *manifold;
    ro_stepper *stepper;
    double *point; /* of a curved manifold, which float32 would leave; then room for a gradient */
} block;

static ro_status create_stepper(ro_stepper **s, const ro_manifold *m, optimizer_settings settings)
{
    TRY(ro_stepper_create(s, m, settings.solver, "step=1", 0));
    return settings.solver[0] == 'n' ? ro_stepper_set_real(*s, "momentum", settings.momentum)
                                     : RO_OK;
}

/* The values are orthonormal to float32's precision. One Newton step to the polar factor,
 * X - X (X^T X - I) / 2, squares their error. */
static ro_status start_point(block *b)
{
    const size_t n = b->of->shape.sizes[0], p = b->of->shape.sizes[1];
    const float *x = b->of->values;
    TRY(resize_numbers(&b->point, 2 * b->count));
    double *error = b->point + b->count;
    for (size_t i = 0; i < p * p; i++)
        error[i] = i % (p + 1) ? 0 : -1;
    for (size_t k = 0; k < n; k++)
        for (size_t i = 0; i < p; i++)
#pragma omp simd
            for (size_t j = 0; j < p; j++)
                error[i * p + j] += (double)x[k * p + i] * x[k * p + j];
    for (size_t k = 0; k < n; k++)
        for (size_t i = 0; i < p; i++) {
            double product = 0;
#pragma omp simd reduction(+ : product)
            for (size_t j = 0; j < p; j++)
                product += x[k * p + j] * error[i * p + j];
            b->point[k * p + i] = x[k * p + i] - product / 2;
        }
    return RO_OK;
}

static ro_status add_block(optimizer *o, parameter *p, size_t first, size_t count, double share)
{
    TRY(resize_block((void **)&o->blocks, o->count + 1, sizeof(block)));
    block *b = &o->blocks[o->count++];
    *b = (block){.of = p, .first = first, .count = count, .share = share};
    if (p->role == PARAMETER_ORTHONORMAL) {
        TRY(ro_stiefel_create(&b->manifold, p->shape.sizes[0], p->shape.sizes[1], NULL));
        TRY(start_point(b));
    } else if (p->role == PARAMETER_FACTOR) {
        TRY(ro_psd_create(&b->manifold, p->shape.sizes[0], p->shape.sizes[1], NULL));
        TRY(resize_numbers(&b->point, 2 * count));
        for (size_t i = 0; i < count; i++)
            b->point[i] = p->values[i];
    } else {
        TRY(ro_euclidean_create(&b->manifold, count, NULL));
    }
    return create_stepper(&b->stepper, b->manifold, o->settings);
}

ro_status optimizer_add(optimizer *o, parameter *first, double share)
{
    /* The curved blocks take longest, so they start first. */
    for (parameter *p = first; p; p = p->next)
        if (p->gradient && p->role != PARAMETER_FREE)
            TRY(add_block(o, p, 0, p->count, share));
    for (parameter *p = first; p; p = p->next)
        for (size_t i = 0; p->gradient && p->role == PARAMETER_FREE && i < p->count;
             i += BLOCK_SIZE)
            TRY(add_block(o, p, i, size_min(p->count - i, BLOCK_SIZE), share));
    return RO_OK;
}

void optimizer_free(optimizer *o)
{
    for (size_t i = 0; i < o->count; i++) {
        ro_stepper_destroy(o->blocks[i].stepper);
        ro_manifold_destroy(o->blocks[i].manifold);
        free(o->blocks[i].point);
    }
    free(o->blocks);
    *o = (optimizer){.settings = o->settings};
}

/* gradient = decay x + the sum of the shards, which are zeroed. */
VECTORIZED static void take_gradient(const block *b, double decay, double *gradient)
{
    const float *values = b->of->values + b->first;
#pragma omp simd
    for (size_t i = 0; i < b->count; i++)
        gradient[i] = decay * values[i];
    for (size_t s = 0; s < b->of->shards; s++) {
        float *shard = b->of->gradient + s * b->of->count + b->first;
#pragma omp simd
        for (size_t i = 0; i < b->count; i++) {
            gradient[i] += shard[i];
            shard[i] = 0;
        }
    }
}

typedef struct {
    const optimizer *o;
    double rate;
} update;

VECTORIZED static ro_status step_block(size_t index, void *context)
{
    const update *u = context;
    const block *b = &u->o->blocks[index];
    float *values = b->of->values + b->first;
    double room[2 * BLOCK_SIZE];
    double *x = b->point ? b->point : room, *gradient = x + b->count;
    const bool decays = !b->point && b->of->shape.rank > 1;
    take_gradient(b, decays ? u->o->settings.decay : 0, gradient);
    if (!b->point)
#pragma omp simd
        for (size_t i = 0; i < b->count; i++)
            x[i] = values[i];
    TRY(ro_stepper_set_real(b->stepper, "step", u->rate * b->share));
    TRY(blame(b->of->name, ro_stepper_step(b->stepper, x, gradient)));
#pragma omp simd
    for (size_t i = 0; i < b->count; i++)
        values[i] = (float)x[i];
    return RO_OK;
}

ro_status optimizer_step(optimizer *o, double rate)
{
    return parallel_for(o->count, step_block, &(update){o, rate});
}

static const char *state_name(const char *kind, size_t index, char name[TENSOR_NAME_SIZE])
{
    snprintf(name, TENSOR_NAME_SIZE, "optimizer.%zu.%s", index, kind);
    return name;
}

ro_status optimizer_save(const optimizer *o, tensors *file)
{
    char name[TENSOR_NAME_SIZE];
    for (size_t i = 0; i < o->count; i++) {
        const block *b = &o->blocks[i];
        void *state;
        TRY(tensors_reserve(file, state_name("stepper", i, name), TENSOR_F64,
                            DIMENSIONS(ro_stepper_state_size(b->stepper)), &state));
        ro_stepper_save(b->stepper, state);
        if (b->point)
            TRY(tensors_view(file, state_name("point", i, name), TENSOR_F64, b->of->shape,
                             b->point));
    }
    return RO_OK;
}

static ro_status load_block(const block *b, size_t index, const tensors *file, double **state)
{
    char name[TENSOR_NAME_SIZE];
    dimensions shape;
    TRY(tensors_shape(file, state_name("stepper", index, name), 1, &shape));
    TRY(resize_numbers(state, shape.sizes[0]));
    TRY(tensors_get(file, name, TENSOR_F64, shape, *state));
    TRY(ro_stepper_load(b->stepper, shape.sizes[0], *state));
    if (!b->point)
        return RO_OK;
    return tensors_get(file, state_name("point", index, name), TENSOR_F64, b->of->shape, b->point);
}

ro_status optimizer_load(optimizer *o, const tensors *file)
{
    double *state = NULL;
    ro_status status = RO_OK;
    for (size_t i = 0; status == RO_OK && i < o->count; i++)
        status = load_block(&o->blocks[i], i, file, &state);
    free(state);
    return status;
}
