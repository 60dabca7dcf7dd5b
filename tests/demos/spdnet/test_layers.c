/* Every layer against its definition, and every gradient against finite differences. */
#include "cli/parallel.h"
#include "demos/lib/nn/support.h"
#include "nn/data/whitening.h"
#include "nn/optimizer.h"
#include "nn/random.h"
#include "spdnet/head.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <string.h>

enum { C = 6, N = 9, BATCH = 5, CLASSES = 3, MOST = 70 * 70 };

static gsl_rng *random_numbers;
static chain net;
static float in[MOST], din[MOST];

static void set_up(void)
{
    threads_start(2);
    static twister state;
    random_numbers = seed_twister(&state, 7);
}

static void tear_down(void)
{
    chain_free(&net);
}

TestSuite(layers, .init = set_up, .fini = tear_down);

static void add_noise(size_t count, float *x, double deviation)
{
    for (size_t i = 0; i < count; i++)
        x[i] += (float)gsl_ran_gaussian(random_numbers, deviation);
}

static void make(const char *text, extent shape)
{
    chain_free(&net);
    OK(chain_create(&net, text, shape));
    OK(chain_initialize(&net, random_numbers));
    OK(chain_reserve(&net, 1, 1, true));
}

static const float *run(void)
{
    OK(chain_forward(&net, (visit){.locations = net.in.columns, .in = in}));
    return chain_outputs(&net);
}

/* The loss is the inner product of the output with `probe`. */
static float probe[MOST];

static double probed(void)
{
    const float *out = run();
    double sum = 0;
    for (size_t i = 0; i < net.out.columns; i++)
        sum += (double)probe[i] * out[i];
    return sum;
}

static void run_backward(void)
{
    float dout[MOST];
    add_noise(net.out.columns, probe, 1);
    memcpy(dout, probe, sizeof dout);
    run();
    OK(chain_backward(&net, (visit){.locations = net.in.columns, .in = in}, dout, din));
}

/* Compares up to 60 entries with central differences. In the upper triangle of a symmetric matrix
 * of order `symmetric`, an entry off the diagonal stands for two. */
static void expect_gradient(const char *what, double (*loss)(void), size_t count, float *x,
                            const float *gradient, size_t symmetric)
{
    double error = 0, size = 0;
    for (size_t i = 0; i < count; i += count / 60 + 1) {
        if (symmetric && i % symmetric < i / symmetric)
            continue;
        const float kept = x[i], high = kept + 0.002F, low = kept - 0.002F;
        x[i] = high;
        const double above = loss();
        x[i] = low;
        const double slope = (above - loss()) / (high - low);
        x[i] = kept;
        const double twice = symmetric && i % (symmetric + 1) ? 2 : 1;
        error = hypot(error, slope - twice * gradient[i]);
        size = hypot(size, slope);
    }
    cr_expect(size > 0 && error < 4e-3 * size, "%s: off by %g of %g", what, error, size);
}

static void expect_gradients(const char *text, extent shape)
{
    make(text, shape);
    memset(in, 0, sizeof in);
    add_noise(extent_floats(shape), in, shape.form == FORM_MATRIX ? 0.3 : 1);
    for (size_t i = 0; i < extent_floats(shape); i++)
        in[i] += copysignf(0.05F, in[i]); /* no difference is to straddle the kink at 0 */
    for (size_t i = 0; shape.form == FORM_MATRIX && i < shape.rows; i++)
        in[i * (shape.rows + 1)] += 2;
    for (parameter *p = net.parameters; p; p = p->next)
        add_noise(p->count, p->values, 0.2);
    run_backward();
    expect_gradient(text, probed, extent_floats(shape), in, din,
                    shape.form == FORM_MATRIX ? shape.rows : 0);
    for (parameter *p = net.parameters; p; p = p->next)
        if (p->gradient)
            expect_gradient(p->name, probed, p->count, p->values, p->gradient, 0);
}

Test(layers, gradients_of_layers_on_maps)
{
    const char *const texts[] = {"conv:4,average",
                                 "pca:4,average",
                                 "covariance,sqrt:0.01,triangle",
                                 "average",
                                 "rbf,triangle",
                                 "rbf:3,triangle",
                                 "laplacian,triangle",
                                 "laplacian:3,triangle",
                                 "polynomial,triangle",
                                 "polynomial:3,triangle",
                                 "covariance,triangle",
                                 "bilinear,flatten"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        expect_gradients(texts[i], (extent){FORM_MAPS, C, N});
}

Test(layers, gradients_of_layers_on_matrices)
{
    const char *const texts[] = {"triangle",
                                 "flatten",
                                 "transform:4,triangle",
                                 "whiten,triangle",
                                 "relu,triangle",
                                 "rectify:2,triangle",
                                 "logm,triangle",
                                 "sqrt,triangle",
                                 "sqrt:0.2,flatten",
                                 "logm:2,triangle",
                                 "transform:5,relu,transform:3,triangle"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        expect_gradients(texts[i], (extent){FORM_MATRIX, C, C});
    expect_gradients("transform:67,triangle", (extent){FORM_MATRIX, 70, 70});
}

Test(layers, gradients_of_normalization)
{
    expect_gradients("power:0.1", (extent){FORM_VECTOR, 1, 20});
    expect_gradients("power", (extent){FORM_VECTOR, 1, 8});
    expect_gradients("l2", (extent){FORM_VECTOR, 1, 20});
}

static void expect_output(const char *text, extent shape, const float *input,
                          const double wanted[6])
{
    make(text, shape);
    memcpy(in, input, extent_floats(shape) * sizeof(float));
    const float *out = run();
    for (size_t i = 0; i < net.out.columns && i < 6; i++)
        cr_expect_float_eq(out[i], wanted[i], 2e-5, "%s: entry %zu is %g", text, i, out[i]);
}

Test(layers, kernels_follow_their_definitions)
{
    /* The distances are 3, 4 and 5, and the offset would cost all digits without centring. */
    const extent three = {FORM_MAPS, 3, 2}, two = {FORM_MAPS, 2, 2};
    const float far[] = {9000, 9000, 9003, 9000, 9000, 9004}, near[] = {1, 3, 2, 0};
    const double r = M_SQRT2;
    expect_output("rbf,triangle", three, far,
                  (double[6]){1, r * exp(-9. / 32), r * exp(-16. / 32), 1, r * exp(-25. / 32), 1});
    expect_output("rbf:1,triangle", three, far,
                  (double[6]){1, r * exp(-4.5), r * exp(-8), 1, r * exp(-12.5), 1});
    expect_output("laplacian,triangle", three, far,
                  (double[6]){1, r * exp(-0.75), r * exp(-1), 1, r * exp(-1.25), 1});
    expect_output("polynomial,triangle", two, near, (double[6]){289. / 49, r * 81 / 49, 121. / 49});
    expect_output("covariance,flatten", two, near, (double[6]){2, -2, -2, 2});
    expect_output("bilinear,flatten", two, near, (double[6]){5, 1, 1, 2});
    expect_output("average", two, near, (double[6]){2, 1});
}

Test(layers, matrix_and_vector_layers_follow_their_definitions)
{
    const extent two = {FORM_MATRIX, 2, 2};
    const float k[] = {2, -1, NAN, 2}; /* eigenvalues 1 and 3; the lower triangle is not read */
    const double half = log(3) / 2;
    expect_output("relu,flatten", two, k, (double[6]){2, 0, 0, 2});
    expect_output("rectify:2,flatten", two, k, (double[6]){2.5, -0.5, -0.5, 2.5});
    expect_output("logm,flatten", two, k, (double[6]){half, -half, -half, half});
    const double sum = (sqrt(5) + sqrt(3)) / 2, gap = (sqrt(5) - sqrt(3)) / 2; /* the ridge is 2 */
    expect_output("sqrt:0.5,flatten", two, k, (double[6]){sum, -gap, -gap, sum});
    expect_output("power:0,l2", (extent){FORM_VECTOR, 1, 3}, (float[]){9, 0, -16},
                  (double[6]){0.6, 0, -0.8});
    expect_output("power:3", (extent){FORM_VECTOR, 1, 2}, (float[]){4, 0},
                  (double[6]){4 / sqrt(5)});
}

Test(layers, weight_decay_shrinks_matrices_and_spares_vectors)
{
    parameter *all = NULL, *matrix, *vector;
    optimizer o = {.settings = {"sgd", .decay = 0.5}};
    OK(parameter_add(&all, &matrix, PARAMETER_FREE, DIMENSIONS(1, 1), "matrix"));
    OK(parameter_add(&all, &vector, PARAMETER_FREE, DIMENSIONS(1), "vector"));
    for (parameter *p = all; p; p = p->next) {
        OK(parameter_start_gradient(p, 1));
        *p->values = 8;
        *p->gradient = 2;
    }
    OK(optimizer_add(&o, all, 1));
    OK(optimizer_step(&o, 0.25));
    cr_expect(*matrix->values == 6.5F && *vector->values == 7.5F);
    optimizer_free(&o);
    parameters_free(all);
}

Test(layers, whitening_turns_the_mean_into_the_identity)
{
    dataset d = {0};
    OK(dataset_create(&d, 2, (map_shape){2, 1, 2}));
    memcpy(d.values, (float[]){1e-12F, 0, 0, 4e-12F, 3e-12F, 2e-12F, 2e-12F, 2e-12F},
           8 * sizeof(float));
    make("whiten,flatten", (extent){FORM_MATRIX, 2, 2});
    OK(whitening_matrix(&d, 2, (size_t[]){0, 1}, net.layers[0].weight->values));
    dataset_free(&d);
    memcpy(in, (float[]){2e-12F, 1e-12F, 1e-12F, 3e-12F}, 4 * sizeof(float));
    const float *out = run();
    for (size_t i = 0; i < 4; i++)
        cr_expect_float_eq(out[i], i % 3 == 0, 1e-5);
}

Test(layers, the_root_of_a_singular_covariance_squares_to_it)
{
    enum { MAPS = 60, CELLS = 4 };
    for (size_t alive = 0; alive <= MAPS; alive += MAPS) {
        static float covariance[MAPS * MAPS];
        memset(in, 0, sizeof in);
        add_noise(alive * CELLS, in, 1e3);
        make("covariance,flatten", (extent){FORM_MAPS, MAPS, CELLS});
        memcpy(covariance, run(), sizeof covariance);
        make("covariance,sqrt,flatten", (extent){FORM_MAPS, MAPS, CELLS});
        const float *root = run();
        for (size_t i = 0; i < (size_t)MAPS * MAPS; i++) {
            double square = 0;
            for (size_t k = 0; k < MAPS; k++)
                square += (double)root[i / MAPS * MAPS + k] * root[k * MAPS + i % MAPS];
            cr_assert_float_eq(square, covariance[i], i % (MAPS + 1) ? 10 : 1e3);
        }
    }
}

Test(layers, dead_channels_and_repeated_eigenvalues_give_no_nan)
{
    const char *const kernels[] = {"rbf", "rbf:2", "laplacian", "polynomial", "covariance"};
    for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++)
        for (size_t alive = 0; alive <= 3; alive += 3) {
            char text[64];
            snprintf(text, sizeof text, "%s,rectify,logm,triangle,power,l2", kernels[k]);
            make(text, (extent){FORM_MAPS, C, N});
            memset(in, 0, sizeof in);
            add_noise(alive * N, in, 1);
            run_backward();
            cr_expect(isfinite(probed()), "%s", text);
            for (size_t i = 0; i < extent_floats(net.in); i++)
                cr_assert(isfinite(din[i]), "%s", text);
        }
}

Test(layers, wrong_lists_are_refused_by_name)
{
    const char *const cases[][2] = {{"rbf,softmax", "'softmax': there is no such layer"},
                                    {"triangle", "takes a matrix, but would get feature maps"},
                                    {"rbf,transform:7", "cannot enlarge"},
                                    {"conv:2.5", "whole number"},
                                    {"rbf:nan", "number"},
                                    {"rbf,relu:1", "no value"},
                                    {"rbf,whiten", "first"},
                                    {",", "empty"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cr_expect_eq(chain_create(&net, cases[i][0], (extent){FORM_MAPS, C, N}), RO_BAD_OPTION);
        cr_expect(strstr(ro_last_error(), cases[i][1]), "%s", ro_last_error());
        chain_free(&net);
    }
}

static head whole;
static const size_t labels[BATCH] = {0, 2, 1, 1, 0};

static double mean_loss(void)
{
    OK(head_forward(&whole, BATCH, true));
    double sum = 0;
    for (size_t i = 0; i < BATCH; i++)
        sum += classifier_loss(&whole.top, i, labels[i]);
    return sum / BATCH;
}

static void make_head(const char *text, extent shape, bool batch_norm)
{
    OK(head_create(&whole, text, shape, CLASSES, batch_norm));
    OK(chain_initialize(&whole.layers, random_numbers));
    OK(head_reserve(&whole, BATCH, 2, true));
    add_noise(BATCH * extent_floats(shape), whole.inputs, 1);
    add_noise(whole.top.weight->count, whole.top.weight->values, 1);
}

Test(layers, gradients_of_the_classifier_and_a_whole_head)
{
    for (int batch_norm = 0; batch_norm < 2; batch_norm++) {
        make_head("rbf,transform:4,triangle,power:0.3,l2", (extent){FORM_MAPS, C, N}, batch_norm);
        if (batch_norm)
            classifier_adapt(&whole.top, BATCH, whole.inputs);
        mean_loss();
        OK(head_backward(&whole, labels, din));
        expect_gradient("maps", mean_loss, (size_t)BATCH * C * N, whole.inputs, din, 0);
        for (parameter *p = whole.top.parameters; p; p = p->next)
            if (p->gradient)
                expect_gradient(p->name, mean_loss, p->count, p->values, p->gradient, 0);
        const parameter *w = whole.layers.parameters;
        for (size_t i = 0; i < w->count; i++)
            w->gradient[i] += w->gradient[w->count + i];
        expect_gradient(w->name, mean_loss, w->count, w->values, w->gradient, 0);
        head_free(&whole);
    }
}

Test(layers, calibration_in_pieces_gives_the_statistics_of_the_whole)
{
    enum { FEATURES = 5000 }; /* several slices */
    make_head("average", (extent){FORM_MAPS, FEATURES, 1}, true);
    const double in_one_batch = mean_loss();
    const float *z = chain_outputs(&whole.layers);
    OK(classifier_forward(&whole.top, 2, z, true));
    classifier_calibrate(&whole.top, 0);
    OK(classifier_forward(&whole.top, 3, z + (size_t)2 * FEATURES, true));
    classifier_calibrate(&whole.top, 2);
    double sum = 0;
    for (size_t i = 0; i < BATCH; i++) {
        OK(classifier_forward(&whole.top, 1, z + i * FEATURES, false));
        sum += classifier_loss(&whole.top, 0, labels[i]);
    }
    cr_expect_float_eq(sum / BATCH, in_one_batch, 1e-5);
    head_free(&whole);
}
