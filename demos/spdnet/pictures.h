/* The pictures of riemopt-spdnet. */
#ifndef SPDNET_PICTURES_H
#define SPDNET_PICTURES_H

#include "spdnet/trainer.h"

/* `confusion` has a row for each true class. */
ro_status plot_confusion(const char *picture, const text_list *classes, const size_t *confusion);

/* The curves of loss and accuracy, beside the confusion matrix. */
ro_status plot_training(const char *picture, const trainer *t, const size_t *confusion);

#endif
