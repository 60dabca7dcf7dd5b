/* The commands of riemopt-spdnet. argv[0] is the command's name. */
#ifndef SPDNET_COMMANDS_H
#define SPDNET_COMMANDS_H

#include "retrieval/protocol.h"

ro_status train_command(int argc, char **argv);
ro_status predict_command(int argc, char **argv);
ro_status evaluate_command(int argc, char **argv);
ro_status index_command(int argc, char **argv);
ro_status search_command(int argc, char **argv);
ro_status features_command(int argc, char **argv);

#define FLAG_EXPAND(COUNT)                                                                         \
    {                                                                                              \
        "expand", "K", "search again with the mean of the query and its first K matches",          \
            .count = &(COUNT)                                                                      \
    }

/* The half of `evaluate` that measures an index. It frees `s`. */
ro_status evaluate_index(const inputs *in, const char *path, search *s, protocol rules);

#endif
