/* Small networks and images, for the tests of the two networks. */
#ifndef TESTS_DEMOS_LIB_NN_SUPPORT_H
#define TESTS_DEMOS_LIB_NN_SUPPORT_H

#include "demos/support.h"
#include "nn/tensors.h"

#define OK(call) cr_assert_eq(call, RO_OK, "%s", ro_last_error())
#define REFUSED(call, cause)                                                                       \
    cr_expect((call) != RO_OK && strstr(ro_last_error(), cause), "%s", ro_last_error())

/* Random weights for a narrow ResNet, of basic blocks or of bottlenecks. */
void random_resnet(tensors *file, bool bottleneck);

/* Writes vgg.safetensors, and FOLDER/CLASS/N.ppm for three classes of generated textures. */
void put_backbone(void);
void put_textures(const char *folder, size_t each, size_t seed);

/* The number after "name TAB" in the last command's output. */
double printed(const char *name);

#endif
