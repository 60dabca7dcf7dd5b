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
static size_t heights[32], widths[32];

/* One output of a node, before its normalization. */
static double window(const node *n, size_t channel, size_t row, size_t column)
{
    const size_t height = heights[n->input], width = widths[n->input],
                 inputs = n->weight ? net.nodes[n->input].channels : 1;
    double result = n->weight ? 0 : -INFINITY;
    for (size_t c = 0, k = channel * inputs * n->kernel * n->kernel; c < inputs; c++)
        for (size_t i = 0; i < n->kernel; i++)
            for (size_t j = 0; j < n->kernel; j++, k++) {
                const size_t y = row * n->stride + i - n->padding;
                const size_t x = column * n->stride + j - n->padding;
                if (y >= height || x >= width)
                    continue;
                const double in =
                    plain[n->input][((n->weight ? c : channel) * height + y) * width + x];
                result = n->weight ? result + in * n->weight->values[k] : fmax(result, in);
            }
    return result;
}

/* Runs the network, and returns the inner product of its output with `probe`. */
static double run_plainly(void)
{
    for (size_t i = 0; i < 3 * heights[0] * widths[0]; i++)
        plain[0][i] = pixels[i];
    double sum = 0;
    for (size_t k = 1; k < net.count; k++) {
        const node *n = &net.nodes[k];
        const size_t height = heights[k] =
            (heights[n->input] + 2 * n->padding - n->kernel) / n->stride + 1;
        const size_t width = widths[k] =
            (widths[n->input] + 2 * n->padding - n->kernel) / n->stride + 1;
        sum = 0;
        for (size_t i = 0; i < n->channels * height * width; i++) {
            const size_t c = i / height / width;
            double y = window(n, c, i / width % height, i % width);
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

static void expect_gradient(const parameter *p)
{
    size_t i = 0;
    for (size_t k = 0; k < p->count; k++)
        i = fabsf(p->gradient[k]) > fabsf(p->gradient[i]) ? k : i;
    const float kept = p->values[i], high = kept + 1e-5F, low = kept - 1e-5F;
    p->values[i] = high;
    const double above = run_plainly();
    p->values[i] = low;
    const double slope = (above - run_plainly()) / (high - low);
    p->values[i] = kept;
    cr_expect(fabs(slope - p->gradient[i]) < 1e-3 * fabs(slope), "%s: %g, not %g", p->name,
              p->gradient[i], slope);
}

static void expect_plain_answers(size_t height, size_t width, size_t stage, size_t nodes,
                                 map_shape wanted)
{
    threads_start(2);
    heights[0] = height;
    widths[0] = width;
    OK(graph_load(&net, &file, stage));
    cr_assert_eq(net.count, nodes);
    for (size_t i = 0; i < MOST; i++)
        probe[i] = pixels[i % (3 * height * width)] = (float)sin((double)(i * i));
    run_plainly();
    for (int training = 0; training < 2; training++) {
        backbone_free(runner);
        OK(backbone_create(&runner, &net, height, width, 1, training));
        const map_shape shape = backbone_shape(runner);
        cr_assert(shape.channels == wanted.channels && shape.height == wanted.height &&
                  shape.width == wanted.width);
        OK(parallel_for(1, run_backbone, training ? &net : NULL));
        for (size_t i = 0; i < shape.channels * shape.height * shape.width; i++)
            cr_assert_float_eq(maps[i], plain[nodes - 1][i], 1e-4);
    }
    OK(backbone_collect(runner));
    for (const parameter *p = net.parameters; p; p = p->next)
        if (p->gradient)
            expect_gradient(p);
}

Test(backbones, resnet_of_basic_blocks)
{
    random_resnet(&file, false);
    expect_plain_answers(SIZE, SIZE, LAST_STAGE, 14, (map_shape){12, 2, 2});
}

Test(backbones, resnet_of_bottlenecks)
{
    random_resnet(&file, true);
    expect_plain_answers(SIZE, 20, LAST_STAGE, 18, (map_shape){12, 2, 1});
}

Test(backbones, vgg)
{
    gsl_rng *random = SEEDED_RANDOM(1);
    OK(random_vgg(&file, random));
    expect_plain_answers(13, 13, DENSE_STAGE, 6, (map_shape){64, 3, 3});
}

Test(backbones, a_backbone_may_end_at_an_earlier_stage)
{
    random_resnet(&file, false);
    expect_plain_answers(20, SIZE, DENSE_STAGE, 11, (map_shape){12, 2, 3});
    tear_down();
    OK(random_vgg(&file, SEEDED_RANDOM(1)));
    expect_plain_answers(13, 9, 2, 4, (map_shape){32, 6, 4});
    graph_free(&net);
    REFUSED(graph_load(&net, &file, 4), "no stage 4");
}

Test(backbones, other_networks_are_refused)
{
    REFUSED(graph_load(&net, &file, LAST_STAGE), "not the weights of a ResNet or a VGG");
    tear_down();
    random_resnet(&file, false);
    OK(tensors_view(&file, "layer1.0.se.fc1.weight", TENSOR_F32, DIMENSIONS(1), probe));
    REFUSED(graph_load(&net, &file, LAST_STAGE), "layer1.0.se.fc1.weight has no place");
    tear_down();
    random_resnet(&file, false);
    file.items[5].shape.sizes[1] = 4; /* a grouped convolution */
    REFUSED(graph_load(&net, &file, LAST_STAGE), "layer1.0.conv1.weight fits no");
    tear_down();
    random_resnet(&file, false);
    file.items[3].name[0] = 'x';
    REFUSED(graph_load(&net, &file, LAST_STAGE), "bn1.running_mean is missing");
}
