/* MATLAB's .mat files, levels 4 and 5 and version 7.3, through matio: choosing the variable. */
#include "cli/text.h"
#include "io/formats/formats.h"
#include "io/formats/matlab_variable.h"
#include "io/formats/variables.h"

#include <string.h>

/* matio reports some damage only to its log. */
static char complaint[NAME_SIZE];

#if MATIO_MAJOR_VERSION * 10000 + MATIO_MINOR_VERSION * 100 + MATIO_RELEASE_LEVEL >= 10527
typedef const char *log_message;
#else
typedef char *log_message;
#endif

static void keep_complaint(int level, log_message message)
{
    if (level <= MATIO_LOG_LEVEL_CRITICAL && !*complaint)
        snprintf(complaint, sizeof complaint, "%.*s", (int)strcspn(message, "\n"), message);
}

static ro_status damaged(void)
{
    return FAIL(RO_IO_ERROR, "the file is damaged, cut off or too large for memory%s%s",
                *complaint ? ": " : "", complaint);
}

/* matio reads on past the end of a level 5 file, so we follow its variables' lengths first. */
static ro_status check_lengths(source *s)
{
    span start;
    TRY(source_peek(s, 128, &start));
    if (start.size < 128 || !span_starts_with(start, "MATLAB 5"))
        return RO_OK;
    const bool swapped = (start.data[126] == 'M') != BIG_ENDIAN_MACHINE;
    TRY(source_read(s, NULL, 128));
    while (s->position < s->size) {
        uint32_t tag[2];
        TRY(source_read(s, tag, sizeof tag));
        TRY(source_read(s, NULL, swapped ? __builtin_bswap32(tag[1]) : tag[1]));
    }
    return RO_OK;
}

static bool is_single_struct(const matvar_t *v)
{
    return v->class_type == MAT_C_STRUCT && v->rank == 2 && v->dims[0] * v->dims[1] == 1 && v->data;
}

/* The fields of a struct count as variables named "struct.field". */
static void visit(variable_search *q, matvar_t *v, const char *name)
{
    if (!is_single_struct(v)) {
        array a = {0};
        search_consider(q, name, variable_shape(v, q->request, &a), &a);
        return;
    }
    for (size_t i = 0; i < Mat_VarGetNumberOfFields(v); i++) {
        matvar_t *field = Mat_VarGetStructFieldByIndex(v, i, 0);
        char path[NAME_SIZE];
        if (field && snprintf(path, sizeof path, "%s.%s", name, Mat_VarGetStructFieldnames(v)[i]) <
                         NAME_SIZE)
            visit(q, field, path);
    }
}

/* `fields` is what follows the top variable's name, or NULL. */
static ro_status extract(mat_t *file, matvar_t *v, char *fields, const read_request *request,
                         array *a)
{
    while (v && fields)
        v = Mat_VarGetStructFieldByName(v, text_cut(&fields, "."), 0);
    /* In level 4, a sparse matrix has its true shape only once it is read. */
    if (!v || (v->class_type == MAT_C_SPARSE && Mat_VarReadDataAll(file, v) != 0))
        return damaged();
    TRY(check_sample_axis(file, v, request));
    TRY(variable_shape(v, request, a));
    array_choose_shard(a, request);
    const ro_status status = variable_values(file, v, request, a);
    return *complaint ? damaged() : status;
}

static ro_status read_variable(mat_t *file, const char *file_name, const read_request *request,
                               array *a)
{
    variable_search q = {.request = request};
    for (matvar_t *v; (v = Mat_VarReadNextInfo(file)); Mat_VarFree(v))
        if (v->name && *v->name)
            visit(&q, v, v->name);
    if (*complaint && !q.count)
        return damaged();
    TRY(search_finish(&q, file_name));
    char *fields = q.best;
    *complaint = '\0';
    matvar_t *v = Mat_VarReadInfo(file, text_cut(&fields, "."));
    const ro_status status = extract(file, v, fields, request, a);
    Mat_VarFree(v);
    return status;
}

ro_status read_matlab(source *s, const read_request *request, array *a)
{
    if (s->size == SIZE_MAX)
        return FAIL(RO_IO_ERROR, "a MATLAB file cannot be read from a pipe, or gzipped");
    TRY(check_lengths(s));
    *complaint = '\0';
    Mat_LogInitFunc("matio", keep_complaint);
    mat_t *file = Mat_Open(s->path, MAT_ACC_RDONLY);
    if (!file)
        return FAIL(RO_IO_ERROR, "the file is cut off, or not in a binary format of MATLAB's "
                                 "(in Octave, use save -v7)");
    const ro_status status = read_variable(file, s->name, request, a);
    Mat_Close(file);
    return status;
}
