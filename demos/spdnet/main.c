/* riemopt-spdnet: the SPD aggregation network of Gao et al. (2019), for classifying and searching
 * images. */
#include "compare/ranks.h"
#include "spdnet/commands.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *help;
    ro_status (*run)(int argc, char **argv);
} commands[] = {
    {"train", "train a classifier on images, feature maps or SPD matrices", train_command},
    {"predict", "classify with a model", predict_command},
    {"index", "describe a collection of images, for searching", index_command},
    {"search", "find the images, or the regions, most like a query", search_command},
    {"evaluate", "measure a model or an index on labelled samples", evaluate_command},
    {"features", "save a backbone's feature maps", features_command}};
enum { COMMANDS = sizeof commands / sizeof *commands };

static void print_commands(void)
{
    puts("\nCommands, each with its own --help and a man page, such as riemopt-spdnet-train:");
    for (size_t i = 0; i < COMMANDS; i++)
        print_help_row(commands[i].name, commands[i].help);
}

static ro_status run(int argc, char **argv)
{
    TRY(ranks_refuse());
    if (argc < 2)
        return train_command(argc, argv);
    for (size_t i = 0; i < COMMANDS; i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    const command about = {"[COMMAND [OPTION]...]",
                           "Classifies and searches images by SPD matrices of a CNN's features.\n"
                           "With no arguments, it trains on generated textures.",
                           (const flag[]){{0}}, print_commands};
    operands rest;
    if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "--help") == 0 ||
        strcmp(argv[1], "-h") == 0)
        TRY(parse_flags(&about, 2, argv, &rest));
    return FAIL(RO_BAD_OPTION,
                "the command is train, predict, index, search, evaluate or features, not '%s'",
                argv[1]);
}

int main(int argc, char **argv)
{
    return exit_status(run(argc, argv));
}
