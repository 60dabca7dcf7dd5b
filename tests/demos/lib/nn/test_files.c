/* Tensor files, and the measures of a ranking. */
#include "demos/lib/nn/support.h"
#include "nn/random.h"
#include "retrieval/ranking.h"

#include <math.h>

static tensors file;

static void tear_down(void)
{
    tensors_free(&file);
    leave_scratch();
}

TestSuite(features, .init = enter_scratch, .fini = tear_down);

static ro_status parse(const char *header, const void *data, size_t size)
{
    static char bytes[512];
    const uint64_t length = strlen(header);
    memcpy(bytes, &length, 8);
    memcpy(stpcpy(bytes + 8, header), data, size);
    tensors_free(&file);
    return tensors_parse(&file, bytes, 8 + length + size);
}

#define ENTRY(TYPE, SHAPE, OFFSETS)                                                                \
    "{\"a\":{\"dtype\":\"" TYPE "\",\"shape\":" SHAPE ",\"data_offsets\":" OFFSETS "}}"

Test(features, every_real_type_reads_as_float32)
{
    float x[2];
    OK(parse(ENTRY("F16", "[2]", "[0,4]"), (uint16_t[]){0xC100, 0x0001}, 4));
    OK(tensors_get(&file, "a", TENSOR_F32, DIMENSIONS(2), x));
    cr_expect(x[0] == -2.5F && x[1] == 0x1p-24F);
    OK(parse(ENTRY("BF16", "[2]", "[0,4]"), (uint16_t[]){0x3F80, 0xC020}, 4));
    OK(tensors_get(&file, "a", TENSOR_F32, DIMENSIONS(2), x));
    cr_expect(x[0] == 1 && x[1] == -2.5F);
    OK(parse(ENTRY("F64", "[2]", "[0,16]"), (double[]){0.25, 3}, 16));
    OK(tensors_get(&file, "a", TENSOR_F32, DIMENSIONS(2), x));
    cr_expect(x[0] == 0.25F && x[1] == 3);
    REFUSED(tensors_get(&file, "a", TENSOR_F32, DIMENSIONS(1, 2), x), "is 2, not 1 x 2");
    OK(parse(ENTRY("F32", "[2]", "[0,8]"), (float[]){1, NAN}, 8));
    REFUSED(tensors_get(&file, "a", TENSOR_F32, DIMENSIONS(2), x), "not finite");
}

Test(features, wrong_headers_are_refused)
{
    const char *const cases[][2] = {
        {ENTRY("F32", "[2]", "[4,12]"), "cut off"},
        {ENTRY("F32", "[3]", "[0,8]"), "does not fit"},
        {ENTRY("F32", "[4294967296,4294967296]", "[0,0]"), "does not fit"},
        {ENTRY("F32", "[-2]", "[0,8]"), "entry for a is wrong"},
        {ENTRY("F32", "[2]", "[8,0]"), "entry for a is wrong"},
        {"{\"a\":", "not JSON"},
        {"[]", "not a safetensors file"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        REFUSED(parse(cases[i][0], "12345678", 8), cases[i][1]);
}

static ro_status reopen(const char *format, unsigned newest)
{
    tensors_free(&file);
    return tensors_read_own(&file, "file", format, newest);
}

Test(features, own_files_know_their_format_version_and_checksum)
{
    const text_list names = {2, 2, (char *[]){"caf\xE9", "a\"b"}};
    OK(tensors_copy_strings(&file, "names", &names));
    OK(tensors_set_count(&file, "count", SIZE_MAX - 1));
    OK(tensors_write_own(&file, "file", "riemopt-test", 2));
    OK(reopen("riemopt-test", 2));
    size_t count;
    text_list read = {0};
    OK(tensors_get_count(&file, "count", &count));
    OK(tensors_get_strings(&file, "names", &read));
    cr_expect(count == SIZE_MAX - 1 && read.count == 2 && strcmp(read.items[0], "caf\xE9") == 0);
    text_list_free(&read);
    REFUSED(reopen("riemopt-test", 1), "version 2");
    REFUSED(reopen("riemopt-other", 2), "but a riemopt-test");
    cr_assert_eq(shell("LC_ALL=C sed -i s/caf/cat/ file"), 0);
    REFUSED(reopen("riemopt-test", 2), "checksum");
}

Test(features, rankings_are_scored_as_by_hand)
{
    /* From item 0 the order is 0, 2, 1, 4, 3, where item 1 is nearest by its second vector. */
    const gallery g = {5, 1, (float[]){0, 9, 2, 1, 4, 3}, (size_t[]){0, 1, 3, 4, 5, 6},
                       (size_t[]){7, 7, 8, 7, 8}};
    match m[5];
    rank_gallery(&g, (float[]){0}, m);
    cr_expect(m[2].item == 1 && m[2].vector == 2 && m[2].distance == 2);
    const ranking_score scores[] = {score_ranking(&g, m, 7, 0, NULL),
                                    score_ranking(&g, m, 7, SIZE_MAX, NULL),
                                    score_ranking(&g, m, 9, SIZE_MAX, NULL)};
    cr_expect(scores[0].first_hit == 2 && scores[0].among_four == 2);
    cr_expect_float_eq(scores[0].average_precision, (1. / 2 + 2. / 4) / 2, 1e-15);
    cr_expect_float_eq(scores[1].average_precision, (1 + 2. / 3 + 3. / 5) / 3, 1e-15);
    cr_expect(recall_at(1, 3, scores) == 0.5 && recall_at(2, 3, scores) == 1);
    const ranking_score rest = score_ranking(&g, m, 7, SIZE_MAX, (bool[]){true, 0, true, 0, 0});
    cr_expect(rest.first_hit == 1 && rest.among_four == 2);
    cr_expect_float_eq(rest.average_precision, (1 + 2. / 3) / 2, 1e-15);
}

Test(generator, is_the_twister_of_numpy)
{
    cr_assert_leq(gsl_rng_mt19937->size, sizeof(twister){0}.state);
    cr_expect_eq(gsl_rng_get(SEEDED_RANDOM(1)), 1791095845);
}
