#include "nn/layers/chain.h"

#include "cli/flags.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const layer_type *const types[] = {&conv_layer,
                                          &pca_layer,
                                          &rbf_layer,
                                          &laplacian_layer,
                                          &polynomial_layer,
                                          &covariance_layer,
                                          &bilinear_layer,
                                          &average_layer,
                                          &whiten_layer,
                                          &transform_layer,
                                          &relu_layer,
                                          &rectify_layer,
                                          &logm_layer,
                                          &sqrt_layer,
                                          &triangle_layer,
                                          &flatten_layer,
                                          &power_layer,
                                          &l2_layer,
                                          NULL};

static const char *const form_names[] = {"feature maps", "a matrix", "a vector"};

void print_layer_help(void)
{
    for (form f = FORM_MAPS; f <= FORM_VECTOR; f++) {
        printf("\nLayers that take %s:\n", form_names[f]);
        for (const layer_type *const *type = types; *type; type++)
            if ((*type)->takes == f)
                print_help_row((*type)->usage, (*type)->help);
    }
}

static ro_status parse_value(layer *l, const char *text)
{
    const layer_type *type = l->type;
    if (type->kind == VALUE_NONE)
        return FAIL(RO_BAD_OPTION, "it takes no value");
    char *end;
    l->value = strtod(text, &end);
    const bool whole = type->kind == VALUE_WHOLE;
    if (end == text || *end || !(l->value >= type->least && l->value <= type->most) ||
        (whole && l->value != floor(l->value)))
        return FAIL(RO_BAD_OPTION, "the value must be a %snumber from %g to %g",
                    whole ? "whole " : "", type->least, type->most);
    return RO_OK;
}

static ro_status parse_layer(layer *l, const char *word)
{
    const size_t length = strcspn(word, ":");
    for (const layer_type *const *type = types; *type; type++)
        if (strlen((*type)->name) == length && strncmp((*type)->name, word, length) == 0) {
            *l = (layer){.type = *type, .value = (*type)->initial};
            return word[length] ? parse_value(l, word + length + 1) : RO_OK;
        }
    return FAIL(RO_BAD_OPTION, "there is no such layer");
}

static ro_status add_layer(chain *c, const char *word)
{
    if (c->count == MAX_LAYERS)
        return FAIL(RO_BAD_OPTION, "there may be at most %d layers", MAX_LAYERS);
    layer *l = &c->layers[c->count];
    TRY(parse_layer(l, word));
    if (l->type->takes != c->out.form)
        return FAIL(RO_BAD_OPTION, "it takes %s, but would get %s", form_names[l->type->takes],
                    form_names[c->out.form]);
    if (l->type->from_data && c->count > 0)
        return FAIL(RO_BAD_OPTION, "it must be the first layer");
    l->in = l->out = c->out;
    char prefix[32];
    snprintf(prefix, sizeof prefix, "layers.%zu", c->count);
    if (l->type->setup)
        TRY(l->type->setup(l, &c->parameters, prefix));
    c->out = l->out;
    if (extent_floats(l->out) > c->widest)
        c->widest = extent_floats(l->out);
    char *end = strchr(c->text, '\0');
    end += sprintf(end, c->count++ ? ",%s" : "%s", l->type->name);
    if (l->type->kind != VALUE_NONE)
        sprintf(end, ":%.15g", l->value);
    return RO_OK;
}

ro_status chain_create(chain *c, const char *description, extent in)
{
    if (in.rows > MAX_WIDTH)
        return FAIL(RO_BAD_ARGUMENT, "the input has %zu channels, and the limit is %d", in.rows,
                    MAX_WIDTH);
    c->in = c->out = in;
    c->widest = extent_floats(in);
    char text[CHAIN_TEXT_SIZE], *rest = NULL;
    if (snprintf(text, sizeof text, "%s", description) >= (int)sizeof text)
        return FAIL(RO_BAD_OPTION, "the list of layers is too long");
    for (char *word = strtok_r(text, ", ", &rest); word; word = strtok_r(NULL, ", ", &rest)) {
        const ro_status status = add_layer(c, word);
        if (status != RO_OK)
            return FAIL(status, "the layer '%s': %s", word, ro_last_error());
    }
    return c->count ? RO_OK : FAIL(RO_BAD_OPTION, "the list of layers is empty");
}

static void release_room(chain *c)
{
    for (size_t i = 0; i < c->count; i++) {
        free(c->outputs[i]);
        free(c->memos[i]);
        c->outputs[i] = c->memos[i] = NULL;
    }
    free(c->scratch);
    c->scratch = NULL;
}

void chain_free(chain *c)
{
    release_room(c);
    parameters_free(c->parameters);
    *c = (chain){0};
}

ro_status chain_initialize(const chain *c, gsl_rng *random)
{
    for (const layer *l = c->layers; l < c->layers + c->count; l++)
        if (l->type->initialize)
            TRY(l->type->initialize(l, random));
    return RO_OK;
}

/* A shard's scratch is one buffer for the layer at work, and two that take turns as gradients. */
enum { BUFFERS = 3 };

ro_status chain_reserve(chain *c, size_t slots, size_t shards, bool training)
{
    release_room(c);
    c->slots = slots;
    c->shards = shards;
    for (size_t i = 0; i < c->count; i++) {
        TRY(allocate_floats(&c->outputs[i], slots, extent_floats(c->layers[i].out)));
        TRY(allocate_floats(&c->memos[i], slots, c->layers[i].memo_floats));
    }
    for (parameter *p = c->parameters; training && p; p = p->next)
        TRY(parameter_start_gradient(p, shards));
    return allocate_floats(&c->scratch, BUFFERS * shards, c->widest);
}

float *chain_outputs(const chain *c)
{
    return c->outputs[c->count - 1];
}

static float *shard_of(const parameter *p, size_t shard)
{
    return p && p->gradient ? p->gradient + shard * p->count : NULL;
}

static pass pass_through(const chain *c, size_t i, visit v)
{
    const layer *l = &c->layers[i];
    return (pass){.locations = v.locations,
                  .in = i ? c->outputs[i - 1] + v.slot * extent_floats(l->in) : v.in,
                  .out = c->outputs[i] + v.slot * extent_floats(l->out),
                  .memo = c->memos[i] + v.slot * l->memo_floats,
                  .scratch = c->scratch + BUFFERS * v.shard * c->widest,
                  .dweight = shard_of(l->weight, v.shard),
                  .dbias = shard_of(l->bias, v.shard)};
}

size_t chain_frozen(const chain *c)
{
    size_t count = 0;
    while (count < c->count && !shard_of(c->layers[count].weight, 0))
        count++;
    return count;
}

ro_status chain_forward(const chain *c, visit v)
{
    for (size_t i = v.done; i < c->count; i++) {
        const pass p = pass_through(c, i, v);
        TRY(c->layers[i].type->forward(&c->layers[i], &p));
    }
    return RO_OK;
}

ro_status chain_backward(const chain *c, visit v, float *dout, float *din)
{
    const size_t first = din ? 0 : chain_frozen(c);
    for (size_t i = c->count; i-- > first;) {
        pass p = pass_through(c, i, v);
        p.dout = dout;
        p.din = dout = i == first ? din : p.scratch + (1 + i % 2) * c->widest;
        TRY(c->layers[i].type->backward(&c->layers[i], &p));
    }
    return RO_OK;
}
