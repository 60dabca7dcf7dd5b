#include "compare/sample_set.h"

#include <string.h>

static void complete_requests(const job *j, sample_sets *s, const char *test_variable)
{
    sample_set *fitted = &s->fitted, *test = &s->test;
    fitted->path = j->input;
    if (!test->label_column)
        test->label_column = fitted->label_column;
    for (sample_set *set = fitted; set; set = set == fitted ? test : NULL) {
        set->request = j->request;
        set->request.may_drop = true;
        set->request.row_names = s->names;
        set->request.annotations = &set->notes;
        set->request.label_column = set->labels_file ? NULL : set->label_column;
    }
    static const text_list none;
    test->request.headings = s->by_position ? &none : &fitted->notes.columns;
    if (test_variable) {
        test->request.variable = test_variable;
        test->request.variable_flag = "--test-variable";
    }
}

ro_status parse_with_samples(job *j, command c, const ro_option *problem_table,
                             const job_file *files, int argc, char **argv, sample_sets *s)
{
    const char *test_variable = NULL;
    const flag flags[] = {
        {"labels", "FILE", "a class for each sample, as a number or as text",
         .text = &s->fitted.labels_file},
        {"label-column", "NAME",
         "the column or variable of the labels, in that file or else in the input",
         .text = &s->fitted.label_column},
        {"test", "FILE", "further samples, which are not fitted; columns are matched by name",
         .text = &s->test.path},
        {"test-labels", "FILE", "their labels", .text = &s->test.labels_file},
        {"test-variable", "NAME", "their variable, if it is not that of --variable",
         .text = &test_variable},
        {"test-label-column", "NAME", "their labels' column or variable, if it is another",
         .text = &s->test.label_column},
        {"by-position", NULL, "match the test's columns by position, whatever their names",
         .on = &s->by_position},
        {"drop-incomplete", NULL, "go on without the samples that have missing values",
         .on = &j->request.drop_incomplete},
        {"names", NULL, "give text outputs a header, and start each row with its name",
         .on = &s->names},
        {0}};
    flag all[MAX_FLAGS + 1];
    c.flags = join_flags(c.flags, flags, all);
    job_file all_files[MOST_FILES] = {{&s->fitted.labels_file, FILE_READ},
                                      {&s->test.path, FILE_READ},
                                      {&s->test.labels_file, FILE_READ}};
    for (size_t count = 3; files->path && count + 1 < MOST_FILES; files++)
        all_files[count++] = *files;
    TRY(job_parse(j, &c, problem_table, all_files, argc, argv));
    if (!s->test.path && (s->test.labels_file || s->test.label_column || test_variable))
        return FAIL(RO_BAD_OPTION, "the flags that start with --test- need --test");
    complete_requests(j, s, test_variable);
    return RO_OK;
}

static void sample_set_free(sample_set *s)
{
    array_free(&s->data);
    text_list_free(&s->files);
    annotations_free(&s->notes);
    labels_free(&s->labels);
}

void sample_sets_free(sample_sets *s)
{
    sample_set_free(&s->fitted);
    sample_set_free(&s->test);
}

ro_status take_files_as_samples(const job *j, sample_set *s)
{
    s->data.shape[0] = s->files.count;
    array_choose_shard(&s->data, &s->request);
    return job_check_inputs(j, &s->files);
}

ro_status read_labels_of(const sample_set *s, const char *file, label_request request, label_set *l)
{
    request.count = s->data.total;
    request.samples = &s->notes;
    request.files = s->files.count ? &s->files : NULL;
    if (!file && !request.column)
        return labels_from_folders(&s->files, l);
    if (!file && (!s->path || strcmp(s->path, "-") == 0))
        return FAIL(RO_BAD_OPTION, "the column '%s' needs a file that holds it", request.column);
    return labels_read(file ? file : s->path, &request, l);
}

ro_status read_labels(sample_set *s, bool needed)
{
    const char *name = s->path ? input_name(s->path) : "";
    const label_request request = {.column = s->label_column};
    if (s->notes.labels.count && s->notes.labels.count != s->data.total)
        return FAIL(RO_BAD_ARGUMENT, "%s: it has %zu labels, for %zu samples", name,
                    s->notes.labels.count, s->data.total);
    if (s->notes.labels.count)
        return blame(name, labels_from_texts(&s->notes.labels, &s->labels));
    if (!s->labels_file && !s->label_column && !s->files.count)
        return RO_OK;
    const ro_status status = read_labels_of(s, s->labels_file, request, &s->labels);
    if (s->labels_file || status == RO_NO_MEMORY || (needed && s->label_column))
        return status;
    if (status != RO_OK)
        note("the test samples have no labels (%s)", ro_last_error());
    if (status != RO_OK || (!s->label_column && s->labels.classes.count < 2))
        labels_free(&s->labels);
    return RO_OK;
}

ro_status name_samples(sample_set *s, const text_list **names)
{
    annotations *notes = &s->notes;
    *names = !s->request.row_names ? NULL : s->files.count ? &s->files : &notes->rows;
    if (!*names || (*names)->count == s->data.total)
        return RO_OK;
    text_list_free(&notes->rows);
    for (size_t i = 0, dropped = 0; notes->rows.count < s->data.total; i++) {
        char number[24];
        snprintf(number, sizeof number, "%zu", i);
        if (dropped < notes->dropped_count && notes->dropped[dropped] == i)
            dropped++;
        else
            TRY(text_list_add(&notes->rows, number));
    }
    return RO_OK;
}
