/* MATLAB's .mat files, levels 4 and 5 and version 7.3, through matio: choosing the variable. */
#include "cli/text.h"
#include "io/formats/formats.h"
#include "io/formats/matlab_variable.h"

#include <string.h>

enum { NAME_SIZE = 256, LIST_SIZE = 400 };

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

/* The search for the variable that is most like data: a stack, else a matrix, else a vector. Labels
 * are a vector. */
typedef struct {
    const char *wanted; /* or NULL */
    bool labels;
    char best[NAME_SIZE], list[LIST_SIZE], refusal[2 * NAME_SIZE];
    size_t best_axes, rivals, count;
} search;

static size_t long_axes(const array *a)
{
    size_t count = 0;
    for (size_t axis = 0; axis < a->rank; axis++)
        count += a->shape[axis] > 1;
    return count;
}

static void consider(search *q, matvar_t *v, const char *name)
{
    array a = {0};
    const bool usable = variable_shape(v, &a) == RO_OK;
    const bool eligible = !q->wanted || strcmp(name, q->wanted) == 0;
    if (!usable) {
        if (eligible && !*q->refusal)
            snprintf(q->refusal, sizeof q->refusal, "variable %s: %.200s", name, ro_last_error());
        return;
    }
    char shape[SHAPE_TEXT_SIZE];
    const size_t used = strlen(q->list);
    if (snprintf(q->list + used, LIST_SIZE - used, "%s%s (%s)", q->count++ ? ", " : "", name,
                 array_shape_text(&a, shape)) >= (int)(LIST_SIZE - used))
        memcpy(q->list + LIST_SIZE - 4, "...", 4);
    if (!eligible || (q->labels && long_axes(&a) != 1) ||
        (q->rivals && long_axes(&a) < q->best_axes))
        return;
    q->rivals = long_axes(&a) == q->best_axes ? q->rivals + 1 : 1;
    q->best_axes = long_axes(&a);
    snprintf(q->best, sizeof q->best, "%s", name);
}

static bool is_single_struct(const matvar_t *v)
{
    return v->class_type == MAT_C_STRUCT && v->rank == 2 && v->dims[0] * v->dims[1] == 1 && v->data;
}

/* The fields of a struct count as variables named "struct.field". */
static void visit(search *q, matvar_t *v, const char *name)
{
    if (!is_single_struct(v)) {
        consider(q, v, name);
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

static ro_status choose(mat_t *file, search *q)
{
    for (matvar_t *v; (v = Mat_VarReadNextInfo(file)); Mat_VarFree(v))
        if (v->name && *v->name)
            visit(q, v, v->name);
    if (q->labels && q->count && q->rivals != 1)
        return FAIL(RO_IO_ERROR, "it must hold just one vector, and has %s", q->list);
    if (q->rivals > 1)
        return FAIL(RO_IO_ERROR, "pick a variable with --variable: %s", q->list);
    if (q->rivals == 1)
        return RO_OK;
    if (*q->refusal)
        return FAIL(RO_IO_ERROR, "%s", q->refusal);
    if (q->wanted && q->count)
        return FAIL(RO_IO_ERROR, "there is no array named %s, only %s", q->wanted, q->list);
    return *complaint ? damaged() : FAIL(RO_IO_ERROR, "the file holds no variable");
}

/* `fields` is what follows the top variable's name, or NULL. */
static ro_status extract(mat_t *file, matvar_t *v, char *fields, const read_request *request,
                         array *a)
{
    while (v && fields)
        v = Mat_VarGetStructFieldByName(v, text_cut(&fields, "."), 0);
    /* In level 4, a sparse matrix has its true shape only once it is read. */
    if (!v || (v->class_type == MAT_C_SPARSE && Mat_VarReadDataAll(file, v) != 0) ||
        variable_shape(v, a) != RO_OK)
        return damaged();
    array_choose_shard(a, request);
    TRY(array_allocate(a));
    const ro_status status = variable_values(file, v, a);
    return *complaint ? damaged() : status;
}

static ro_status read_variable(mat_t *file, const char *file_name, const read_request *request,
                               array *a)
{
    search q = {.wanted = request->variable, .labels = request->labels};
    TRY(choose(file, &q));
    if (!q.wanted && (q.count > 1 || *q.refusal))
        note("%s: took the variable %s%s", file_name, q.best,
             q.labels ? "" : "; --variable picks another");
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
