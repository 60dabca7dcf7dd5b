#include "io/formats/variables.h"

#include <string.h>

/* 0 if it cannot serve. */
static size_t merit(const read_request *request, const char *name, const array *a)
{
    size_t long_axes = 0;
    for (size_t axis = 0; axis < a->rank; axis++)
        long_axes += a->shape[axis] > 1;
    if (request->variable)
        return strcmp(name, request->variable) == 0;
    if (request->labels)
        return long_axes == 1 ? 1U + text_is_among(name, request->vector_names) : 0;
    return 1 + long_axes;
}

void search_consider(variable_search *q, const char *name, ro_status status, const array *a)
{
    const char *wanted = q->request->variable;
    if (status != RO_OK) {
        if (!*q->refusal && (!wanted || strcmp(name, wanted) == 0))
            snprintf(q->refusal, sizeof q->refusal, "variable %s: %.200s", name, ro_last_error());
        return;
    }
    char shape[SHAPE_TEXT_SIZE];
    const size_t used = strlen(q->list), its = merit(q->request, name, a);
    if (snprintf(q->list + used, LIST_SIZE - used, "%s%s (%s)", q->count++ ? ", " : "", name,
                 array_shape_text(a, shape)) >= (int)(LIST_SIZE - used))
        memcpy(q->list + LIST_SIZE - 4, "...", 4);
    if (its == 0 || its < q->best_merit)
        return;
    q->rivals = its == q->best_merit ? q->rivals + 1 : 1;
    q->best_merit = its;
    snprintf(q->best, sizeof q->best, "%s", name);
}

ro_status search_finish(const variable_search *q, const char *file)
{
    const char *wanted = q->request->variable;
    const char *flag = q->request->variable_flag ? q->request->variable_flag : "--variable";
    if (q->rivals == 1 && !wanted && (q->count > 1 || *q->refusal))
        note("%s: took the variable %s; %s picks another", file, q->best, flag);
    if (q->rivals == 1)
        return RO_OK;
    if (*q->refusal && !q->rivals)
        return FAIL(RO_IO_ERROR, "%s", q->refusal);
    if (!q->count)
        return FAIL(RO_IO_ERROR, "the file holds no variable");
    return wanted ? FAIL(RO_IO_ERROR, "there is no array named %s, only %s", wanted, q->list)
                  : FAIL(RO_IO_ERROR, "pick a variable with %s: %s", flag, q->list);
}
