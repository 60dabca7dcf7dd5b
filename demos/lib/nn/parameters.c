#include "nn/parameters.h"

#include "cli/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ro_status allocate_floats(float **block, size_t rows, size_t columns)
{
    enum { LINE = 64 };
    const size_t count = size_product(rows, columns);
    void *probe = NULL; /* refuses what cannot fit, and touches nothing */
    TRY(resize_block(&probe, count, sizeof(float)));
    free(probe);
    const size_t bytes = (count * sizeof(float) / LINE + 1) * LINE;
    *block = aligned_alloc(LINE, bytes);
    if (!*block)
        return FAIL_MEMORY();
    memset(*block, 0, bytes);
    return RO_OK;
}

void round_to_floats(size_t count, const double *from, float *to)
{
    for (size_t i = 0; i < count; i++)
        to[i] = (float)from[i];
}

ro_status parameter_add(parameter **first, parameter **added, parameter_role role, dimensions shape,
                        const char *format, ...)
{
    while (*first)
        first = &(*first)->next;
    parameter *p = *added = *first = malloc(sizeof *p);
    if (!p)
        return FAIL_MEMORY();
    *p = (parameter){.role = role, .shape = shape, .count = dimensions_count(shape)};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(p->name, sizeof p->name, format, arguments);
    va_end(arguments);
    return allocate_floats(&p->values, 1, p->count);
}

ro_status parameter_start_gradient(parameter *p, size_t shards)
{
    if (!p || p->role == PARAMETER_FIXED)
        return RO_OK;
    free(p->gradient);
    p->gradient = NULL;
    p->shards = shards;
    return allocate_floats(&p->gradient, shards, p->count);
}

ro_status parameters_load(parameter *first, const tensors *file, const char *prefix)
{
    char name[PATH_MAX];
    for (parameter *p = first; p; p = p->next) {
        TRY(path_format(name, "%s%s", prefix, p->name));
        TRY(tensors_get(file, name, TENSOR_F32, p->shape, p->values));
    }
    return RO_OK;
}

ro_status parameters_view(const parameter *first, tensors *file, const char *prefix)
{
    char name[PATH_MAX];
    for (const parameter *p = first; p; p = p->next) {
        TRY(path_format(name, "%s%s", prefix, p->name));
        TRY(tensors_view(file, name, TENSOR_F32, p->shape, p->values));
    }
    return RO_OK;
}

ro_status parameters_keep(parameter *first)
{
    for (parameter *p = first; p; p = p->next) {
        if (p->gradient && !p->kept)
            TRY(allocate_floats(&p->kept, 1, p->count));
        if (p->kept)
            memcpy(p->kept, p->values, p->count * sizeof(float));
    }
    return RO_OK;
}

void parameters_restore(parameter *first)
{
    for (parameter *p = first; p; p = p->next)
        if (p->kept)
            memcpy(p->values, p->kept, p->count * sizeof(float));
}

ro_status parameters_load_kept(parameter *first, const tensors *file, const char *prefix)
{
    char name[PATH_MAX];
    for (parameter *p = first; p; p = p->next) {
        TRY(path_format(name, "%s%s", prefix, p->name));
        if (!tensors_find(file, name))
            continue;
        TRY(allocate_floats(&p->kept, 1, p->count));
        TRY(tensors_get(file, name, TENSOR_F32, p->shape, p->kept));
    }
    return RO_OK;
}

ro_status parameters_view_kept(const parameter *first, tensors *file, const char *prefix)
{
    char name[PATH_MAX];
    for (const parameter *p = first; p; p = p->next) {
        TRY(path_format(name, "%s%s", prefix, p->name));
        if (p->kept)
            TRY(tensors_view(file, name, TENSOR_F32, p->shape, p->kept));
    }
    return RO_OK;
}

void parameters_free(parameter *first)
{
    while (first) {
        parameter *next = first->next;
        free(first->values);
        free(first->gradient);
        free(first->kept);
        free(first);
        first = next;
    }
}
