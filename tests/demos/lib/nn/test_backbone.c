/* The oneDNN backbone against plain loops in double, and its gradients against their differences.
 */
#include "cli/parallel.h"
#include "demos/lib/nn/support.h"
#include "nn/data/textures.h"

#include <math.h>

enum { SIZE = 36, MOST = 16 * SIZE * SIZE };

static tensors file;
static graph net;
static backbone *runner;
static float pixels[3 * SIZE * SIZE], maps[MOST], probe[MOST];

static void tear_down(void)
{
    backbone_free(runner);
    runner = NULL;
    graph_free(&net);
    tensors_free(&file);
}

TestSuite(backbones, .fini = tear_down);

static double plain[32][MOST];
static size_t sides[32];

/* One output of a node, before its normalization. */
static double window(const node *n, size_t channel, size_t row, size_t column)
{
    const size_t side = sides[n->input], inputs = n->weight ? net.nodes[n->input].channels : 1;
    double result = n->weight ? 0 : -INFINITY;
    for (size_t c = 0, k = channel * inputs * n->kernel * n->kernel; c < inputs; c++)
        for (size_t i = 0; i < n->kernel; i++)
            for (size_t j = 0; j < n->kernel; j++, k++) {
                const size_t y = row * n->stride + i - n->padding;
                const size_t x = column * n->stride + j - n->padding;
                if (y >= side || x >= side)
                    continue;
                const double in =
                    plain[n->input][((n->weight ? c : channel) * side + y) * side + x];
                result = n->weight ? result + in * n->weight->values[k] : fmax(result, in);
            }
    return result;
}

/* Runs the network, and returns the inner product of its output with `probe`. */
static double run_plainly(size_t size)
{
    sides[0] = size;
    for (size_t i = 0; i < 3 * size * size; i++)
        plain[0][i] = pixels[i];
    double sum = 0;
    for (size_t k = 1; k < net.count; k++) {
        const node *n = &net.nodes[k];
        const size_t side = sides[k] =
            (sides[n->input] + 2 * n->padding - n->kernel) / n->stride + 1;
        sum = 0;
        for (size_t i = 0; i < n->channels * side * side; i++) {
            const size_t c = i / side / side;
            double y = window(n, c, i / side % side, i % side);
            if (n->scale)
                y = (y - n->mean->values[c]) / sqrt(n->variance->values[c] + 1e-5) *
                        n->scale->values[c] +
                    n->shift->values[c];
            y += n->shortcut ? plain[n->shortcut][i] : 0;
            plain[k][i] = n->relu ? fmax(y, 0) : y;
            sum += plain[k][i] * probe[i];
        }
    }
    return sum;
}

static ro_status run_backbone(size_t lane, void *training)
{
    TRY(backbone_forward(runner, lane, pixels, maps));
    return training ? backbone_backward(runner, lane, probe) : RO_OK;
}

static void expect_gradient(const parameter *p, size_t size)
{
    size_t i = 0;
    for (size_t k = 0; k < p->count; k++)
        i = fabsf(p->gradient[k]) > fabsf(p->gradient[i]) ? k : i;
    const float kept = p->values[i], high = kept + 1e-5F, low = kept - 1e-5F;
    p->values[i] = high;
    const double above = run_plainly(size);
    p->values[i] = low;
    const double slope = (above - run_plainly(size)) / (high - low);
    p->values[i] = kept;
    cr_expect(fabs(slope - p->gradient[i]) < 1e-3 * fabs(slope), "%s: %g, not %g", p->name,
              p->gradient[i], slope);
}

static void expect_plain_answers(size_t size, size_t nodes, size_t channels, size_t side)
{
    threads_start(2);
    OK(graph_load(&net, &file));
    cr_assert_eq(net.count, nodes);
    for (size_t i = 0; i < MOST; i++)
        probe[i] = pixels[i % (3 * size * size)] = (float)sin((double)(i * i));
    run_plainly(size);
    for (int training = 0; training < 2; training++) {
        backbone_free(runner);
        OK(backbone_create(&runner, &net, size, 1, training));
        const map_shape shape = backbone_shape(runner);
        cr_assert(shape.channels == channels && shape.width == side);
        OK(parallel_for(1, run_backbone, training ? &net : NULL));
        for (size_t i = 0; i < channels * side * side; i++)
            cr_assert_float_eq(maps[i], plain[nodes - 1][i], 1e-4);
    }
    OK(backbone_collect(runner));
    for (const parameter *p = net.parameters; p; p = p->next)
        if (p->gradient)
            expect_gradient(p, size);
}

Test(backbones, resnet_of_basic_blocks)
{
    random_resnet(&file, false);
    expect_plain_answers(SIZE, 14, 12, 2);
}

Test(backbones, resnet_of_bottlenecks)
{
    random_resnet(&file, true);
    expect_plain_answers(SIZE, 18, 12, 2);
}

Test(backbones, vgg)
{
    gsl_rng *random = SEEDED_RANDOM(1);
    OK(random_vgg(&file, random));
    expect_plain_answers(13, 6, 64, 3);
}

Test(backbones, other_networks_are_refused)
{
    REFUSED(graph_load(&net, &file), "not the weights of a ResNet or a VGG");
    tear_down();
    random_resnet(&file, false);
    OK(tensors_view(&file, "layer1.0.se.fc1.weight", TENSOR_F32, DIMENSIONS(1), probe));
    REFUSED(graph_load(&net, &file), "layer1.0.se.fc1.weight has no place");
    tear_down();
    random_resnet(&file, false);
    file.items[5].shape.sizes[1] = 4; /* a grouped convolution */
    REFUSED(graph_load(&net, &file), "layer1.0.conv1.weight fits no");
    tear_down();
    random_resnet(&file, false);
    file.items[3].name[0] = 'x';
    REFUSED(graph_load(&net, &file), "bn1.running_mean is missing");
}
