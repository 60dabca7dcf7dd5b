/* Strings. */
#ifndef DEMOS_CLI_TEXT_H
#define DEMOS_CLI_TEXT_H

#include "cli/report.h"

/* Whether `word` stands anywhere in `text`, in small letters or capitals. */
bool text_contains(const char *text, const char *word);

/* Returns *rest, ended at the first of the separators, and moves *rest past that, or to NULL. */
char *text_cut(char **rest, const char *separators);

#endif
