/* Training in the paper's two stages: the head over a frozen backbone, then the whole network. */
#ifndef SPDNET_TRAINER_H
#define SPDNET_TRAINER_H

#include "nn/optimizer.h"
#include "spdnet/model.h"

enum { STAGE_HEAD, STAGE_WHOLE, STAGES };

typedef struct {
    size_t epochs[STAGES]; /* at most */
    double rates[STAGES];  /* at first */
    double layer_share;    /* of the first stage's rate, for the layers before the classifier */
    size_t batch, seed, patience, cuts;
    double validation;     /* the share of each class that is held out */
    size_t least_held_out; /* with fewer samples than this, none are; 0 for no such rule */
    bool keeps_best; /* a stage ends with the epoch of the least held-out loss, and not the last */
    optimizer_settings optimizer;
} recipe;

/* The sums of the loss and of the right answers over some samples. */
typedef struct {
    double count, loss, right;
} tally;

typedef struct {
    double rate;
    tally training, validation;
} epoch_record;

/* Where the run stands. With the model, the optimizer and the history, it is a checkpoint. */
typedef struct {
    size_t shards, stage;
    size_t epoch, step; /* those done: of this stage, and of this epoch */
    size_t cuts, stale; /* the plateaus of this stage, and the epochs since the last gain */
    double best;        /* loss of this stage */
    epoch_record current;
} position;

/* Start from the first five fields and zeros, and end with trainer_free whatever happens. */
typedef struct {
    model *model;
    dataset *data;
    recipe recipe;
    const char *checkpoint;     /* may be NULL */
    const text_list *arguments; /* that a checkpoint passes on to a resumed run */

    position at;
    size_t epochs; /* done in all */
    epoch_record *history;
    optimizer optimizer;
    size_t training; /* `split` lists that many samples for training, and then those held out */
    size_t *split, *order, *labels;
    float *dmaps;
    double saved_at;
} trainer;

/* Holds out samples, and gives the head its first values. */
ro_status trainer_start(trainer *t);
void trainer_free(trainer *t);

/* Trains to the end. After Ctrl-C it saves a checkpoint and returns RO_CANCELLED. */
ro_status trainer_run(trainer *t);

/* Measures the model on the samples held out or, with none, on all. `confusion`, which may be NULL,
 * counts the answers for each true class in a row. */
ro_status trainer_measure(trainer *t, tally *result, size_t *confusion);

/* Readies the optimizer, and the backbone, for t->at.stage. */
ro_status trainer_enter_stage(trainer *t);

/* The epoch, from 1, whose held-out loss is the least so far; 0 if the last is to be kept. */
size_t trainer_best_epoch(const trainer *t);

/* Sets the rules of a recipe to those of a checkpoint's run. */
ro_status checkpoint_read_rules(const tensors *file, recipe *r);
ro_status checkpoint_save(trainer *t);
ro_status checkpoint_load(trainer *t, const tensors *file);

/* Adds the classifier's last batch. */
void tally_add(tally *sum, const classifier *top, const size_t *labels, size_t *confusion);

#endif
