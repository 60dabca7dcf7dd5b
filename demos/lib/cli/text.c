#include "cli/text.h"

#include "cli/memory.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool text_contains(const char *text, const char *word)
{
    for (; *text; text++)
        if (strncasecmp(text, word, strlen(word)) == 0)
            return true;
    return false;
}

bool text_is_among(const char *text, const char *words)
{
    for (size_t length; *words; words += length + (words[length] == '|')) {
        length = strcspn(words, "|");
        if (strncasecmp(text, words, length) == 0 && !text[length])
            return true;
    }
    return false;
}

char *text_cut(char **rest, const char *separators)
{
    char *start = *rest, *end = start + strcspn(start, separators);
    *rest = *end ? end + 1 : NULL;
    *end = '\0';
    return start;
}

ro_status text_list_add(text_list *list, const char *text)
{
    TRY(reserve_block((void **)&list->items, &list->capacity, list->count + 1, sizeof(char *)));
    if (!(list->items[list->count] = strdup(text)))
        return FAIL_MEMORY();
    list->count++;
    return RO_OK;
}

void text_list_free(text_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (text_list){0};
}

ro_status text_recode(const char *from, char *bytes, size_t size, const char *to, char *out,
                      size_t room)
{
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return FAIL(RO_UNSUPPORTED, "this system cannot convert %s to %s", from, to);
    memset(out, 0, room);
    iconv(converter, &bytes, &size, &out, &room);
    iconv_close(converter);
    return size ? FAIL(RO_IO_ERROR, "a text is not valid %s", from) : RO_OK;
}

ro_status text_list_decode(text_list *list, const char *encoding, char *bytes, size_t size)
{
    char text[2 * LONGEST_TEXT + 1];
    TRY(text_recode(encoding, bytes, size, "UTF-8", text, 2 * size + 1));
    for (size_t end = strlen(text); end && text[end - 1] == ' ';)
        text[--end] = '\0';
    return text_list_add(list, text);
}
