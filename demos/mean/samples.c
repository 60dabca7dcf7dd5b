#include "mean/samples.h"

#include "cli/memory.h"
#include "cli/parallel.h"
#include "compare/job.h"
#include "io/matrix.h"
#include "mean/descriptor.h"
#include "mean/example.h"

#include <float.h>
#include <math.h>

static ro_status allocate_descriptors(array *a)
{
    a->rank = 3;
    a->shape[1] = a->shape[2] = FEATURES;
    a->stored = (element_type){.kind = 'f', .size = sizeof(double)};
    return array_allocate(a);
}

static ro_status describe_file(size_t index, void *data)
{
    const samples *s = data;
    image im;
    TRY(image_read(s->images.items[s->matrices.first + index], IMAGE_GREY, &im));
    const ro_status status = describe_image(&im, s->matrices.values + index * DESCRIPTOR_SIZE);
    image_free(&im);
    return status;
}

static ro_status load_images(const char *path, const read_request *request, samples *s)
{
    TRY(list_image_samples(path, request, &s->images, &s->matrices));
    TRY(allocate_descriptors(&s->matrices));
    TRY(for_each_sample("describing", s->matrices.shape[0], describe_file, s));
    note("%s: read %zu image%s, each as a 5 x 5 covariance descriptor", path, s->images.count,
         s->images.count == 1 ? "" : "s");
    return RO_OK;
}

/* The value of white in a stack of 8 or 16 bits; otherwise 0. */
static unsigned levels_of(element_type type)
{
    return type.kind == 'u' && type.size <= 2 ? (1U << 8 * type.size) - 1 : 0;
}

typedef struct {
    const array *stack;
    double *descriptors;
} stack_job;

static ro_status describe_page(size_t index, void *data)
{
    const stack_job *job = data;
    const array *stack = job->stack;
    image im;
    TRY(image_create(&im, stack->shape[2], stack->shape[1], IMAGE_GREY, levels_of(stack->stored)));
    const size_t size = array_sample_size(stack);
    for (size_t i = 0; i < size; i++)
        im.pixels[i] = (float)(stack->values[index * size + i] / (im.levels ? im.levels : 1));
    const ro_status status = describe_image(&im, job->descriptors + index * DESCRIPTOR_SIZE);
    image_free(&im);
    return status;
}

static ro_status describe_stack(array *a)
{
    if (a->rank != 3)
        return FAIL(RO_BAD_ARGUMENT, "a stack of grey images has the shape count x height x width");
    array stack = *a;
    a->values = NULL;
    ro_status status = allocate_descriptors(a);
    if (status == RO_OK)
        status = for_each_sample("describing", a->shape[0], describe_page,
                                 &(stack_job){&stack, a->values});
    array_free(&stack);
    return status;
}

/* The share of the file's first n x n blocks that are symmetric, on whichever ranks they lie. */
static ro_status symmetric_share(const array *a, size_t n, double *share)
{
    const size_t size = array_sample_size(a), first = a->first * size / (n * n);
    const size_t count = size_min(a->total * size / (n * n), 100);
    *share = 0;
    for (size_t i = 0; first + i < count && i < array_size(a) / (n * n); i++)
        *share += is_nearly_symmetric(n, a->values + i * n * n);
    TRY(ranks_sum(1, share));
    *share /= (double)count;
    return RO_OK;
}

static ro_status looks_like_images(const array *a, bool *answer)
{
    enum { MOST_CHANNELS = 4 }; /* height x width x 3 is one colour image, and no stack */
    const bool may_be = a->rank == 3 && levels_of(a->stored) && a->shape[2] > MOST_CHANNELS;
    double share = 0;
    if (may_be && a->shape[1] == a->shape[2])
        TRY(symmetric_share(a, a->shape[1], &share));
    *answer = may_be && share < 0.5;
    return RO_OK;
}

/* A table has a matrix in each row, or its matrices one under another. Where its shape allows
 * both, symmetry tells. */
static ro_status fold_table(array *a)
{
    const size_t width = array_sample_size(a), root = (size_t)lround(sqrt((double)width));
    const bool in_rows = root * root == width, stacked = a->total % width == 0;
    if (!in_rows && !stacked)
        return FAIL(RO_BAD_ARGUMENT,
                    "this is no set of square matrices: a table needs the n^2 entries of a matrix "
                    "in each row, or matrices of n rows one under another");
    double for_rows = in_rows, for_stack = stacked;
    if (in_rows && stacked) {
        TRY(symmetric_share(a, root, &for_rows));
        TRY(symmetric_share(a, width, &for_stack));
    }
    const bool by_rows = for_rows >= for_stack;
    const size_t rows = by_rows ? 1 : width;
    a->rank = 3;
    a->first /= rows;
    a->total /= rows;
    a->shape[0] /= rows;
    a->shape[1] = a->shape[2] = by_rows ? root : width;
    return RO_OK;
}

static ro_status check_square(const array *a)
{
    if (a->rank == 3 && a->shape[1] == a->shape[2])
        return RO_OK;
    if (a->rank == 3 && a->total == a->shape[1])
        return FAIL(RO_BAD_ARGUMENT, "the first axis must count the matrices: save the array "
                                     "after numpy.moveaxis(a, -1, 0)");
    return FAIL(RO_BAD_ARGUMENT, "matrices need the shape count x n x n; add --images for a stack "
                                 "of grey images, count x height x width");
}

static ro_status load_file(const char *path, read_request request, bool as_images, array *a)
{
    request.whole_squares = true;
    TRY(array_read(path, &request, a));
    TRY(ranks_meet());
    char shape[SHAPE_TEXT_SIZE];
    array_shape_text(a, shape);
    if (!as_images)
        TRY(looks_like_images(a, &as_images));
    const ro_status status = as_images      ? describe_stack(a)
                             : a->rank <= 2 ? fold_table(a)
                                            : check_square(a);
    if (status != RO_OK)
        return FAIL(status, "%s: read %s, but %s", input_name(path), shape, ro_last_error());
    if (as_images)
        note("%s: read %s, each image as a 5 x 5 covariance descriptor", input_name(path), shape);
    else
        note("%s: read %s: %zu %s of %zu x %zu", input_name(path), shape, a->total,
             a->total == 1 ? "matrix" : "matrices", a->shape[1], a->shape[2]);
    return RO_OK;
}

ro_status load_samples(const char *path, const read_request *request, bool as_images, samples *s)
{
    if (path)
        return path_holds_images(path) ? load_images(path, request, s)
                                       : load_file(path, *request, as_images, &s->matrices);
    TRY(make_example(&s->matrices));
    note("no input, so the built-in example: %zu generated matrices of %zu x %zu",
         s->matrices.shape[0], s->matrices.shape[1], s->matrices.shape[2]);
    array_keep_shard(&s->matrices, request);
    return RO_OK;
}

static ro_status blame_sample(const samples *s, size_t index, ro_status status)
{
    const size_t number = s->matrices.first + index;
    if (status == RO_OK)
        return RO_OK;
    if (s->images.count)
        return FAIL(status, "the descriptor of %s: %s", s->images.items[number], ro_last_error());
    return FAIL(status, "sample %zu (counting from 0): %s", number, ro_last_error());
}

static ro_status symmetrize_sample(size_t index, void *data)
{
    const samples *s = data;
    const size_t n = s->matrices.shape[1];
    ro_status status = symmetrize(n, s->matrices.values + index * n * n);
    if (status != RO_OK)
        status = FAIL(status, "%s, or add --images if these are images", ro_last_error());
    return blame_sample(s, index, status);
}

static ro_status check_sample(size_t index, void *data)
{
    const samples *s = data;
    const size_t n = s->matrices.shape[1];
    const element_type stored = s->matrices.stored;
    const double epsilon = stored.kind == 'f' && stored.size < 8 ? FLT_EPSILON : DBL_EPSILON;
    return blame_sample(s, index, check_definite(n, s->matrices.values + index * n * n, epsilon));
}

ro_status prepare_samples(samples *s, double shrinkage)
{
    array *a = &s->matrices;
    TRY(for_each_sample("checking", a->shape[0], symmetrize_sample, s));
    if (shrinkage > 0 && a->shape[0] > 0) {
        TRY(ro_spd_shrink(a->shape[1], a->shape[0], a->values, shrinkage));
        a->stored.size = sizeof(double); /* what is added to the diagonal is not rounding */
    }
    return for_each_sample("checking", a->shape[0], check_sample, s);
}

void samples_free(samples *s)
{
    array_free(&s->matrices);
    text_list_free(&s->images);
}
