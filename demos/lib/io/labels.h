/* A class for each sample, named by numbers or by text. */
#ifndef DEMOS_IO_LABELS_H
#define DEMOS_IO_LABELS_H

#include "io/array.h"

/* Start from {0}, and free after a failure too. */
typedef struct {
    text_list classes; /* the distinct labels: numbers by value, then text in the order of strcmp */
    size_t count, *of; /* sample i is of the class of[i] */
} label_set;

typedef struct {
    size_t count;         /* of the samples */
    const char *column;   /* the user's choice: a heading, a number from 1, a variable; or NULL */
    const char *flag;     /* that makes this choice, for messages; NULL for "--label-column" */
    const char *headings; /* that need no choice; NULL for "label|labels|class" */
    const annotations *samples; /* of the samples' file, whose dropped rows go here too; or NULL */
    const text_list
        *files; /* of the samples, or NULL; a table that names them all may have any order */
} label_request;

/* Reads a column or a row of a text table, or a vector of whole numbers or of text in any other
 * format. With no choice and no known heading, just one column may be able to hold classes. */
ro_status labels_read(const char *path, const label_request *request, label_set *l);

/* From a label for each sample. Numbers such as 1 and 1.0 are one class. */
ro_status labels_from_texts(const text_list *texts, label_set *l);

/* From the name of the folder that each file is in. */
ro_status labels_from_folders(const text_list *files, label_set *l);

void labels_free(label_set *l);

/* Writes the name of classes[of[i]] for each sample, as labels_read takes them: in a text table
 * under the heading "label", or as a vector. A .mat file takes only numbers. */
ro_status labels_write(const char *path, const text_list *classes, size_t count, const size_t *of);

#endif
