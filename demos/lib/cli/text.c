#include "cli/text.h"

#include <string.h>
#include <strings.h>

bool text_contains(const char *text, const char *word)
{
    for (; *text; text++)
        if (strncasecmp(text, word, strlen(word)) == 0)
            return true;
    return false;
}

char *text_cut(char **rest, const char *separators)
{
    char *start = *rest, *end = start + strcspn(start, separators);
    *rest = *end ? end + 1 : NULL;
    *end = '\0';
    return start;
}
