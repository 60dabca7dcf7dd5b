/* What the tests of riemopt-spdnet's commands share. */
#ifndef TESTS_DEMOS_SPDNET_SUPPORT_H
#define TESTS_DEMOS_SPDNET_SUPPORT_H

#include "demos/lib/nn/support.h"

#define IMAGES " --images train --backbone vgg.safetensors --size 32 "
#define FEW " --images test --backbone vgg.safetensors --size 32 "
#define STORED SOURCE_DIR "/tests/demos/spdnet/stored/"

static inline void enter_with_textures(void)
{
    enter_scratch();
    setenv("OMP_WAIT_POLICY", "passive", 1);
    put_backbone();
    put_textures("train", 10, 1);
    put_textures("test", 4, 2);
}

static inline void expect_done(const char *line)
{
    expect_exit(line, 0, "");
}

#endif
