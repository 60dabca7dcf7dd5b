#include "io/labels.h"

#include "cli/memory.h"
#include "io/formats/cell.h"
#include "io/formats/formats.h"
#include "io/output.h"
#include "io/paths.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *text;
    double value; /* NaN for text */
    size_t sample;
} label;

static int by_class(const void *left, const void *right)
{
    const label *a = left, *b = right;
    if (isnan(a->value) || isnan(b->value))
        return !isnan(a->value) ? -1 : !isnan(b->value) ? 1 : strcmp(a->text, b->text);
    return (a->value > b->value) - (a->value < b->value);
}

/* Only whole numbers that a double tells apart count as numbers. */
static label label_of(const char *text, size_t sample)
{
    const double value = read_cell(text, 0).value;
    return (label){text, value == floor(value) && fabs(value) < 0x1p53 ? value + 0.0 : NAN, sample};
}

static ro_status name_classes(const label *sorted, label_set *l)
{
    for (size_t i = 0; i < l->count; i++) {
        char number[32];
        snprintf(number, sizeof number, "%.0f", sorted[i].value);
        if (i == 0 || by_class(&sorted[i - 1], &sorted[i]) != 0)
            TRY(text_list_add(&l->classes, isnan(sorted[i].value) ? sorted[i].text : number));
        l->of[sorted[i].sample] = l->classes.count - 1;
    }
    return RO_OK;
}

/* The texts are `stride` apart. */
static ro_status classify(char *const *texts, size_t count, size_t stride, label_set *l)
{
    labels_free(l);
    label *sorted = NULL;
    TRY(resize_block((void **)&l->of, l->count = count, sizeof *l->of));
    TRY(resize_block((void **)&sorted, count, sizeof *sorted));
    for (size_t i = 0; i < count; i++)
        sorted[i] = label_of(texts[i * stride], i);
    qsort(sorted, count, sizeof *sorted, by_class);
    const ro_status status = name_classes(sorted, l);
    free(sorted);
    return status;
}

/* "None" and "-" are names of classes as often as gaps. A fraction such as a dose is a class, but
 * mostly different ones are measurements. */
static ro_status check_classes(const label_set *l)
{
    bool fractions = false;
    for (size_t i = 0; i < l->count; i++) {
        const char *name = l->classes.items[l->of[i]];
        if (!*name || text_is_among(name, "nan|<na>|#n/a") || strcmp(name, "NA") == 0)
            return FAIL(RO_BAD_ARGUMENT, "label %zu (counting from 0) is missing: '%s'", i, name);
        fractions |= isnan(label_of(name, i).value) && is_number(read_cell(name, 0).kind) &&
                     strchr(name, '.');
    }
    if (fractions && 2 * l->classes.count > l->count)
        return FAIL(RO_BAD_ARGUMENT,
                    "the labels are measurements, not whole numbers or names of classes");
    return RO_OK;
}

ro_status labels_from_texts(const text_list *texts, label_set *l)
{
    TRY(classify(texts->items, texts->count, 1, l));
    return check_classes(l);
}

ro_status labels_from_folders(const text_list *files, label_set *l)
{
    text_list names = {0};
    ro_status status = RO_OK;
    for (size_t i = 0; status == RO_OK && i < files->count; i++) {
        char folder[PATH_MAX];
        const int length = (int)(path_name(files->items[i]) - files->items[i]);
        snprintf(folder, sizeof folder, "%.*s", length ? length - 1 : 1,
                 length ? files->items[i] : ".");
        status = text_list_add(&names, path_name(folder));
    }
    if (status == RO_OK)
        status = classify(names.items, names.count, 1, l);
    text_list_free(&names);
    return status;
}

void labels_free(label_set *l)
{
    text_list_free(&l->classes);
    free(l->of);
    *l = (label_set){0};
}

static size_t samples_in_file(const label_request *request)
{
    return request->count + (request->samples ? request->samples->dropped_count : 0);
}

/* Classifies all but those of dropped samples. It reorders the texts. */
static ro_status take_labels(char **texts, size_t count, size_t stride,
                             const label_request *request, label_set *l)
{
    if (count != samples_in_file(request))
        return FAIL(RO_BAD_ARGUMENT, "it has %zu labels, for %zu samples", count,
                    samples_in_file(request));
    for (size_t i = 0, dropped = 0; count > request->count && i < count; i++) {
        char *text = texts[i * stride];
        if (dropped < count - request->count && request->samples->dropped[dropped] == i) {
            dropped++;
            continue;
        }
        texts[i * stride] = texts[(i - dropped) * stride];
        texts[(i - dropped) * stride] = text;
    }
    TRY(classify(texts, request->count, stride, l));
    return check_classes(l);
}

/* A first row too many is a header if the user names its cell, or it has the empty corner over an
 * index, or it has a cell that is no class in a column of classes. */
static ro_status count_header_rows(const text_table *t, const label_request *request, label_set *l,
                                   size_t *rows)
{
    *rows = 0;
    if (t->headings.count || t->rows != samples_in_file(request) + 1)
        return RO_OK;
    for (size_t j = 0; j < t->width; j++) {
        const char *text = t->cells.items[j];
        TRY(classify(t->cells.items + j, t->rows, t->width, l));
        size_t alike = 0;
        for (size_t i = 0; i < t->rows; i++)
            alike += l->of[i] == l->of[0];
        *rows |= (alike == 1 && (l->classes.count < t->rows || t->width == 1)) ||
                 (j == 0 && !*text) || (request->column && strcmp(text, request->column) == 0);
    }
    if (*rows)
        return RO_OK;
    return FAIL(RO_BAD_ARGUMENT,
                "it has %zu labels, for %zu samples; if line %zu is a heading, say %s '%.40s'",
                t->rows, t->rows - 1, t->lines[0], request->flag, t->cells.items[t->width - 1]);
}

/* A column of classes neither tells every row apart nor is the same in all. */
static ro_status pick_column(const text_table *t, size_t skipped, const label_request *request,
                             label_set *l, size_t *column)
{
    char *const *headings = skipped ? t->cells.items : t->headings.items, *end;
    for (*column = 0; headings && *column < t->width; ++*column)
        if (text_is_among(headings[*column], request->column ? request->column : request->headings))
            return RO_OK;
    *column = request->column ? strtoul(request->column, &end, 10) - 1 : 0;
    if (request->column && (*end || *column >= t->width))
        return FAIL(RO_BAD_ARGUMENT, "%s: '%s' is neither a column's name nor within 1-%zu",
                    request->flag, request->column, t->width);
    if (request->column || t->width == 1)
        return RO_OK;
    size_t candidates = 0;
    for (size_t j = 0; j < t->width; j++) {
        TRY(classify(t->cells.items + skipped * t->width + j, t->rows - skipped, t->width, l));
        if (l->classes.count > 1 && l->classes.count < l->count && check_classes(l) == RO_OK &&
            candidates++ == 0)
            *column = j;
    }
    if (candidates == 1)
        return RO_OK;
    return FAIL(RO_BAD_ARGUMENT,
                "line %zu: %s of its %zu columns may hold the classes: pick one with %s",
                t->lines[0], candidates ? "more than one" : "none", t->width, request->flag);
}

/* A name is the end of the file's path, with or without its ending. */
static bool names_file(const char *name, const char *path)
{
    const char *dot = strrchr(path_name(path), '.'), *ends[] = {path + strlen(path), dot};
    const size_t length = strlen(name);
    for (size_t k = 0; k < (dot ? 2 : 1); k++) {
        const char *start = ends[k] - size_min(length, (size_t)(ends[k] - path));
        if (length && start + length == ends[k] && strncmp(start, name, length) == 0 &&
            (start == path || start[-1] == '/'))
            return true;
    }
    return false;
}

/* Where a column names each file, puts the labels of `column` in the files' order. One that names
 * only some is a mistake. The rows before `first` are no data. */
static ro_status order_by_files(text_table *t, size_t first, size_t column, const text_list *files)
{
    char **rows = t->cells.items + first * t->width;
    const size_t count = t->rows - first;
    for (size_t j = 0; j < t->width && count == files->count; j++)
        for (size_t i = 0; j != column && i < count; i++) {
            size_t k = i;
            while (k < count && !names_file(rows[k * t->width + j], files->items[i]))
                k++;
            if (k == count && i == 0)
                break;
            if (k == count)
                return FAIL(RO_BAD_ARGUMENT, "column %zu names the files, but not %s", j + 1,
                            files->items[i]);
            for (size_t c = 0; c < t->width; c++) {
                char *text = rows[k * t->width + c];
                rows[k * t->width + c] = rows[i * t->width + c];
                rows[i * t->width + c] = text;
            }
        }
    return RO_OK;
}

static ro_status take_table(source *s, const label_request *request, text_table *t, label_set *l)
{
    const bool named = request->column && !is_number(read_cell(request->column, 0).kind);
    TRY(read_text_table(s, named ? request->column : request->headings, false, t));
    if (t->rows == 0 || (t->rows == 1 && t->width == samples_in_file(request) && !request->column))
        return take_labels(t->cells.items, t->cells.count, 1, request, l);
    size_t skipped, column;
    TRY(count_header_rows(t, request, l, &skipped));
    TRY(pick_column(t, skipped, request, l, &column));
    TRY(request->files ? order_by_files(t, skipped, column, request->files) : RO_OK);
    return take_labels(t->cells.items + skipped * t->width + column, t->rows - skipped, t->width,
                       request, l);
}

static ro_status take_vector(source *s, const label_request *request, annotations *notes, array *a,
                             label_set *l)
{
    TRY(read_source(s,
                    &(read_request){.variable = request->column,
                                    .variable_flag = request->flag,
                                    .labels = true,
                                    .vector_names = request->headings,
                                    .annotations = notes},
                    a));
    char text[SHAPE_TEXT_SIZE];
    if (a->shape[0] != array_size(a) && a->shape[a->rank - 1] != array_size(a))
        return FAIL(RO_BAD_ARGUMENT, "it is %s, but labels are a vector",
                    array_shape_text(a, text));
    for (size_t i = 0; !holds_text(a) && i < array_size(a); i++) {
        snprintf(text, sizeof text, a->values[i] == floor(a->values[i]) ? "%.17g" : "%.15g",
                 a->values[i]);
        TRY(text_list_add(&notes->labels, text));
    }
    return take_labels(notes->labels.items, notes->labels.count, 1, request, l);
}

ro_status labels_read(const char *path, const label_request *request, label_set *l)
{
    label_request full = *request;
    full.flag = full.flag ? full.flag : "--label-column";
    full.headings = full.headings ? full.headings : "label|labels|class";
    source s;
    TRY(source_open(&s, path));
    text_table t = {0};
    annotations notes = {0};
    array a = {0};
    reader_fn reader;
    ro_status status = choose_reader(&s, &reader);
    if (status == RO_OK)
        status = reader == read_table ? take_table(&s, &full, &t, l)
                                      : take_vector(&s, &full, &notes, &a, l);
    array_free(&a);
    annotations_free(&notes);
    text_table_free(&t);
    source_close(&s);
    return blame(input_name(path), status);
}

static ro_status write_numbers(const char *path, const text_list *classes, size_t count,
                               const size_t *of)
{
    double *values = NULL;
    TRY(resize_numbers(&values, count));
    for (size_t i = 0; i < count; i++)
        values[i] = read_cell(classes->items[of[i]], 0).value;
    const ro_status status = array_write(path, "labels", 1, &count, values);
    free(values);
    return status;
}

/* No character takes less than a byte in UTF-8, so `longest` of UTF-32's hold any label. */
static ro_status write_npy_texts(FILE *file, const text_list *classes, size_t longest, size_t count,
                                 const size_t *of)
{
    write_npy_header(file, 'U', longest, &(array){1, {count}, .total = count});
    for (size_t i = 0; i < count; i++) {
        char wide[4 * LONGEST_TEXT], *text = classes->items[of[i]];
        TRY(text_recode("UTF-8", text, strlen(text), BIG_ENDIAN_MACHINE ? "UTF-32BE" : "UTF-32LE",
                        wide, 4 * longest));
        fwrite(wide, 4, longest, file);
    }
    return RO_OK;
}

ro_status labels_write(const char *path, const text_list *classes, size_t count, const size_t *of)
{
    bool numbers = true;
    size_t longest = 1;
    for (size_t k = 0; k < classes->count; k++) {
        numbers &= !isnan(label_of(classes->items[k], k).value);
        longest += strlen(classes->items[k]) - size_min(longest, strlen(classes->items[k]));
    }
    const char separator = text_separator(path);
    if (numbers && !separator)
        return write_numbers(path, classes, count, of);
    if (!separator && (!path_ends_with(path, ".npy") || longest > LONGEST_TEXT))
        return FAIL(RO_BAD_OPTION, "%s: labels of text need a .csv, .tsv, .txt or .npy file", path);
    output o;
    TRY(output_open(&o, path));
    if (!separator)
        return output_close(&o, blame(path, write_npy_texts(o.file, classes, longest, count, of)));
    fputs("label\n", o.file);
    for (size_t i = 0; i < count; i++) {
        print_text_cell(o.file, classes->items[of[i]], separator);
        fputc('\n', o.file);
    }
    return output_close(&o, RO_OK);
}
