/* riemopt-spdnet predict, and evaluate */
#include "cli/memory.h"
#include "cli/parallel.h"
#include "cli/progress.h"
#include "io/plot.h"
#include "spdnet/commands.h"
#include "spdnet/pictures.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    inputs in;
    const char *path, *picture;
    dataset data;
    model model;
    tally result;
    size_t *confusion;
} job;

static ro_status open_job(job *j, bool need_labels)
{
    TRY(model_open(&j->model, j->path, &j->in, need_labels, &j->data));
    const size_t slots = size_min(j->data.count, SCAN_BATCH);
    return head_reserve(&j->model.head, slots, threads_count(), false);
}

static ro_status close_job(job *j, ro_status status)
{
    if (status == RO_OK)
        status = check_none_broken(&j->data);
    free(j->confusion);
    model_free(&j->model);
    dataset_free(&j->data);
    return status;
}

static ro_status classify(job *j, size_t count, const float *values)
{
    memcpy(j->model.head.inputs, values, count * sample_floats(&j->data) * sizeof(float));
    return head_forward(&j->model.head, count, false);
}

static ro_status print_answers(void *context, size_t first, size_t count, const float *values)
{
    job *j = context;
    const classifier *top = &j->model.head.top;
    TRY(classify(j, count, values));
    progress_erase();
    for (size_t i = 0; i < count; i++) {
        const size_t choice = classifier_choice(top, i);
        printf("%s\t%s\t%.4f\n", sample_name(&j->data, first + i), j->model.classes.items[choice],
               top->probabilities[i * top->classes + choice]);
    }
    return RO_OK;
}

ro_status predict_command(int argc, char **argv)
{
    job j = {0};
    const flag flags[] = {
        {"model", "MODEL", "a model or a checkpoint", .text = &j.path, .required = true},
        FLAG_FEATURES(j.in),
        FLAG_MATRICES(j.in),
        FLAG_GROUPS(j.in),
        FLAG_CACHE(j.in),
        FLAG_THREADS(j.in),
        {0}};
    const command about = {
        "predict --model MODEL [OPTION]... IMAGE...",
        "Prints each image, its class and that class's probability, separated by "
        "tabs.\nAn IMAGE may be a folder. The rows of an array count from 0.",
        flags, NULL};
    TRY(parse_inputs(&about, argc, argv, true, &j.in));
    ro_status status = open_job(&j, false);
    if (status == RO_OK)
        status = dataset_scan(&j.data, "classifying", print_answers, &j);
    return close_job(&j, status);
}

static ro_status count_answers(void *context, size_t first, size_t count, const float *values)
{
    job *j = context;
    size_t labels[SCAN_BATCH];
    for (size_t i = 0; i < count; i++)
        labels[i] = j->data.samples[first + i].label;
    TRY(classify(j, count, values));
    tally_add(&j->result, &j->model.head.top, labels, j->confusion);
    return RO_OK;
}

static ro_status evaluate_model(job *j)
{
    const text_list *classes = &j->model.classes;
    if (j->picture)
        TRY(plot_check(j->picture));
    TRY(open_job(j, true));
    for (sample *s = j->data.samples; s < j->data.samples + j->data.count; s++) {
        const char *name = j->data.classes.items[s->label];
        s->label = find_class(classes, name);
        if (s->label == classes->count)
            return FAIL(RO_BAD_ARGUMENT, "%s was not trained on the class '%s'", j->path, name);
    }
    if (j->picture && !(j->confusion = calloc(classes->count * classes->count, sizeof(size_t))))
        return FAIL_MEMORY();
    TRY(dataset_scan(&j->data, "classifying", count_answers, j));
    printf("samples\t%.0f\naccuracy\t%.4f\nloss\t%.4f\n", j->result.count,
           j->result.right / j->result.count, j->result.loss / j->result.count);
    return j->picture ? plot_confusion(j->picture, classes, j->confusion) : RO_OK;
}

ro_status evaluate_command(int argc, char **argv)
{
    job j = {0};
    const char *index = NULL;
    search queries = {0};
    protocol rules = {0};
    const flag flags[] = {
        {"model", "MODEL", "measure this classifier's accuracy and mean loss", .text = &j.path},
        {"index", "INDEX", "measure this index's mAP, 4 x recall@4, and rank-1, 5 and 10",
         .text = &index},
        FLAG_IMAGES(j.in, "the test images or queries, in a folder for each class; without "
                          "them, each image of an index is a query"),
        FLAG_FEATURES(j.in),
        FLAG_MATRICES(j.in),
        FLAG_GROUPS(j.in),
        FLAG_LABELS(j.in),
        {"plot", "FILE", "draw a model's confusion matrix", .text = &j.picture},
        FLAG_EXPAND(queries.expand),
        {"boxes", "FILE", "the part of a query to search for, one a line: image,x,y,width,height",
         .text = &queries.boxes},
        {"ignore", "FILE", "matches that count neither way, one a line: query,image",
         .text = &rules.ignore},
        {"any-camera", NULL, "count the matches from a query's own camera too",
         .on = &rules.any_camera},
        FLAG_CACHE(j.in),
        FLAG_THREADS(j.in),
        {0}};
    const command about = {"evaluate {--model MODEL | --index INDEX} [--images DIR] [OPTION]...",
                           "Measures a classifier or an index on labelled samples.", flags, NULL};
    TRY(parse_inputs(&about, argc, argv, false, &j.in));
    if (!j.path == !index)
        return FAIL(RO_BAD_OPTION, "give either --model or --index");
    if (index && (j.picture || j.in.matrices || j.in.groups))
        return FAIL(RO_BAD_OPTION, "--plot, --matrices and --groups are for a model");
    if (!index && (queries.expand || queries.boxes || rules.ignore || rules.any_camera))
        return FAIL(RO_BAD_OPTION, "--expand, --boxes, --ignore and --any-camera are for an index");
    return index ? evaluate_index(&j.in, index, &queries, rules)
                 : close_job(&j, evaluate_model(&j));
}
