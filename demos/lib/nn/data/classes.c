/* The classes, cameras and groups of a data set's samples. */
#include "cli/memory.h"
#include "io/labels.h"
#include "io/text_table.h"
#include "nn/data/names.h"
#include "nn/data/whitening.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define CLASS_HEADINGS "label|labels|class|identity|person|pid"
#define IMAGE_HEADINGS "image|file|filename|path"
#define CAMERA_HEADINGS "camera|cam|camid"
#define GROUP_HEADINGS "group|groups|day|session|subject"

static size_t find_exactly(const text_list *classes, const char *name)
{
    for (size_t k = classes->count; k-- > 0;)
        if (strcmp(classes->items[k], name) == 0)
            return k;
    return classes->count;
}

static bool is_digits(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

size_t find_class(const text_list *classes, const char *name)
{
    const size_t exact = find_exactly(classes, name);
    for (size_t k = 0; exact == classes->count && is_digits(name) && k < classes->count; k++) {
        const char *other = classes->items[k];
        if (*other && strcmp(other + strspn(other, "0"), name + strspn(name, "0")) == 0)
            return k;
    }
    return exact;
}

ro_status set_class(dataset *d, sample *s, const char *name)
{
    s->label = find_exactly(&d->classes, name);
    return s->label < d->classes.count ? RO_OK : text_list_add(&d->classes, name);
}

ro_status dataset_drop_unlabelled(dataset *d)
{
    const size_t none = find_exactly(&d->classes, NO_CLASS), total = d->count;
    if (none == d->classes.count)
        return RO_OK;
    const char *first = NULL;
    d->count = 0;
    for (size_t i = 0; i < total; i++) {
        sample s = d->samples[i];
        if (s.label == none) {
            first = first ? first : d->names.items[s.row];
            continue;
        }
        s.label -= s.label > none;
        d->samples[d->count++] = s;
    }
    free(d->classes.items[none]);
    memmove(d->classes.items + none, d->classes.items + none + 1,
            (--d->classes.count - none) * sizeof(char *));
    if (first)
        note("passed over %zu of %zu samples that have no class, such as %s", total - d->count,
             total, first);
    return d->count ? RO_OK : FAIL(RO_BAD_ARGUMENT, "no sample has a class");
}

/* Cameras are told apart by their numbers, as in "3" or "c3", or else by their names. */
static size_t camera_called(const char *text)
{
    const char *number = text + (*text == 'c');
    if (is_digits(number))
        return strtoul(number, NULL, 10) + 1;
    return *text ? (size_t)XXH3_64bits(text, strlen(text)) : 0;
}

typedef struct {
    text_table table; /* empty unless the file is a text table */
    label_set labels;
    name_finder images;
} label_file;

/* Those of the table's classes that a sample has, in their order, and then NO_CLASS if needed. */
static ro_status take_classes(dataset *d, const text_list *classes)
{
    size_t *places = calloc(classes->count + 1, sizeof *places);
    if (!places)
        return FAIL_MEMORY();
    for (size_t i = 0; i < d->count; i++)
        places[d->samples[i].label] = 1;
    text_list_free(&d->classes);
    ro_status status = RO_OK;
    for (size_t k = 0; status == RO_OK && k <= classes->count; k++) {
        if (!places[k])
            continue;
        const char *name = k < classes->count ? classes->items[k] : NO_CLASS;
        places[k] = k < classes->count ? d->classes.count : find_exactly(&d->classes, name);
        if (places[k] == d->classes.count)
            status = text_list_add(&d->classes, name);
    }
    for (size_t i = 0; i < d->count; i++)
        d->samples[i].label = places[d->samples[i].label];
    free(places);
    return status;
}

/* Row i of the table is about the image that it names, or else about sample i. One table may serve
 * several folders, so it may name other images too. */
static ro_status take_rows(dataset *d, label_file *f, bool by_name)
{
    const text_table *t = &f->table;
    const size_t image = text_table_find(t, IMAGE_HEADINGS),
                 camera = text_table_find(t, CAMERA_HEADINGS), none = f->labels.classes.count;
    for (size_t i = 0; i < d->count; i++)
        d->samples[i].label = none;
    size_t others = 0;
    for (size_t i = 0; i < f->labels.count; i++) {
        size_t place = i;
        if (by_name &&
            name_finder_find(&f->images, text_table_cell(t, i, image), &place) != RO_OK) {
            if (place == SIZE_MAX && ++others < t->rows)
                continue;
            return FAIL(RO_BAD_ARGUMENT, "line %zu: %s", t->lines[i], ro_last_error());
        }
        sample *s = &d->samples[place];
        if (s->label != none && s->label != f->labels.of[i])
            return FAIL(RO_BAD_ARGUMENT, "line %zu gives %s a second class", t->lines[i],
                        s->file.path);
        s->label = f->labels.of[i];
        if (camera < t->width && t->rows == f->labels.count)
            s->camera = camera_called(text_table_cell(t, i, camera));
    }
    if (others)
        note("passed over %zu of %zu rows that name other images than these", others, t->rows);
    return take_classes(d, &f->labels.classes);
}

static ro_status read_labels(dataset *d, const char *path, const char *column, label_file *f)
{
    const text_table *t = &f->table;
    if (path_ends_with(path, ".csv") || path_ends_with(path, ".tsv") ||
        path_ends_with(path, ".txt"))
        TRY(text_table_read(path, CLASS_HEADINGS "|" IMAGE_HEADINGS, true, &f->table));
    const bool by_name = !d->values && text_table_find(t, IMAGE_HEADINGS) < t->width;
    const label_request request = {
        .count = by_name ? t->rows : d->count, .column = column, .headings = CLASS_HEADINGS};
    TRY(labels_read(path, &request, &f->labels));
    if (by_name)
        TRY(name_finder_create(&f->images, &d->names));
    return blame(path, take_rows(d, f, by_name));
}

ro_status dataset_read_labels(dataset *d, const char *path, const char *column)
{
    label_file f = {0};
    const ro_status status = read_labels(d, path, column, &f);
    text_table_free(&f.table);
    labels_free(&f.labels);
    name_finder_free(&f.images);
    return status;
}

ro_status dataset_read_groups(dataset *d, const char *path, const char *column)
{
    label_set groups = {0};
    const label_request request = {
        .count = d->count, .column = column, .flag = "--group-column", .headings = GROUP_HEADINGS};
    ro_status status = labels_read(path, &request, &groups);
    if (status == RO_OK)
        status = blame(path, recentre_groups(d, groups.of, &groups.classes));
    labels_free(&groups);
    return status;
}
