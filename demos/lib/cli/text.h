/* Strings, and lists of them. */
#ifndef DEMOS_CLI_TEXT_H
#define DEMOS_CLI_TEXT_H

#include "cli/report.h"

/* Whether `word` stands anywhere in `text`, in small letters or capitals. */
bool text_contains(const char *text, const char *word);

/* Whether `text` is one of the words in "label|class", in small letters or capitals. */
bool text_is_among(const char *text, const char *words);

/* Returns *rest, ended at the first of the separators, and moves *rest past that, or to NULL. */
char *text_cut(char **rest, const char *separators);

/* Converts between encodings by iconv, and fills the rest of the room with zeros. */
ro_status text_recode(const char *from, char *bytes, size_t size, const char *to, char *out,
                      size_t room);

/* Start from {0}. It holds copies. */
typedef struct {
    size_t count, capacity;
    char **items;
} text_list;

ro_status text_list_add(text_list *list, const char *text);
void text_list_free(text_list *list);

enum { LONGEST_TEXT = 1 << 12 };

/* Adds text of up to LONGEST_TEXT bytes in one of iconv's encodings, without its padding. */
ro_status text_list_decode(text_list *list, const char *encoding, char *bytes, size_t size);

#endif
